"""docs/python.md against the library."""

import doctest
import re
import shutil

from support import ROOT

from reel_db.api import ReelDB

MANUAL = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def test_every_method_is_documented():
    assert [name for name in dir(ReelDB) if name[0] != "_" and not re.search(rf"db\.{name}\(", MANUAL)] == []


def test_the_examples_run_and_print_what_they_show(clean_neo4j, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    [script] = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
    exec(script, {})
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", MANUAL, re.S))
    examples = doctest.DocTestParser().get_doctest(sessions, {}, "python.md", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(examples)
    assert outcome.attempted > 0
    assert outcome.failed == 0
