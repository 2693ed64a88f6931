"""The examples in the manual's pages on documents."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import ROOT
from typer.testing import CliRunner

from reel_db.cli import app


@pytest.mark.parametrize("page", ["formats.md", "papers.md", "notebooks.md", "evaluation.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(sh|python|pycon)\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)
    assert blocks
    shell, script, session = ("\n".join(code for kind, code in blocks if kind == k) for k in ("sh", "python", "pycon"))
    for name, content in re.findall(r"cat > (\S+) <<END\n(.*?)END", shell, re.S):
        Path(name).write_text(content, encoding="utf-8")
    for command in re.findall(r"^reel-db (.*)", shell, re.M):
        result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    exec(script, {})
    examples = doctest.DocTestParser().get_doctest(session, {}, page, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(examples).failed == 0
