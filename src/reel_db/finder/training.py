"""What sharpens `annotate`: the phrases that were accepted or rejected, and a tagger where the corpus allows one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from reel_db.arrays import Bools, distinct, spread
from reel_db.data import Document
from reel_db.documents.mentions import misplaced, spans_of
from reel_db.finder import features, tagger
from reel_db.finder.features import AFTER, BEFORE, FIRST, INSIDE, LAST, PREDICTED, TaggerInput
from reel_db.finder.fitting import network, tally
from reel_db.finder.names import Names
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.text import abbreviations
from reel_db.text.short_forms import ShortForms
from reel_db.text.tokens import Spans, Text

# With less, a tagger does little better than the ontology's names and the corpus's phrases.
MIN_DOCUMENTS = 40
MIN_MENTIONS = 250
# Some 3,000 abstracts, which bounds the time and the memory that training takes.
MAX_CHARACTERS = 4_000_000
WORD_UNITS, WORD_EPOCHS = 32, 4
SPAN_UNITS, SPAN_EPOCHS = 64, 12


def fit(model: Model, documents: Sequence[Document], index: Index) -> None:
    """Add to the model's settings and arrays."""
    marked = _fully_marked(documents)
    text = Text([document.text for document in marked])
    gold = _gold(marked, text)
    if len(marked) < MIN_DOCUMENTS or len(gold.first) < MIN_MENTIONS:
        model.settings["annotation"] = _phrases(documents, set())
        return
    heads = index.resolve([model.branch]).get(model.branch)
    names = Names(index, hierarchy.branch(index, np.array(heads)) if heads else None)
    model.arrays |= _tagger(TaggerInput(text, ShortForms.of(text), names, names.find(text)), gold).pack()
    model.settings["annotation"] = _phrases(documents, {d.text for d in marked}) | {"tagger": tagger.VERSION}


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


def _phrases(documents: Sequence[Document], tagged: set[str]) -> dict[str, object]:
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
    return {"accepted": sorted(accepted), "rejected": sorted(listed - accepted)}


def _plain(phrase: str) -> str:
    """Without the capitals that a sentence or a title gave it. A symbol keeps its own."""
    return " ".join(word.lower() if word[3:] and word.istitle() else word for word in phrase.split())


def _tagger(scene: TaggerInput, gold: Spans) -> tagger.Tagger:
    """Every tally that a document is scored with leaves that document out, as it will any new one."""
    text = scene.text
    labels = _word_labels(gold, len(text))
    word_tally, word_evidence = tally(features.word_keys(text)[features.word_rows(scene)], labels, text.document)
    x = features.word_features(scene, word_evidence)
    word_network = network(x, labels[:, :PREDICTED], np.ones(len(text)), WORD_UNITS, WORD_EPOCHS)
    logits = tagger.word_logits(scene, word_network, x)

    proposed = tagger.candidates(scene, logits)
    proposed = proposed if len(proposed.first) else gold
    spans = Spans.of(distinct(Spans.join([proposed, gold]).codes))
    right = spans.among(gold)[:, None]
    span_tally, evidence = tally(features.span_keys(scene, spans), right, text.document[spans.first])
    rows = spans.among(proposed)
    x = features.span_features(scene, proposed, logits, word_evidence, evidence[rows])
    # A document's repeats of a phrase are hardly further evidence.
    _, phrase, repeats = np.unique(text.local_keys(proposed), return_inverse=True, return_counts=True)
    span_network = network(x, right[rows], repeats[phrase] ** -0.5, SPAN_UNITS, SPAN_EPOCHS)
    return tagger.Tagger(word_tally, word_network, span_tally, span_network)


def _gold(documents: Sequence[Document], text: Text) -> Spans:
    """The mentions that have a concept and are in one piece, in order."""
    ranges = [(n, *spans_of(m)[0]) for n, d in enumerate(documents) for m in d.mentions if m.gold and not m.spans]
    spans = text.covering(*np.array(ranges, int).reshape(-1, 3).T)
    return Spans.of(distinct(spans.codes[spans.sizes > 0]))


def _word_labels(gold: Spans, words: int) -> Bools:
    labels = np.zeros((words, AFTER + 1), bool)
    inside = spread(gold.first, gold.sizes)[1]
    places = {INSIDE: inside, FIRST: gold.first, LAST: gold.last, BEFORE: gold.first - 1, AFTER: gold.last + 1}
    for label, rows in places.items():
        labels[rows, label] = True
    return labels
