"""What sharpens `annotate`: the phrases that were accepted or rejected, and a tagger where the corpus allows one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from reel_db.data import Document
from reel_db.documents.mentions import misplaced, spans_of
from reel_db.finder import fitting, stored, weights
from reel_db.finder.finder import Finder
from reel_db.finder.wording import Wording
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.text import abbreviations
from reel_db.text.tokens import Text

# The documents and mentions below which a corpus teaches more as a list of phrases. The general tagger needs more,
# since it has yet to learn what counts are worth.
LEAST, LEAST_GENERAL = (5, 50), (40, 250)
# Some 3,000 abstracts, which bounds the time and the memory that training takes.
MAX_CHARACTERS = 4_000_000


def fit(model: Model, documents: Sequence[Document], index: Index) -> None:
    """Add to the model's settings and arrays."""
    marked = _fully_marked(documents)
    text = Text([document.text for document in marked])
    gold = fitting.gold_spans(marked, text)
    least_documents, least_mentions = LEAST_GENERAL if weights.kind_of(index) == weights.GENERAL else LEAST
    if len(marked) < least_documents or len(gold.first) < least_mentions:
        stored.write(model, *_phrases(documents, set()), None)
        return
    heads = index.resolve([model.branch]).get(model.branch)
    finder = Finder(index, hierarchy.branch(index, np.array(heads)) if heads else None, None)
    corpus = fitting.MarkedText(finder.read(Wording(text, weights.habits())), gold)
    tagger = fitting.fit([corpus], fitting.Start(finder.tagger, weights.documents(finder.kind)))
    stored.write(model, *_phrases(documents, {document.text for document in marked}), tagger)


def _fully_marked(documents: Sequence[Document]) -> list[Document]:
    """The documents in which a word outside the mentions can be taken for no mention, each text once.

    A curator decides on the mentions that were found, and says nothing of the rest.
    """
    marked = {
        d.text: d
        for d in documents
        if d.text and d.mentions and all(m.gold is not None and spans_of(m) and not m.curated for m in d.mentions)
        if not any(misplaced(d))
    }
    ends = accumulate(map(len, marked))
    return [document for document, end in zip(marked.values(), ends, strict=True) if end <= MAX_CHARACTERS]


def _phrases(documents: Sequence[Document], tagged: set[str]) -> tuple[list[str], list[str]]:
    """Each phrase goes by its curators' majority, or else the corpus's. One that only the tagger saw is left to it."""
    votes: dict[str, Counter[bool]] = defaultdict(Counter)  # for less against, by whether a curator cast them
    listed = set()
    for document in documents:
        defined = abbreviations.definitions(document.text)
        for mention in document.mentions:
            if mention.gold is not None and not mention.spans:
                for phrase in (mention.text, defined.get(mention.text, mention.text)):
                    votes[_plain(phrase)][mention.curated] += 1 if mention.gold else -1
                    if mention.curated or document.text not in tagged:
                        listed.add(_plain(phrase))
    accepted = {phrase for phrase in listed if (votes[phrase][True] or votes[phrase][False]) >= 0}
    return sorted(accepted), sorted(listed - accepted)


def _plain(phrase: str) -> str:
    """Without the capitals that a sentence or a title gave it. A symbol keeps its own."""
    return " ".join(word.lower() if word[3:] and word.istitle() else word for word in phrase.split())
