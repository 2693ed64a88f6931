import pytest
from auto import vocabularies

import reel_db

ORGANS = ("hand", "foot", "knee", "elbow")
# "Glorpic" and "snarfic" are opposites, and "blenny" is "wibbly", in this ontology alone.
ENTRIES = [
    "finding",
    *(f"{organ} swelling < finding" for organ in (*ORGANS, "ankle")),
    *(f"{kind} {organ} swelling < {organ} swelling" for organ in ORGANS for kind in ("glorpic", "snarfic")),
    "glorpic ankle swelling < ankle swelling",
    *(f"wibbly {organ} rash = blenny {organ} rash < finding" for organ in ORGANS),
    "wibbly ankle rash < finding",
    "increased serum ferritin < finding",
    "increased urinary glucose < finding",
    "decreased circulating urea = low urea < finding",
    "increased circulating urea < finding",
    "hypomagnesemia < finding",
    "abnormal heart rhythm < finding",
    "diabetic foot ulcer < finding",
    "nonallergic rhinitis < finding",
    "congenital cataract = cataract at birth < finding",
    "bone cancer = bone tumor < finding",
    "left atrial dilatation < finding",
    "dopamine agonist",
    "epilepsy with ataxia",
    "anemia without jaundice",
    "CD8-positive T cell",
    "CD3-positive, CD56-negative lymphocyte",
    "copper sulfate pentahydrate",
    "omeprazole = (S)-omeprazole",
    "cis-stilbene",
    "aortic stenosis < finding",
    "hypertension < finding",
]
OPPOSITES = {
    "snarfic ankle swelling": "glorpic ankle swelling",
    "decreased serum ferritin": "increased serum ferritin",
    "low urinary glucose": "increased urinary glucose",
    "normal heart rhythm": "abnormal heart rhythm",
    "non-diabetic foot ulcer": "diabetic foot ulcer",
    "allergic rhinitis": "nonallergic rhinitis",
    "benign bone tumor": "bone cancer",
    "right atrial dilatation": "left atrial dilatation",
    "dopamine antagonist": "dopamine agonist",
    "epilepsy without ataxia": "epilepsy with ataxia",
    "anemia with jaundice": "anemia without jaundice",
    "CD8- T cell": "CD8-positive T cell",
    "CD3- lymphocyte": "CD3-positive, CD56-negative lymphocyte",
    "copper sulfate trihydrate": "copper sulfate pentahydrate",
    "(R)-omeprazole": "omeprazole",
    "trans-stilbene": "cis-stilbene",
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    path = vocabularies.write(tmp_path_factory.mktemp("contrast") / "findings.obo", ENTRIES)
    with reel_db.connect(ontology_file=path) as db:
        yield db


@pytest.mark.parametrize(("mention", "label"), OPPOSITES.items())
def test_an_opposite_is_not_linked_at_any_score(findings, mention, label):
    assert label not in [link.name for link in findings.link([mention], min_score=0).mentions[0].links]


@pytest.mark.parametrize("mention", ["acquired cataract", "traumatic cataract"])
def test_another_modifier_is_not_linked_though_nothing_says_that_it_is_an_opposite(findings, mention):
    assert "congenital cataract" not in [link.name for link in findings.link([mention]).mentions[0].links]


@pytest.mark.parametrize(
    ("mention", "label", "match"),
    [
        ("blenny ankle rash", "wibbly ankle rash", "exact"),
        ("reduced circulating urea", "decreased circulating urea", "exact"),
        ("elevated circulating urea", "increased circulating urea", "exact"),
        ("low serum magnesium", "hypomagnesemia", "exact"),
        ("CD8+ T cells", "CD8-positive T cell", "exact"),
        ("aortic stenoses", "aortic stenosis", "exact"),
        ("HTN", "hypertension", "exact"),
        ("calcific aortic stenosis", "aortic stenosis", "broader"),
    ],
)
def test_a_link_says_whether_it_is_broader(findings, mention, label, match):
    assert [(link.name, link.match) for link in findings.link([mention]).mentions[0].links] == [(label, match)]


def test_the_best_that_is_left_of_an_opposite_is_its_ancestor(findings):
    [link] = findings.link(["snarfic ankle swelling"], min_score=0).mentions[0].links
    assert (link.name, link.match) == ("ankle swelling", "broader")
