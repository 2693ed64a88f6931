"""The public corpora read with their published counts, and are written back without loss."""

from collections import Counter
from xml.etree.ElementTree import canonicalize

import msgspec
import pytest

from reel_db.documents import read_documents, write_documents

CRAFT = "craft-3.0/ontology-concepts/CHEBI/CHEBI"
CDR_DEV = "bc5cdr/CDR_DevelopmentSet"


@pytest.fixture
def corpora(shared_data):
    return shared_data / "corpora"


def content(documents):
    return [
        (d.id, d.text, [(m.text, m.start, m.end, m.spans, m.type, m.gold) for m in d.mentions], d.relations)
        for d in documents
    ]


@pytest.mark.parametrize(
    ("name", "documents", "mentions", "relations", "warnings"),
    [
        ("bc5cdr/CDR_TrainingSet.PubTator.txt", 500, 9385, 1038, 0),
        (f"{CDR_DEV}.PubTator.txt", 500, 9591, 1012, 0),
        (f"{CDR_DEV}.BioC.xml", 500, 9591, 1012, 0),
        ("ncbi-disease/NCBItrainset_corpus.txt", 593, 5145, 0, 1),
        ("ncbi-disease/NCBIdevelopset_corpus.txt", 100, 787, 0, 0),
        (f"{CRAFT}/brat", 67, 4548, 0, 0),
        (f"{CRAFT}/knowtator", 67, 4548, 0, 0),
        ("craft-3.0", 67, 4548, 0, 2),
        ("reel/sample_input.json", 3, 5, 0, 0),
    ],
)
def test_counts(corpora, caplog, name, documents, mentions, relations, warnings):
    read = list(read_documents([corpora / name]))
    assert len(read) == documents
    assert sum(len(document.mentions) for document in read) == mentions
    assert sum(len(document.relations) for document in read) == relations
    assert len(caplog.records) == warnings


@pytest.mark.parametrize(
    ("name", "documents", "types"),
    [
        ("bb-2016/BioNLP-ST-2016_BB-cat_train", 71, {"Habitat": 747}),
        ("bb-2016/BioNLP-ST-2016_BB-cat_dev", 36, {"Habitat": 454}),
        ("bb-2019", 132, {"Habitat": 1118, "Phenotype": 369}),
        ("pubtator3", 3, {}),
    ],
)
def test_counts_by_type(corpora, caplog, name, documents, types):
    read = list(read_documents([corpora / name]))
    counts = Counter(mention.type for document in read for mention in document.mentions if mention.gold)
    assert len(read) == documents
    assert {kind: counts[kind] for kind in types} == types
    assert not counts.keys() & {"Title", "Paragraph"}
    assert not caplog.records


def test_bc5cdr_is_the_same_from_pubtator_and_bioc(corpora):
    pubtator, bioc = (read_documents([corpora / f"{CDR_DEV}.{end}"]) for end in ("PubTator.txt", "BioC.xml"))
    assert content(pubtator) == content(bioc)


def test_craft_is_the_same_from_brat_and_knowtator(corpora):
    brat, knowtator = (content(read_documents([corpora / CRAFT / form])) for form in ("brat", "knowtator"))
    assert [(*d[:2], sorted(d[2])) for d in brat] == [(*d[:2], sorted(d[2])) for d in knowtator]


@pytest.mark.parametrize(
    ("name", "load"),
    [
        (f"{CDR_DEV}.PubTator.txt", lambda path: path.read_bytes().strip()),
        ("ncbi-disease/NCBItrainset_corpus.txt", lambda path: path.read_bytes().strip()),
        (f"{CDR_DEV}.BioC.xml", lambda path: canonicalize(from_file=path, strip_text=True)),
        (
            "pubtator3/22429397_full_240916.json",
            lambda path: msgspec.json.decode(path.read_bytes().replace(b"PMC", b"")),
        ),
    ],
)
def test_a_file_is_written_back_as_it_was(corpora, tmp_path, name, load):
    out = tmp_path / f"out{(corpora / name).suffix}"
    write_documents(read_documents([corpora / name]), out)
    assert bool(load(out) == load(corpora / name))  # bool() spares a failure the diff of two large files


@pytest.mark.parametrize("name", [f"{CRAFT}/brat", "bb-2019/BioNLP-OST-2019_BB-norm_train"])
def test_a_folder_is_written_back_as_it_was(corpora, tmp_path, name):
    write_documents(read_documents([corpora / name]), tmp_path / "out")
    given = {file.name: file.read_bytes() for file in (corpora / name).iterdir() if file.suffix}
    assert [name for name in given if (tmp_path / "out" / name).read_bytes() != given[name]] == []
