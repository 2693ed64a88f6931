"""A small ontology of habitats, and a way to train and link on it."""

import reel_db
from reel_db.linker.contes.options import ContesOptions

# Label: (parents, synonyms). A concept's id is its place here.
HABITATS = {
    "habitat": ([], []),
    "food": (["habitat"], []),
    "dairy product": (["food"], []),
    "cheese": (["dairy product"], []),
    "milk": (["dairy product", "liquid"], []),
    "meat": (["food"], ["flesh"]),
    "liquid": (["habitat"], []),
    "water": (["liquid"], []),
    "sea": (["water"], ["ocean"]),
    "host": (["habitat"], []),
    "patient": (["host"], []),
    "mouse": (["host"], []),
}
ID = {label: f"HAB:{n:02}" for n, label in enumerate(HABITATS)}
# Words that no label has, and the word that each is close to.
NEAR = {"cheddar": "cheese", "beef": "meat", "marine": "sea", "murine": "mouse", "inpatient": "patient"}
OTHER_WORDS = ["dairy", "product", "flesh", "ocean", "raw", "with", "blorp", "yogurt"]


def obo(habitats=HABITATS, more=""):
    ids = {label: ID.get(label, f"HAB:{label}") for label in habitats}
    stanzas = [
        f"[Term]\nid: {ids[label]}\nname: {label}\n"
        + "".join(f"is_a: {ids[parent]}\n" for parent in parents)
        + "".join(f'synonym: "{synonym}" EXACT []\n' for synonym in synonyms)
        for label, (parents, synonyms) in habitats.items()
    ]
    return "format-version: 1.2\nontology: hab\n\n" + "\n".join(stanzas) + more


def annotated(*pairs):
    """A document for each (mention, label) pair."""
    return [{"mentions": [{"text": text, "gold": [ID[label]]}]} for text, label in pairs]


class Lab:
    """Trains and links as a user would, in-process."""

    def __init__(self, ontology_file, glove):
        self.db = reel_db.connect(ontology_file=ontology_file)
        self.glove = glove
        self.path = glove.with_name("contes.model")

    @property
    def index(self):
        return self.db.index(self.db.ontologies()[0].name)

    def train(self, corpus=(), **options):
        if not options.keys() & {"encoder", "word_model"}:
            options.setdefault("word_vectors", self.glove)
        return self.db.train(corpus, self.path, method="contes", contes=ContesOptions(**options))

    def link(self, *texts, **options):
        return self.db.link(list(texts), method="contes", model=self.path, **options).mentions

    def names(self, *texts, **options):
        return [mention.links[0].name if mention.links else None for mention in self.link(*texts, **options)]
