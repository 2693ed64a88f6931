"""Examples for the default ranker that no corpus has: reworded, misspelt, flipped and missing names."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks import datasets
from reel_db.backends import Files
from reel_db.backends.files import FileBackend
from reel_db.data import Document, Mention, Ontology, OntologyInfo
from reel_db.index.concepts import Index, Indexes
from reel_db.linker.auto.training.examples import TrainingSet
from reel_db.linker.graph import LocalGraph
from reel_db.loaders import read_ontology
from reel_db.text import abbreviations
from reel_db.text.normalise import normal

MIN_MISSPELT = 7  # characters; a slip in a shorter word makes another word


@cache
def open_index(path: Path) -> Index:
    backend = FileBackend(Files((path,)))
    return backend.index(backend.catalog().ontologies[0])


def index_in_memory(ontology: Ontology) -> Index:
    info = OntologyInfo(ontology.name, ontology.version, ontology.types, len(ontology.concepts), "")
    return Index(info, lambda _, build: build(), lambda: ontology)


def training_set(index: Index, documents: Sequence[Document], weight: float = 1.0) -> TrainingSet:
    return TrainingSet(index, LocalGraph(Indexes([index])), documents, weight=weight)


def read(vocabulary: str) -> Ontology:
    return read_ontology(datasets.data_folder() / "vocab" / vocabulary)


@cache
def thinned(vocabulary: str, share: float, like: str = "") -> tuple[Ontology, list[Document]]:
    """The ontology less a random share of its exact synonyms, or of all those `like` a pattern; and a document each."""
    ontology, chance, documents = read(vocabulary), random.Random(0), []
    for concept in ontology.concepts:
        fitting = [s for s in concept.synonyms if (re.fullmatch(like, s.text) if like else s.scope == "EXACT")]
        taken = [synonym for synonym in fitting if not concept.obsolete and chance.random() < share]
        concept.synonyms = tuple(synonym for synonym in concept.synonyms if synonym not in taken)
        documents += [Document([Mention(synonym.text, gold=(concept.id,))]) for synonym in taken]
    return ontology, documents


def pruned(ontology: Ontology, count: int) -> tuple[Ontology, list[Document]]:
    """The ontology less that many leaves, at most a tenth, and each one's label with its parents for gold."""
    parents = {parent for concept in ontology.concepts for parent in concept.parents}
    leaves = [c for c in ontology.concepts if c.id not in parents and c.parents and not c.obsolete]
    gone = {c.id: c for c in random.Random(1).sample(leaves, min(count, len(leaves) // 10))}
    kept = replace(ontology, concepts=[concept for concept in ontology.concepts if concept.id not in gone])
    return kept, [Document([Mention(concept.name, gold=concept.parents)]) for concept in gone.values()]


def flipped(ontology: Ontology, opposites: Mapping[str, Sequence[str]], count: int) -> list[Document]:
    """Labels with one word turned into an opposite, and their parents for gold."""
    chance, found = random.Random(2), dict[tuple[str, str], list[Document]]()
    for concept in chance.sample(ontology.concepts, len(ontology.concepts)):
        words = re.split(r"\b", concept.name.lower())
        places = [n for n, word in enumerate(words) if word.isalpha() and normal(word) in opposites]
        if places and len(concept.name.split()) > 1 and concept.parents and not concept.obsolete:
            word = words[place := chance.choice(places)]
            words[place] = chance.choice(opposites[normal(word)])
            found.setdefault((word, words[place]), []).append(Document([Mention("".join(words), gold=concept.parents)]))
    return _varied(list(found.values()), count)


def reworded(ontology: Ontology, stand_ins: Mapping[str, Sequence[str]], count: int) -> list[Document]:
    """Labels with one word or two swapped for a stand-in, which may be empty, and their own concepts for gold."""
    chance, found = random.Random(3), dict[tuple[str, ...], list[Document]]()
    for concept in chance.sample(ontology.concepts, len(ontology.concepts)):
        words = concept.name.lower().split()
        places = [n for n, word in enumerate(words) if word.isalpha() and normal(word) in stand_ins]
        if places and len(words) > 1 and not concept.obsolete:
            chosen = chance.sample(places, min(len(places), chance.choice((1, 2))))
            text = " ".join(chance.choice(stand_ins[normal(w)]) if n in chosen else w for n, w in enumerate(words))
            alike = found.setdefault(tuple(words[n] for n in chosen), [])
            alike += [Document([Mention(text, gold=(concept.id,))])] if text.strip() else []
    return _varied(list(found.values()), count)


def by_configuration(ontology: Ontology) -> list[Document]:
    """ "(R)-X" for each "(-)-X" or "(+)-X" whose systematic names show one stereocentre, and that it is R; or S."""
    documents = []
    for concept in ontology.concepts:
        names = "\n".join([concept.name, *(synonym.text for synonym in concept.synonyms)])
        signed, centres = (
            re.search(r"^\([+-]\)-([a-z]+)$", names, re.MULTILINE),
            set(re.findall(r"\(\d*([RS])\)", names)),
        )
        if signed and len(centres) == 1:
            documents.append(Document([Mention(f"({centres.pop()})-{signed[1]}", gold=(concept.id,))]))
    return documents


def _varied(kinds: Sequence[Sequence[Document]], count: int) -> list[Document]:
    """That many documents, with at most a hundredth of one kind."""
    documents = [document for alike in kinds for document in alike[: count // 100]]
    return random.Random(0).sample(documents, min(count, len(documents)))


def misspelt(documents: Sequence[Document]) -> list[Document]:
    """The documents' longer mentions, each with an inner letter dropped, doubled, swapped or changed for a vowel."""
    chance = random.Random(0)

    def typo(text: str) -> str:
        at = chance.randrange(2, len(text) - 2)
        one, two = text[at], text[at + 1]
        edits = [two, one + one + two, two + one, chance.choice("aeiouy") + two]
        return text[:at] + (chance.choice(edits) if (one + two).isalpha() else one + two) + text[at + 2 :]

    forms = [{m.text: m.gold for m in d.mentions if len(m.text) >= MIN_MISSPELT} for d in documents]
    return [Document([Mention(typo(text), gold=gold) for text, gold in each.items()]) for each in forms]


def undefined(documents: Sequence[Document]) -> list[Document]:
    """The documents that have short forms, cut down to their mentions less the long forms, as in a table."""
    kept = []
    for document in documents:
        short = {m.gold for m in document.mentions if abbreviations.is_acronym(m.text) and " " not in m.text}
        mentions = [m for m in document.mentions if m.gold not in short or abbreviations.is_acronym(m.text)]
        kept += [replace(document, mentions=mentions, text="; ".join(m.text for m in mentions))] if short else []
    return kept


def keeping(documents: Sequence[Document], ids: set[str]) -> list[Document]:
    """The documents with no gold id but those."""
    return [
        replace(d, mentions=[replace(m, gold=tuple(g for g in m.gold or () if g in ids)) for m in d.mentions])
        for d in documents
    ]
