import numpy as np

from reel_db.data import Concept, Ontology, Synonym
from reel_db.linker.auto.lexicon import Queries
from reel_db.linker.auto.training import vectors as auto_vectors
from reel_db.linker.auto.vectors import UNIT

TOPICS = [["cheese", "yoghurt"], ["river", "lake"], ["kidney"], ["renal"], ["liver"], ["hepatic"]]


class Teacher:
    """An encoder that knows which words share a topic, and nothing else."""

    def words(self):
        return [word for topic in TOPICS for word in topic]

    def encode(self, texts):
        counts = [[sum(word in text for word in topic) for topic in TOPICS] for text in texts]
        return np.pad(np.array(counts, np.float32), ((0, 0), (0, 384 - len(TOPICS))))


def cosine(table, one, other):
    left, right = Queries([one, other], table.vectors()).vectors / UNIT
    return left @ right


def test_the_vectors_learn_from_the_encoder_and_then_from_synonyms(monkeypatch):
    for name, value in {"DISTIL_STEPS": 30, "REFINE_STEPS": 60, "BATCH": 32, "ANCHOR": 0.1}.items():
        monkeypatch.setattr(auto_vectors, name, value)
    concepts = [Concept("1", "kidney", (Synonym("renal"),)), Concept("2", "liver", (Synonym("hepatic"),))]
    ontology = Ontology("organs", concepts)
    table = auto_vectors.VectorTable([ontology], [], Teacher())
    assert cosine(table, "cheeses", "yoghurt") > 0.8
    assert cosine(table, "cheese", "lake") < 0.2
    before = cosine(table, "kidney", "renal") - cosine(table, "kidney", "hepatic")
    table.refine([auto_vectors.ontology_pairs(ontology)])
    assert cosine(table, "kidney", "renal") - cosine(table, "kidney", "hepatic") > before + 0.2
