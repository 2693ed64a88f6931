"""An option is declared once, and reaches every interface."""

import inspect
import pydoc
from dataclasses import replace

import pytest
import typer
from support import DOC, MINI, run

import reel_db
from reel_db.cli import app
from reel_db.options import DECLARED, LinkKeywords
from reel_db.running.job import RunSettings
from reel_db.running.journal import Journal

NAMES = {option.name for option in DECLARED}


@pytest.fixture(scope="module")
def db():
    return reel_db.connect(ontology_file=MINI)


def test_type_checkers_and_help_see_every_option():
    assert LinkKeywords.__annotations__.keys() == NAMES
    assert inspect.signature(reel_db.ReelDB.link).parameters.keys() >= NAMES
    assert "min_score: Leave a mention unlinked" in pydoc.render_doc(reel_db.ReelDB.annotate_all)


def test_the_command_line_has_a_flag_for_each():
    flags = {flag for param in typer.main.get_command(app).commands["annotate"].params for flag in param.opts}
    spelt = {name: name.replace("_", "-") for name in NAMES - {"discard_decisions"}}
    assert [name for name, flag in spelt.items() if not {f"--{flag}", f"--no-{flag}"} & flags] == []


def test_a_misspelt_option_names_the_nearest(db):
    with pytest.raises(reel_db.InputError, match="no option 'minscore': did you mean 'min_score'"):
        db.link_all([], minscore=0)


@pytest.mark.parametrize(
    ("changed", "resumes"),
    [({"jobs": 2}, True), ({"min_score": 0}, False), ({"finder": "dictionary"}, False), ({"relations": False}, False)],
)
def test_a_run_resumes_only_with_options_that_give_the_same_links(db, changed, resumes):
    options = reel_db.LinkOptions()
    first, second = (
        Journal(db.job(o).recipe, RunSettings(o, True))._folder for o in (options, replace(options, **changed))
    )
    assert (first == second) is resumes


def test_a_command_imports_no_library_that_it_does_not_use(clean_neo4j):
    run("load", MINI)
    imported = {line.split()[-1] for line in run("link", DOC, PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()}
    assert {"neo4j", "numpy"} <= imported
    assert not {"pandas.core", "pytest", "numpy.f2py.rules"} & imported
