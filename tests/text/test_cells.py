import doctest

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import ROOT, write_obo

import reel_db
from reel_db.data import STATUSES

DISEASES = {
    "D:1": ("asthma", "xref: MESH:D001249", "xref: ICD10:J45"),
    "D:2": ("gout", "alt_id: D:20", "xref: UMLS:C0000002"),
    "D:3": ("hypertension", "xref: UMLS:C0000002"),
    "D:4": ("migraine", "xref: UMLS:C0000004"),
    "D:5": ("migraine without aura", "is_a: D:4", "xref: UMLS:C0000004"),
    "D:6": "lung cancer",
    "D:7": "kidney cancer",
    "D:8": "chronic kidney disease",
    "D:9": "head and neck cancer",
    "D:10": "small intestine disease",
    "D:11": "pulmonary hypertension",
    "D:12": "cancer",
    "D:13": "failure to thrive",
}
DRUGS = {"C:1": "codeine", "C:2": "paracetamol", "C:3": ("sodium", 'synonym: "Na" EXACT []')}
PIECES = ["no ", "not ", "gout", "s", " ", ", ", ";", "(", ")", "?", "-", "/", ":", "\n", "5 mg", "D:1", "HTN", "FH"]
PIECES += [" and ", " without ", "mother ", " negative", "non", "small intestine disease", "\0", "\ud800", "+", ". "]
ANY_TEXT = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=8).map("".join)


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    files = [write_obo(folder / "ills.obo", DISEASES), write_obo(folder / "drugs.obo", DRUGS)]
    with reel_db.connect(ontology_file=files) as db:
        yield db


def read(db, cell, **options):
    [mention] = db.link([cell], **options).mentions
    return " ".join(link.id for link in mention.links), " ".join(link.id for link in mention.about), mention.status


def test_a_cell_whose_only_name_follows_non_is_denied(db):
    assert read(db, "non-cancer kidney") == ("", "D:12", "negated")
    assert read(db, "non-cancer hypertension")[2] is None


@pytest.mark.parametrize(
    ("cell", "links"),
    [
        ("Gout, unspecified", "D:2"),
        ("h/o gout NOS", "D:2"),
        ("Asthma, not elsewhere classified", "D:1"),
        ("hx of migraine w/o aura", "D:5"),
        ("failure to thrive", "D:13"),
        ("CODEINE 30MG PO q6h prn pain", "C:1"),
        ("paracetamol 120 mg/5 ml oral suspension", "C:2"),
        ("oral codeine", "C:1"),
        ("codeine\u00a030\u00a0mg", "C:1"),
        ("codeine 8mg + paracetamol 500mg tablets", "C:1 C:2"),
        ("gout; asthma", "D:2 D:1"),
        ("gout, asthma and HTN", "D:2 D:1 D:3"),
        ("gout, migraine without aura", "D:2 D:5"),
        ("1. gout 2. asthma", "D:2 D:1"),
        ("gout\nasthma", "D:2 D:1"),
        ("lung and kidney cancer", "D:6 D:7"),
        ("head and neck cancer", "D:9"),
        ("cancer, lung", "D:6"),
        ("hypertension, pulmonnary", "D:11"),
        ("pulmonary HTN", "D:11"),
        ("Na", "C:3"),
        ("D:2", "D:2"),
        ("d:20", "D:2"),
        ("D:2, D:1", "D:2 D:1"),
        ("msh:D001249", "D:1"),
        ("J45", "D:1"),
        ("C0000004", "D:4"),
    ],
)
def test_what_a_cell_affirms_is_linked(db, cell, links):
    assert read(db, cell) == (links, "", None)


