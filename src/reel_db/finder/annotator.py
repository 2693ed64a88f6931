"""From raw text to linked mentions, for all the ontologies in use."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import compress

import numpy as np

from reel_db.arrays import Bools, Floats, Ints
from reel_db.data import Document, Mention, Span
from reel_db.finder import weights
from reel_db.finder.finder import ACCEPTED, Claims, Finder
from reel_db.finder.judge import judge_features
from reel_db.finder.wording import Wording
from reel_db.index.concepts import Index, Indexes
from reel_db.learning.model import Model
from reel_db.learning.network import sigmoid
from reel_db.text.tokens import Spans, Text

# Links the documents' mentions, down to that score or else to the method's own threshold.
LinkFunction = Callable[[Sequence[Document], float | None], None]

# F1 is highest when every mention with a probability over half of F1 is taken.
MIN_BELIEF = 0.4
# A link that is more likely wrong than this allows is never given, however sure the span.
MIN_SCORE = 0.3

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
        self.finders = [Finder(index, allowed.get(index), model_of.get(index)) for index in indexes.each]
        self._calibrated = calibrated

    def annotate(self, documents: Sequence[Document], text: Text, link: LinkFunction, finder: str = "trained") -> None:
        """Replace each document's mentions with the linked ones in its text, in order. `text` is the documents'."""
        wording, literal = Wording(text, weights.habits()), finder == "dictionary"
        claims = [each.literal(wording) if literal else each.tagged(wording) for each in self.finders]
        judged = self._calibrated and not literal
        linked = self.linked(documents, text, claims, link, MIN_SCORE if judged else None)
        spans, beliefs, mentions = [], [], []
        for each, (kept, found) in zip(self.finders, linked, strict=True):
            belief = _beliefs(each, wording, kept, found) if judged and found else sigmoid(kept.logits)
            rows = np.flatnonzero(belief > MIN_BELIEF)
            if not literal and not each.tagger.nests:
                rows = kept.spans.disjoint(rows[np.argsort(-belief[rows], kind="stable")])
            spans.append(kept.spans.take(rows))
            beliefs.append(belief[rows] if not literal else np.array([found[r].links[0].score for r in rows.tolist()]))
            mentions += [found[row] for row in rows.tolist()]
        source = np.repeat(np.arange(len(spans)), [len(part.first) for part in spans])
        nests = np.array([not literal and each.tagger.nests for each in self.finders], bool)
        joint = Spans.join(spans)
        rows = _longest(text, joint, np.concatenate([[], *beliefs]), np.where(nests[source], source, -1))
        for document in documents:
            document.mentions = []
        for n, row in zip(text.document[joint.first[rows]].tolist(), rows.tolist(), strict=True):
            documents[n].mentions.append(mentions[row])

    def linked(
        self,
        documents: Sequence[Document],
        text: Text,
        claims: Sequence[Claims],
        link: LinkFunction,
        floor: float | None,
    ) -> list[tuple[Claims, list[Mention]]]:
        """For each ontology: the claims that got a link, and their mentions."""
        for document in documents:
            document.mentions = []
        found: list[list[Mention]] = []
        for finder, (spans, _, _) in zip(self.finders, claims, strict=True):
            types = finder.index.info.types
            mention_type = types[0] if len(types) == 1 else None
            found.append([])
            for n, first, last in zip(*(column.tolist() for column in text.ranges(spans)), strict=True):
                start, end = _with_signs(content := documents[n].text, first, last)
                found[-1].append(Mention(content[start:end], None, start, end, (), mention_type))
                documents[n].mentions.append(found[-1][-1])
        link(documents, floor)
        linked = []
        for finder, claimed, mentions in zip(self.finders, claims, found, strict=True):
            # A mention with no type is linked in every ontology, but only one of them proposed it.
            name = finder.index.info.name
            kept = [bool(m.links) and (m.type is not None or m.links[0].ontology == name) for m in mentions]
            linked.append((claimed.take(np.array(kept, bool)), list(compress(mentions, kept))))
        return linked


def _beliefs(finder: Finder, wording: Wording, claims: Claims, mentions: Sequence[Mention]) -> Floats:
    """The probability of each mention's span and link both being right. No judge overrules a curator."""
    logits = weights.judge(finder.kind).logits(judge_features(wording, claims, mentions))[:, 0]
    return sigmoid(np.where(claims.logits >= ACCEPTED, ACCEPTED, logits)).round(6)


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
