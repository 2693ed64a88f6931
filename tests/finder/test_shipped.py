"""Finding with no model."""

import numpy as np
import pytest
from support import MINI, write_obo

import reel_db
from reel_db.finder import weights
from reel_db.finder.finder import Finder
from reel_db.finder.span_features import span_keys
from reel_db.finder.wording import Wording
from reel_db.text.tokens import Text

# An ontology with fewer concepts is a list, whose every name is wanted.
FILLER = 1_000


def connected(path, terms, parent):
    prefix = parent.partition(":")[0]
    filler = {f"{prefix}:9{n:04}": (f"xq{n} zv{n}", f"is_a: {parent}") for n in range(FILLER)}
    return reel_db.connect(ontology_file=write_obo(path, terms | filler))


def found(db, text, **options):
    return [(m.text, *(link.name for link in m.links)) for m in db.annotate(text, **options).mentions]


@pytest.fixture(scope="module")
def signs(tmp_path_factory):
    """An ontology of no known kind."""
    names = ["hypoplastic kidney", "short hand", "short foot", "neuron", "sensory neuron", "ureteric stone", "single"]
    terms = {"X:0": "all", "X:1": ("finding", "is_a: X:0"), "X:2": ("modifier", "is_a: X:0")}
    terms |= {f"X:{n}": (name, "is_a: X:1") for n, name in enumerate([*names, "fraction A", "bone"], 10)}
    names = ["hand pain", "foot pain", "neck pain", "nevus", "basal neuron", "kidney neuron"]
    terms |= {f"X:{n}": (name, "is_a: X:1") for n, name in enumerate(names, 30)}
    terms |= {"X:3": ("onset", "is_a: X:2"), "X:4": ("bone cyst", "is_a: X:1")}
    with connected(tmp_path_factory.mktemp("signs") / "signs.obo", terms, "X:1") as db:
        yield db


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Both kidneys were hypoplastic.", [("kidneys were hypoplastic", "hypoplastic kidney")]),
        ("We saw hypoplasia of the kidney.", [("hypoplasia of the kidney", "hypoplastic kidney")]),
        ("There was neuronal loss.", [("neuronal", "neuron")]),
        ("Sensory neurons died.", [("Sensory neurons", "sensory neuron")]),
        ("A bone cyst grew.", [("bone", "bone"), ("bone cyst", "bone cyst")]),
        ("Two nevi grew.", [("nevi", "nevus")]),
        ("We saw neurons in the basal layer.", [("neurons", "neuron")]),
        ("We saw sensory neurons in the kidney.", [("sensory neurons", "sensory neuron")]),
        ("The ureteric bud grew.", []),
        ("A single dose was given at onset.", []),
        ("We took one fraction a day.", []),
    ],
)
def test_an_ontology_of_no_known_kind(signs, text, expected):
    assert found(signs, text) == expected


def test_a_coordination_has_a_link_for_each_side(signs):
    assert ("short hands and feet", "short hand", "short foot") in found(signs, "She had short hands and feet.")


@pytest.mark.parametrize("listed", ["neck, hand and foot pain", "neck, hand, and foot pain"])
def test_a_list_has_a_link_for_each_item(signs, listed):
    assert (listed, "neck pain", "hand pain", "foot pain") in found(signs, f"She had fever, {listed}.")


def test_a_noun_stands_for_its_name_without_the_ontologys_topic(tmp_path):
    names = ["photoreceptor", "eye photoreceptor", "pineal photoreceptor", "follicle", "follicle stem"]
    terms = {"X:0": "cell"} | {f"X:{n}": (f"{name} cell", "is_a: X:0") for n, name in enumerate(names, 1)}
    with reel_db.connect(ontology_file=write_obo(tmp_path / "cells.obo", terms)) as db:
        assert found(db, "Follicles and photoreceptors died.") == [("photoreceptors", "photoreceptor cell")]


def test_latin_words_are_found_by_their_adjectives(tmp_path):
    names = ["cortex", "larynx", "femur", "hippocampus", "mitochondrion"]
    terms = {f"X:{n}": name for n, name in enumerate(names)}
    with reel_db.connect(ontology_file=write_obo(tmp_path / "parts.obo", terms)) as db:
        text = "Cortical loss, laryngeal pain, femoral fractures, hippocampal damage and mitochondrial swelling."
        assert [name for _, name in found(db, text)] == names


def test_a_branch_asks_for_its_qualifiers(signs):
    assert found(signs, "A dose was given at onset.", branch="modifier") == [("onset", "onset")]


