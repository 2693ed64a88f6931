"""Small ontologies and documents for the graph's tests."""

from reel_db.identity import describe
from reel_db.model import Concept, ConceptKey, Document, Link, Mention, Ontology, Synonym

TEXT = "Aspirin eased the fever and the headache."
DISEASES = [
    Concept("D:0", "disease"),
    Concept("D:1", "fever", (Synonym("pyrexia"),), parents=("D:0",)),
    Concept("D:2", "headache", parents=("D:0",)),
    Concept("D:3", "migraine", parents=("D:2",)),
    Concept("D:4", "cough", parents=("D:0",)),
    Concept("D:5", "rash", parents=("D:0",)),
]
CHEMICALS = [Concept("C:0", "analgesic"), Concept("C:1", "aspirin", relations=(("HAS_ROLE", "C:0"),))]
NAMES = {concept.id: concept.name for concept in DISEASES + CHEMICALS}


def load(store, name, concepts, replace=False, version=""):
    ontology = Ontology(name, sorted(concepts, key=lambda concept: concept.id), version)
    return store.load(ontology, describe(ontology), replace)


def key(concept_id):
    return ConceptKey("diseases" if concept_id.startswith("D") else "chemicals", concept_id)


def mention(text, *ids, score=0.9, within=TEXT, **fields):
    """A mention linked to the ids, with offsets where it occurs in the text."""
    if text in within:
        fields = {"start": within.index(text), "end": within.index(text) + len(text)} | fields
    return Mention(text, links=[Link(i, NAMES[i], key(i).ontology, score) for i in ids], **fields)


def document(*mentions, id="1", text=TEXT, origin="/a.json"):
    return Document(list(mentions), id, text, origin=origin)


def write(store, *documents, ontologies=("diseases",), method="reel", replace=False):
    return store.write(list(documents), list(ontologies), method, replace)


def links(store, document_id="1"):
    """Each stored mention's text and concept ids, in order."""
    [stored] = store.documents([document_id])
    return [(m.text, *(link.id for link in m.links)) for m in stored.mentions]
