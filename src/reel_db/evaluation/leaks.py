"""Signs that the linker has been shown the answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from reel_db.data import Document, Relation, RelationSet
from reel_db.identity import content_digest, document_id
from reel_db.learning.model import Model
from reel_db.relations.passages import EVIDENCE_GAP

# BC5CDR's train set holds under a fifth of its dev set's pairs. A source with over half of them is no coincidence.
SHARED_PAIRS = 0.5
_ADVICE = "so these figures are too high: evaluate on other documents."


def model_leaks(documents: Sequence[Document], models: Iterable[Model]) -> Iterator[str]:
    digests = [content_digest(document) for document in documents]
    for model in models:
        trained_on = set(model.documents)
        if seen := sum(digest in trained_on for digest in digests):
            yield (
                f"The model for {model.ontology} and its IC counts came from {seen:,} of the "
                f"{len(documents):,} evaluated documents, {_ADVICE}"
            )


def relation_leaks(documents: Sequence[Document], sets: Iterable[RelationSet]) -> Iterator[str]:
    texts = defaultdict(list)
    for document in documents:
        texts[document_id(document)].append(" ".join(document.text.split()))
    origins = {Path(document.origin) for document in documents if document.origin}
    annotated = _pairs(relation for document in documents for relation in document.relations)
    for pairs in sets:
        source = Path(pairs.source)
        seen = {r.document for r in pairs.relations if any(_quotes(r, text) for text in texts.get(r.document, ()))}
        if seen:
            yield f"Relations in {source} came from {len(seen):,} of the evaluated documents, {_ADVICE}"
        elif source.is_absolute() and any(origin.is_relative_to(source.resolve()) for origin in origins):
            yield f"The relations in {source} came from the evaluated files, {_ADVICE}"
        elif (shared := len(annotated & _pairs(pairs.relations))) > SHARED_PAIRS * len(annotated):
            yield f"The relations in {source} hold {shared:,} of the corpus's own {len(annotated):,} pairs, {_ADVICE}"


def _quotes(relation: Relation, text: str) -> bool:
    """Two corpora may both have a "doc_1", so the evidence, where there is any, must be in this one's."""
    return not text or " ".join(relation.sentence.partition(EVIDENCE_GAP)[0].split()) in text


def _pairs(relations: Iterable[Relation]) -> set[frozenset[str]]:
    return {frozenset((relation.source, relation.target)) for relation in relations}