@pytest.mark.parametrize("text", ["", "...", "and", "\ud800 bone and", "or bone and or", "of (OF) of", "bone\0cyst"])
def test_any_text_gives_the_same_alone_and_in_a_batch(signs, text):
    together = list(signs.annotate_all([reel_db.Document(text=t) for t in ("short", text, "hand and feet")]))
    assert together[1].mentions == signs.annotate(reel_db.Document(text=text)).mentions


def test_no_key_of_a_span_reads_another_document(signs):
    def keys(before, after):
        text = Text([before, "hand", after])
        given = Finder(signs.indexes()[0], None, None).read(Wording(text, weights.habits()))
        return span_keys(given, text.wholes.take(np.array([1]))).tolist()

    assert keys("one", "two") == keys("three", "four")


def test_phenotypes_nest_under_their_ancestors(tmp_path):
    terms = {"HP:1": "Colitis", "HP:2": ("Ulcerative colitis", "is_a: HP:1"), "HP:3": "Ulcer"}
    with reel_db.connect(ontology_file=write_obo(tmp_path / "hp.obo", terms)) as db:
        assert [text for text, _ in found(db, "He has ulcerative colitis.")] == ["ulcerative colitis", "colitis"]


def test_the_weights_go_by_the_ontologys_kind(db, signs, tmp_path):
    assert [weights.kind_of(index) for index in (*db.indexes(), *signs.indexes())] == ["chemical", "disease", "general"]
    terms = {"DOID:0": "disease", "DOID:1": ("kidney failure", "is_a: DOID:0")}
    with connected(tmp_path / "doid.obo", terms, "DOID:0") as unseen:
        text = "The disease ended in renal failure."
        assert found(unseen, text) == [("renal failure", "kidney failure")]
        assert found(unseen, text, finder="dictionary") == []


def test_a_large_ontologys_everyday_names_are_left_out_and_a_short_lists_are_not(tmp_path):
    terms = {"CHEBI:0": "entity", "CHEBI:1": ("thing", "is_a: CHEBI:0")}
    terms |= {"CHEBI:2": ("protein", "is_a: CHEBI:1"), "CHEBI:3": ("cisplatin", "is_a: CHEBI:1")}
    text = "The protein was expressed in cells treated with cisplatin."
    with connected(tmp_path / "chebi.obo", terms, "CHEBI:1") as large:
        assert found(large, text) == [("cisplatin", "cisplatin")]
        assert len(found(large, text, finder="dictionary")) == 2
    with reel_db.connect(ontology_file=write_obo(tmp_path / "list.obo", terms)) as small:
        assert len(found(small, text)) == 2


def test_a_rare_disease_is_found_though_it_looks_like_none(tmp_path):
    terms = {"DOID:0": "disease", "DOID:1": ("varicocele", "is_a: DOID:0"), "DOID:2": ("monilethrix", "is_a: DOID:0")}
    with connected(tmp_path / "doid.obo", terms, "DOID:0") as large:
        assert len(found(large, "We studied the role of this gene in varicocele and in monilethrix.")) == 2


def test_a_span_that_the_ontology_lacks_is_no_mention():
    with reel_db.connect(ontology_file=MINI) as db:
        assert found(db, "Diazepam caused pancreatitis.") == [("Diazepam", "diazepam")]


def test_short_forms_and_formulas_need_no_definition(db):
    assert found(db, "History of HTN. It was washed with CH2Cl2.") == [
        ("HTN", "Hypertension"),
        ("CH2Cl2", "dichloromethane"),
    ]


@pytest.mark.parametrize("finder", ["trained", "dictionary"])
@pytest.mark.parametrize(
    "text",
    [
        "It was a non-ST elevation infarction.",
        "We made 5-chloro-dopamine and 2-(4-nitrophenyl)-fentanyl.",
        "We made dopamine-4-sulfonate and poly(dopamine).",
    ],
)
def test_an_opposite_or_a_fragment_is_no_mention(phrases, text, finder):
    assert not {"ST elevation infarction", "dopamine", "fentanyl"} & {*phrases(text, finder=finder)}


def test_a_temperature_is_no_isotope(phrases):
    assert phrases("The solution of CH2Cl2 and NaCl was heated to 338K.") == ["CH2Cl2", "NaCl"]


def test_a_hyphen_alone_makes_no_fragment(phrases):
    assert phrases("Fentanyl-induced and dopamine-dependent.") == ["Fentanyl", "dopamine"]


def test_a_cell_line_or_a_gene_is_no_disease(phrases):
    assert phrases("She has AGS.") == ["AGS"]
    assert phrases("AGS cells were grown, and AGS was split.") == []
    assert phrases("Aicardi-Goutieres syndrome (AGS) is rare, and AGS cells die.").count("AGS") == 2
