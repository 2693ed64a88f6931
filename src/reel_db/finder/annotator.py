"""From raw text to linked mentions, for all the ontologies in use."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from reel_db.arrays import Bools, Floats, Ints
from reel_db.data import Document, Mention, Span
from reel_db.finder import untaught, weights
from reel_db.finder.claims import MIN_BELIEF, Claims, LinkedClaims, apart
from reel_db.finder.english import COPULAS
from reel_db.finder.finder import Finder
from reel_db.finder.word_features import TaggerInput
from reel_db.finder.wording import Wording
from reel_db.index.concepts import Index, Indexes
from reel_db.learning.model import Model
from reel_db.text.tokens import Spans, Text

# Links the documents' mentions, down to that score or else to the method's own threshold.
LinkFunction = Callable[[Sequence[Document], float | None], None]

# A score that is no probability still decides between two ontologies that claim one span.
_TIE_BREAK = 0.01

_BRACKET = re.compile(r"[()\[\]]")
# Signs that a name may start with, and that hold no word: "(-)-carvone".
_ROTATION = re.compile(r"\([-−–±]\)-$")
_CLOSING = re.compile(r"[-−]?[)\]]")


class Annotator:
    def __init__(
        self,
        indexes: Indexes,
        model_of: Mapping[Index, Model],
        allowed: Mapping[Index, Bools | None],
        calibrated: bool = True,
    ) -> None:
        """`calibrated` says that a link's score is the probability of its being right, which then helps to judge."""
        self._finders = [Finder(index, allowed.get(index), model_of.get(index)) for index in indexes.each]
        self._calibrated = calibrated

    def annotate(self, documents: Sequence[Document], text: Text, link: LinkFunction, finder: str = "trained") -> None:
        """Replace each document's mentions with the linked ones in its text, in order. `text` is the documents'."""
        wording, literal = Wording(text, weights.habits()), finder == "dictionary"
        inputs = [each.read(wording, literal) for each in self._finders]
        claims = list(map(Finder.literal if literal else Finder.tagged, self._finders, inputs))
        found = self._linked(documents, text, inputs, claims, link, self._calibrated and not literal)
        found = found if literal else list(map(Finder.believed, self._finders, inputs, found))
        family = [n if not literal and each.tagger.nests else -1 for n, each in enumerate(self._finders)]
        spans = Spans.join([part.claims.spans for part in found])
        beliefs = np.concatenate([np.empty(0), *(part.beliefs for part in found)])
        rows = _longest(text, spans, beliefs, np.repeat(family, [len(part.beliefs) for part in found]))
        mentions = [mention for part in found for mention in part.mentions]
        for document in documents:
            document.mentions = []
        for n, row in zip(text.document[spans.first[rows]].tolist(), rows.tolist(), strict=True):
            mention, document = mentions[row], documents[n]
            mention.text = document.text[mention.start : mention.end]
            document.mentions.append(mention)

    def _linked(
        self,
        documents: Sequence[Document],
        text: Text,
        inputs: Sequence[TaggerInput],
        claims: Sequence[Claims],
        link: LinkFunction,
        weigh: bool,
    ) -> list[LinkedClaims]:
        """Each ontology's claims that got a good enough link. All are linked at once, and are each other's context."""
        for document in documents:
            document.mentions = []
        found = [
            _add_mentions(documents, text, spans, each.index)
            for each, (spans, *_) in zip(self._finders, claims, strict=True)
        ]
        floor = untaught.CONFIRMABLE if any(each.untaught for each in self._finders) else MIN_BELIEF
        link(documents, floor if weigh else None)
        linked = []
        for each, given, claimed, mentions in zip(self._finders, inputs, claims, found, strict=True):
            for composite in (mention for mention in mentions if weigh and len(mention.links) > 1):
                composite.links = [part for part in composite.links if part.score >= MIN_BELIEF]
            if weigh and each.untaught:
                untaught.confirm(given, claimed.spans, mentions)
            # A mention with no type is linked in every ontology, though only this one proposed it.
            name = each.index.info.name
            scores = np.array(
                [m.links[0].score if m.links and (m.type or m.links[0].ontology == name) else -1 for m in mentions]
            )
            beliefs = (claimed.probabilities * (scores if weigh else 1 + scores * _TIE_BREAK)).round(6)
            linked.append(LinkedClaims(claimed, mentions, beliefs).take((scores >= 0) & (beliefs >= each.min_belief)))
        return linked


def _add_mentions(documents: Sequence[Document], text: Text, spans: Spans, index: Index) -> list[Mention]:
    """Give the documents a mention for each span. A predicate is linked without its verb: "kidneys were small"."""
    mention_type, mentions = index.info.types[0] if len(index.info.types) == 1 else None, []
    bracketed = spans.total(text.gaps.each(_BRACKET.search)) > 0
    for n, start, end, signed in zip(*(c.tolist() for c in (*text.ranges(spans), bracketed)), strict=True):
        if signed:
            start, end = _with_signs(documents[n].text, start, end)
        mentions.append(mention := Mention(text.texts[n][start:end], None, start, end, (), mention_type))
        documents[n].mentions.append(mention)
    for row in np.flatnonzero(spans.total(text.words.each(COPULAS.__contains__))).tolist():
        mentions[row].text = " ".join(word for word in mentions[row].text.split() if word not in COPULAS)
    return mentions


def _longest(text: Text, spans: Spans, beliefs: Floats, family: Ints) -> Ints:
    """The rows that stay, in the text's order. Of two that overlap, the longer stays, or else the surer.

    A span also stays within one of its own family. Those of family -1 never nest.
    """
    order = np.lexsort((-beliefs, text.starts[spans.first] - text.ends[spans.last]))
    rows = np.flatnonzero(apart(spans, order))
    while len(order := order[(family[order] >= 0) & ~np.isin(spans.codes[order], spans.codes[rows])]):
        # Each word's innermost span so far, counted from 1. Outer spans come first in `rows`.
        holder = spans.take(rows).highest(np.arange(1, len(rows) + 1), len(text))
        outer = holder[spans.first[order]]
        order = order[(outer > 0) & (outer == holder[spans.last[order]]) & (family[rows[outer - 1]] == family[order])]
        rows = np.concatenate([rows, np.flatnonzero(apart(spans, order))])
    return rows[np.argsort(spans.codes[rows])]


def _with_signs(text: str, start: int, end: int) -> Span:
    """A range of words, with the punctuation at its ends that belongs to it: "(R)-carvone", "iron(III)"."""
    if text[start - 2 : start] == ")-" and (sign := _ROTATION.search(text, max(0, start - len("(-)-")), start)):
        start = sign.start()
    if brackets := _BRACKET.findall(text, start, end):
        if brackets[0] in ")]" and text[start - 1 : start] in ("(", "["):
            start -= 1
        if brackets[-1] in "([" and (closing := _CLOSING.match(text, end)):
            end = closing.end()
    return start, end
