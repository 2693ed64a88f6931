"""From raw text to linked mentions, for all the ontologies in use."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from reel_db.arrays import Bools, Floats, Ints
from reel_db.data import Document, Mention, Span
from reel_db.finder import weights
from reel_db.finder.finder import MIN_BELIEF, Claims, Finder
from reel_db.finder.linked import LinkedClaims, wanted_anywhere
from reel_db.finder.word_features import TaggerInput
from reel_db.finder.wording import Wording
from reel_db.index.concepts import Index, Indexes
from reel_db.learning.model import Model
from reel_db.text.tokens import Spans, Text

# Links the documents' mentions, down to that score or else to the method's own threshold.
LinkFunction = Callable[[Sequence[Document], float | None], None]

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
        judged = self._calibrated and not literal
        inputs = [each.read(wording, literal) for each in self._finders]
        claims = [
            each.literal(given) if literal else each.tagged(given)
            for each, given in zip(self._finders, inputs, strict=True)
        ]
        linked = _linked(documents, inputs, claims, link, MIN_BELIEF if judged else None)
        spans, beliefs, families, mentions = [], [np.empty(0)], [np.empty(0, int)], []
        for n, (each, found) in enumerate(zip(self._finders, linked, strict=True)):
            found = found.take(_beliefs(found, judged) > MIN_BELIEF)
            if not literal and each.untaught:
                found = found.take(wanted_anywhere(found))
            elif not literal and not each.tagger.nests:
                likeliest = found.claims.spans.disjoint(np.argsort(-_beliefs(found, judged), kind="stable"))
                found = found.take(np.bincount(likeliest, minlength=len(found.scores)) > 0)
            spans.append(found.claims.spans)
            beliefs.append(_beliefs(found, judged))
            families.append(np.full(len(found.scores), n if not literal and each.tagger.nests else -1))
            mentions += found.mentions
        joint = Spans.join(spans)
        rows = _longest(text, joint, np.concatenate(beliefs), np.concatenate(families))
        for document in documents:
            document.mentions = []
        for n, row in zip(text.document[joint.first[rows]].tolist(), rows.tolist(), strict=True):
            documents[n].mentions.append(mentions[row])


def _linked(
    documents: Sequence[Document],
    inputs: Sequence[TaggerInput],
    claims: Sequence[Claims],
    link: LinkFunction,
    floor: float | None,
) -> list[LinkedClaims]:
    """Link each ontology's claims, all at once, so that each has the others for its context."""
    for document in documents:
        document.mentions = []
    found: list[list[Mention]] = [[] for _ in claims]
    for given, (spans, _), mentions in zip(inputs, claims, found, strict=True):
        types = given.names.index.info.types
        mention_type = types[0] if len(types) == 1 else None
        for n, first, last in zip(*(column.tolist() for column in given.text.ranges(spans)), strict=True):
            start, end = _with_signs(content := documents[n].text, first, last)
            mentions.append(mention := Mention(content[start:end], None, start, end, (), mention_type))
            documents[n].mentions.append(mention)
    link(documents, floor)
    return list(map(LinkedClaims.of, inputs, claims, found))


def _beliefs(linked: LinkedClaims, judged: bool) -> Floats:
    """The probability that each mention's span and link are both right."""
    # A score that is no probability still decides between two ontologies that claim one span.
    beliefs: Floats = linked.claims.probabilities * (linked.scores if judged else 1 + linked.scores * _TIE_BREAK)
    return beliefs.round(6)


def _longest(text: Text, spans: Spans, beliefs: Floats, family: Ints) -> Ints:
    """The rows that stay, in the text's order. Of two that overlap, the longer stays, or else the surer.

    A span also stays within one of its own family. Those of family -1 never nest.
    """
    order = np.lexsort((-beliefs, text.starts[spans.first] - text.ends[spans.last]))
    rows = spans.disjoint(order)
    while len(order := order[(family[order] >= 0) & ~np.isin(spans.codes[order], spans.codes[rows])]):
        # Each word's innermost span so far, counted from 1. Longer spans come first in `rows`.
        holder = spans.take(rows).highest(np.arange(1, len(rows) + 1), len(text))
        outer = holder[spans.first[order]]
        order = order[(outer > 0) & (outer == holder[spans.last[order]]) & (family[rows[outer - 1]] == family[order])]
        rows = np.concatenate([rows, spans.disjoint(order)])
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
