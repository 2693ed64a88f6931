"""The manual against the product."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from support import ROOT

from reel_db.cli import app

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def commands(group, name="reel-db"):
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        else:
            yield f"{name} {word}", command


def test_every_command_and_option_is_documented():
    reference = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    found = dict(commands(typer.main.get_command(app)))
    assert [name for name in found if f"`{name}" not in reference] == []
    params = [param for command in found.values() for param in command.params]
    flags = [param.opts + param.secondary_opts for param in params if param.opts[0].startswith("-")]
    assert [spellings for spellings in flags if not any(flag in MANUAL for flag in spellings)] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    targets = {
        page: [page.parent / link for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))]
        for page in PAGES
    }
    assert [target for linked in targets.values() for target in linked if not target.exists()] == []
    assert set(PAGES[1:]) <= set(targets[PAGES[0]])


@pytest.mark.parametrize("page", ["commands.md", "training.md"])
def test_shell_examples_run(page, clean_neo4j, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S))
    done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert '"id":"MINI:22"' in done.stdout
