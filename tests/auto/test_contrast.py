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
    "hyponatremia < finding",
    "microcornea < finding",
    "lactose intolerance < finding",
    "drug tolerance < finding",
    "byproduct",
    "spastic paraplegia 26, autosomal recessive = spastic paraplegia 26 < finding",
    "dwarfism with cataract = Toy dwarfism < finding",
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
    "macrocornea": "microcornea",
    "lactose tolerant": "lactose intolerance",
    "Toy dwarfism without cataract": "dwarfism with cataract",
    "spastic paraplegia 26, autosomal dominant": "spastic paraplegia 26, autosomal recessive",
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
        ("low sodium", "hyponatremia", "exact"),
        ("impaired lactose tolerance", "lactose intolerance", "exact"),
        ("by-product", "byproduct", "exact"),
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


def test_a_cell_keeps_a_concept_whose_label_lacks_what_it_denies(findings):
    [mention] = findings.link(["Toy dwarfism, no hypertension"]).mentions
    assert [[link.name for link in each] for each in (mention.links, mention.about)] == [
        ["dwarfism with cataract"],
        ["hypertension"],
    ]


def test_words_that_stand_together_in_names_are_no_synonyms(tmp_path):
    entries = [f"glorpic {organ} palsy = snarfic {organ} palsy" for organ in ORGANS[:3]] + ["glorpic ankle palsy"]
    together = [f"glorpic and snarfic {organ} {kind}" for organ in ORGANS for kind in ("pain", "rash", "ulcer")]
    scores = []
    for name, listed in (("apart", entries), ("together", entries + together)):
        with reel_db.connect(ontology_file=vocabularies.write(tmp_path / f"{name}.obo", listed)) as db:
            [mention] = db.link(["snarfic ankle palsy"], candidates=5).mentions
        scores += [each.score for each in mention.candidates if each.name == "glorpic ankle palsy"]
    assert scores[0] > 0.5 >= scores[1]


def test_a_documents_own_words_choose_between_close_concepts(tmp_path):
    entries = [f"{kind} distress syndrome" for kind in ("newborn", "elderly")]
    with reel_db.connect(ontology_file=vocabularies.write(tmp_path / "ages.obo", entries)) as db:
        for kind in ("newborn", "elderly"):
            document = {"text": f"The {kind} patients had a distress syndrome.", "mentions": ["distress syndrome"]}
            assert db.link(document, min_score=0).mentions[0].links[0].name == f"{kind} distress syndrome"


def test_kinds_that_one_concept_lists_beside_its_plain_name_are_no_synonyms(tmp_path):
    entries = [f"{organ} palsy = glorpic {organ} palsy = snarfic {organ} palsy" for organ in ORGANS]
    path = vocabularies.write(tmp_path / "lumped.obo", [*entries, "glorpic ankle rash"])
    with reel_db.connect(ontology_file=path) as db:
        assert not db.link(["snarfic ankle rash"]).mentions[0].links
