import pytest
from auto import vocabularies

import reel_db


@pytest.fixture(scope="session")
def disease_file(tmp_path_factory):
    return vocabularies.write(tmp_path_factory.mktemp("auto") / "ailments.obo", vocabularies.DISEASES)


@pytest.fixture(scope="session")
def chemical_file(tmp_path_factory):
    return vocabularies.write(tmp_path_factory.mktemp("auto") / "reagents.obo", vocabularies.CHEMICALS)


@pytest.fixture(scope="session")
def db(disease_file, chemical_file):
    with reel_db.connect(ontology_file=[disease_file, chemical_file]) as both:
        yield both


@pytest.fixture(scope="session")
def link(db):
    """The labels that each mention is linked to."""

    def labels(mentions, text="", **options):
        linked = db.link({"text": text, "mentions": mentions}, **options)
        return [[each.name for each in mention.links] for mention in linked.mentions]

    return labels
