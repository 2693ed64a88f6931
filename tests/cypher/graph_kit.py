"""Small ontologies and documents for the graph's tests."""

from reel_db.cypher.curation import decide
from reel_db.cypher.documents import stored_documents
from reel_db.cypher.ontologies import load_ontology
from reel_db.cypher.records import Decision
from reel_db.cypher.rewriting import Writing
from reel_db.cypher.writing import store_documents
from reel_db.data import Concept, ConceptKey, Document, Link, Mention, Ontology, Synonym
from reel_db.identity import describe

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
    return load_ontology(store, ontology, describe(ontology), replace)


def key(concept_id):
    return ConceptKey("diseases" if concept_id.startswith("D") else "chemicals", concept_id)


def mention(text, *ids, score=0.9, within=TEXT, **fields):
    """A mention linked to the ids, with offsets where it occurs in the text."""
    if text in within:
        fields = {"start": within.index(text), "end": within.index(text) + len(text)} | fields
    return Mention(text, links=[Link(i, NAMES[i], key(i).ontology, score) for i in ids], **fields)


def document(*mentions, id="1", text=TEXT, origin="/a.json"):
    return Document(list(mentions), id, text, origin=origin)


def write(store, *documents, ontologies=("diseases",), method="reel", **how):
    return store_documents(store, list(documents), Writing(ontologies, method, **how))


def curate(store, document_id, mention, concepts):
    return decide(store, [Decision(document_id, mention, concepts)]).mentions[0]


def withdraw(store, document_id, mention):
    return decide(store, [Decision(document_id, mention, action="withdraw")]).mentions[0]


def links(store, document_id="1"):
    """Each stored mention's text and concept ids, in order."""
    [stored] = stored_documents(store, [document_id])
    return [(m.text, *(link.id for link in m.links)) for m in stored.mentions]
