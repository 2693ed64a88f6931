"""The relations that each document states, by the shipped weights or by a model from `relations train`."""

from collections.abc import Iterator, Sequence

from reel_db.data import Document, Evidence, Span
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.relations.classifier import Classifier
from reel_db.relations.kinds import CHEMICAL, DISEASE, concept_kinds
from reel_db.relations.passages import EVIDENCE_GAP, passages
from reel_db.relations.shipped.pairs import EntityPairs
from reel_db.relations.shipped.scoring import find_evidence, shipped_weights
from reel_db.text.tokens import Text

# How corpora name the types that the graph has. Any other type of a user's model is stored as ASSOCIATED.
_TYPE_NAMES = {
    "CAUSES": ("cid", "caus", "induc", "positivecorrelat", "adverse", "sideeffect", "ade", "adr"),
    "TREATS": ("treat", "negativecorrelat", "therap", "prevent", "indicat"),
}
# A longer stretch between two mentions is quoted without its middle, leaving this many characters beside each.
MAX_QUOTED, KEPT_BESIDE = 1_500, 200


class Extractor:
    def __init__(self, indexes: Sequence[Index], model: Model | None = None) -> None:
        self._indexes = {index.info.name: index for index in indexes}
        self.classifier = Classifier(model) if model else None

    def extract(self, documents: Sequence[Document], text: Text | None = None) -> None:
        """Set each document's `evidence`. `text` holds the documents' texts, where the caller has tokenised them."""
        for document, found in zip(documents, self.find(documents, text), strict=True):
            document.evidence = _best(map(self._as_stored, found)) if self.classifier else found

    def find(self, documents: Sequence[Document], text: Text | None = None) -> list[list[Evidence]]:
        """Each document's relations, once for each pair. A user's model gives its own types and directions."""
        text = Text([document.text for document in documents]) if text is None else text
        if self.classifier:
            return [list(self.classifier.find(passage)) for passage in passages(documents, text, self._indexes)]
        found: list[list[Evidence]] = [[] for _ in documents]
        for number, evidence in find_evidence(EntityPairs(documents, text, self._indexes), shipped_weights()):
            found[number].append(evidence)
        return [_best(iter(each)) if len(each) > 1 else each for each in found]

    def _as_stored(self, found: Evidence) -> Evidence:
        """With one of the graph's types, and from the chemical to the disease."""
        name = "".join(filter(str.isalpha, found.type.lower()))
        kind = next((kind for kind, names in _TYPE_NAMES.items() if name.startswith(names)), "ASSOCIATED")
        if [self._kind(end.ontology, end.id) for end in (found.source, found.target)] == [DISEASE, CHEMICAL]:
            source, target, _, score, sentence, source_span, target_span = found
            return Evidence(target, source, kind, score, sentence, target_span, source_span)
        return found._replace(type=kind)

    def _kind(self, ontology: str, identifier: str) -> int | None:
        index = self._indexes.get(ontology)
        return None if index is None else int(concept_kinds(index)[index.numbers([identifier])[0]])


def _best(found: Iterator[Evidence]) -> list[Evidence]:
    """Each pair's best evidence, in the text's order. A long text may state a pair in several of its passages."""
    ranked = sorted(found, key=lambda each: each.score)
    best = {(each.source.ontology, each.source.id, each.target.ontology, each.target.id): each for each in ranked}
    return sorted(best.values(), key=lambda each: (each.source_span, each.target_span, each.source.id, each.target.id))


def quoted(text: str, found: Evidence) -> tuple[str, list[Span]]:
    """The evidence's sentences, and the source's and the target's mention within them."""
    start, end = found.sentence
    spans = [(first - start, last - start) for first, last in (found.source_span, found.target_span)]
    sentence, cut_from, cut_to = text[start:end], min(spans)[1] + KEPT_BESIDE, max(spans)[0] - KEPT_BESIDE
    if cut_to - cut_from <= MAX_QUOTED:
        return sentence, spans
    shift = cut_to - cut_from - len(EVIDENCE_GAP)
    moved = [(first - shift, last - shift) if first >= cut_to else (first, last) for first, last in spans]
    return sentence[:cut_from] + EVIDENCE_GAP + sentence[cut_to:], moved
