"""Rewrite src/reel_db/server/jars.txt. Run it, with Maven on the PATH, after changing a version below.

Users have no Maven, so the dependency tree is resolved here, once, into coordinates and hashes.
"""

import hashlib
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

NEO4J = ["org.neo4j:neo4j:5.26.30", "org.neo4j.client:neo4j-browser:5.24.0"]
GDS = [
    f"org.neo4j.gds:{artifact}:2.13.9"
    for artifact in ("proc", "proc-sysinfo", "opengds-extension", "open-model-catalog", "open-write-services")
]
TARGET = Path(__file__).parents[1] / "src" / "reel_db" / "server" / "jars.txt"
LISTED = re.compile(r"([\w.-]+):([\w.-]+):jar:(?:([\w.-]+):)?([\w.-]+):(?:compile|runtime):(.+?\.jar)")
PROCEDURE = re.compile(rb"Lorg/neo4j/procedure/(Procedure|UserFunction|UserAggregationFunction);")


def resolve(coordinates: list[str]) -> dict[str, Path]:
    """Map group:artifact:version[:classifier] to the jar, for these and all that they need at run time."""
    dependency = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    dependencies = "".join(dependency.format(*coordinate.split(":")) for coordinate in coordinates)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>reel-db</groupId><artifactId>server</artifactId>"
            f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
        )
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list.txt"]
        subprocess.run([shutil.which("mvn") or "mvn", "-B", "-q", "dependency:list", *options], cwd=folder, check=True)
        listed = LISTED.findall(Path(folder, "list.txt").read_text())
    return {
        ":".join(filter(None, (group, artifact, version, classifier))): Path(path)
        for group, artifact, classifier, version, path in listed
    }


def has_procedures(jar: Path) -> bool:
    """Neo4j loads every class in plugins/ as it starts, so only the jars that it must search go there."""
    with zipfile.ZipFile(jar) as archive:
        return any(PROCEDURE.search(archive.read(name)) for name in archive.namelist())


def main() -> None:
    jars = resolve(NEO4J + GDS)
    lines = [
        f"{'plugins' if coordinate.startswith('org.neo4j.gds:') and has_procedures(path) else 'lib'} {coordinate} "
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}\n"
        for coordinate, path in jars.items()
    ]
    TARGET.write_text("".join(sorted(lines)), newline="\n")
    print(f"{len(lines)} jars, {sum(path.stat().st_size for path in jars.values()) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
