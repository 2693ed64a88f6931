"""What the timing benchmarks share: fresh processes, a scratch Neo4j, and Markdown tables."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from reel_db.server import lifecycle
from reel_db.server.home import Home

SAMPLE_SECONDS = 0.05  # between looks at a command's memory


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident size, mapped index pages included


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def afresh[**P, T](function: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    """Call it in a new process, which remembers no mention from an earlier run."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **keywords).result()


@contextmanager
def started(*arguments: object, may_fail: bool = False) -> Iterator[psutil.Popen]:
    """Start `reel-db` as a user would. The caller waits for it, and a failure then ends the benchmark."""
    with tempfile.TemporaryFile() as messages:
        line = [sys.executable, "-m", "reel_db", *map(str, arguments)]
        process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=messages)
        yield process
        if process.returncode and not may_fail:
            messages.seek(0)
            raise SystemExit(messages.read().decode())


def command(*arguments: object) -> Cost:
    """The time and memory of a whole process."""
    began, peak = time.perf_counter(), 0
    with started(*arguments) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            # A short command is watched closely, so that its end is not noticed late.
            time.sleep(min(SAMPLE_SECONDS, (time.perf_counter() - began) / 100))
        return Cost(time.perf_counter() - began, peak / 1e6)


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder that is also REEL_DB_HOME, so that the user's own graph is never touched."""
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            del os.environ[name]
        os.environ["REEL_DB_HOME"] = folder
        try:
            yield Path(folder)
        finally:
            lifecycle.stop(Home(Path(folder)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
