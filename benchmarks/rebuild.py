"""Fits all the shipped weights again. Its options are those of `benchmarks.weights`."""

import subprocess
import sys


def main() -> None:
    # Each is fitted to what the ones before it give, and so needs a new process that has read their new weights.
    for module, arguments in (("weights", sys.argv[1:]), ("finder_weights", []), ("relations", ["--rebuild"])):
        subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *arguments], check=True)
        if {"-h", "--help"} & {*arguments}:
            return


if __name__ == "__main__":
    main()
