"""The rules of docs/architecture.md, against the source."""

import ast
from collections import Counter

from support import ROOT

PACKAGE = ROOT / "src" / "reel_db"
# Each may import only those before it.
ORDER = [
    "data",
    "errors",
    "options",
    "identity",
    "folders",
    "files",
    "progress",
    "arrays",
    "text",
    "index",
    "learning",
    "documents",
    "loaders",
    "linker",
    "finder",
    "relations",
    "sheets",
    "evaluation",
    "server",
    "cypher",
    "backends",
    "running",
    "api",
    "web",
    "cli",
    "__main__",
]
MODULES = {path: ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"}


def imported(node):
    """The parts of the package that a statement imports. Those for type checkers count, and so do late ones."""
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    else:
        names = [f"{node.module}.{alias.name}" for alias in node.names] if isinstance(node, ast.ImportFrom) else []
    return {name.split(".")[1] for name in names if name.startswith("reel_db.")} & {*ORDER}


def test_imports_run_one_way():
    upwards = {
        (str(path.relative_to(PACKAGE)), part)
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        for part in imported(node)
        if ORDER.index(part) > ORDER.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    }
    assert upwards == {("data.py", "documents")}  # for Jupyter


def test_few_modules_are_loose():
    assert len(list(PACKAGE.glob("*.py"))) <= 10


def test_no_two_public_classes_share_a_name():
    names = Counter(node.name for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