@pytest.mark.parametrize(
    ("cell", "about", "status"),
    [
        ("no gout", "D:2", "negated"),
        ("NO EVIDENCE OF GOUT OR ASTHMA", "D:2 D:1", "negated"),
        ("gout: no", "D:2", "negated"),
        ("gout (-)", "D:2", "negated"),
        ("cancer-free", "D:12", "negated"),
        ("no migraine without aura", "D:5", "negated"),
        ("no family history of gout", "D:2", "negated"),
        ("no zzqkx", "", "negated"),
        ("gout?", "D:2", "uncertain"),
        ("r/o gout", "D:2", "uncertain"),
        ("gout, suspected", "D:2", "uncertain"),
        ("FHx: gout, asthma", "D:2 D:1", "family"),
        ("lung cancer (father)", "D:6", "family"),
    ],
)
def test_what_it_does_not_affirm_is_not(db, cell, about, status):
    assert read(db, cell) == ("", about, status)


@pytest.mark.parametrize("cell", ["gout (not asthma)", "no asthma; gout", "gout, asthma ruled out", "gout r/o asthma"])
def test_a_mixed_cell_has_both(db, cell):
    assert read(db, cell) == ("D:2", "D:1", None)


@pytest.mark.parametrize("cell", ["N/A", "NA", "none", "Healthy controls", "-", "D:999", "MESH:D999999", "C0000002"])
def test_placeholders_and_unknown_or_ambiguous_ids_stay_unlinked(db, cell):
    assert read(db, cell, min_score=0) == ("", "", None)


def test_an_inverted_name_beside_a_denial_stays_whole(db):
    assert read(db, "hypertension, pulmonary, no gout") == ("D:11", "D:2", None)


def test_an_ambiguous_id_lists_its_concepts_as_candidates(db):
    assert [link.id for link in db.link(["C0000002"], candidates=5).mentions[0].candidates] == ["D:2", "D:3"]


def test_an_id_outside_the_branch_stays_unlinked(db):
    assert [read(db, cell, branch="D:4")[0] for cell in ("D:2", "D:5")] == ["", "D:5"]


@pytest.mark.parametrize(("cell", "concept"), [("CKD stage 3b", "D:8"), ("J45.9", "D:1")])
def test_a_cell_that_says_more_than_its_concept_has_a_broader_match(db, cell, concept):
    assert [(link.id, link.match) for link in db.link([cell]).mentions[0].links] == [(concept, "broader")]


def test_a_part_with_no_concept_is_reported(db, caplog):
    mentions = db.link(["gout; zzqkx", "gout; asthma"]).mentions
    assert [(len(mention.links), mention.incomplete) for mention in mentions] == [(1, True), (2, False)]
    assert "'gout; zzqkx'" in caplog.text


def test_linking_again_forgets_the_old_status(db):
    document = db.link(["no gout"])
    document.mentions[0].text = "gout"
    [mention] = db.link(document).mentions
    assert (mention.status, mention.about, mention.links[0].id) == (None, [], "D:2")


def test_explain_shows_what_a_cell_was_read_as(db):
    [explained] = db.explain(["h/o gout; no asthma"])
    assert (explained.mention, explained.long_form) == ("h/o gout; no asthma", "gout; asthma (negated)")
    assert [candidate.id for candidate in explained.candidates if candidate.linked] == ["D:2"]


def test_link_and_annotate_keep_the_link_of_a_mention_that_its_sentence_denies(db):
    text = "She has asthma and no gout."
    for document in db.annotate(text), db.link({"text": text, "mentions": ["asthma", "gout"]}):
        assert [(m.links[0].id, m.status) for m in document.mentions] == [("D:1", None), ("D:2", "negated")]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(ANY_TEXT, max_size=4))
@example(["s", "small intestine disease"])
@example(["", "\0", "\ud800"])
def test_link_takes_any_text(db, cells):
    mentions = db.link(cells).mentions
    assert [len(mention.text) for mention in mentions] == list(map(len, cells))
    assert all(mention.status in (None, *STATUSES) and not (mention.status and mention.links) for mention in mentions)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(ANY_TEXT, max_size=4).map(" ".join))
@example("")
@example("gout\0\ud800 (s) gout")
def test_annotate_takes_any_text(db, text):
    found = db.annotate(text)
    assert len(found.text) == len(text)
    assert all(found.text[mention.start : mention.end] == mention.text for mention in found.mentions)


def test_the_manuals_example_prints_what_it_shows(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(str(ROOT / "docs" / "status.md"), module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 0) == (0, True)
