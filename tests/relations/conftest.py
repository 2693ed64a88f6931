import pytest
from relations.kit import CHEMICALS, DISEASES
from support import write_obo
from typer.testing import CliRunner

import reel_db
from reel_db.cli import app


@pytest.fixture(scope="session")
def ontology_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ontologies")
    return [write_obo(folder / "drugs.obo", CHEMICALS), write_obo(folder / "ills.obo", DISEASES)]


@pytest.fixture
def graph(clean_neo4j, ontology_files):
    """A graph with both ontologies, and no documents."""
    with reel_db.connect() as db:
        for file in ontology_files:
            db.load(file)
        yield db


@pytest.fixture
def cli():
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
