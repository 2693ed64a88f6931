"""One run of `relations extract` or `relations train`, from documents to its result."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from reel_db.data import Document, Link, Mention
from reel_db.documents.annotated import anchored
from reel_db.documents.mentions import misplaced
from reel_db.errors import InputError
from reel_db.identity import content_digest, digest
from reel_db.index import routing
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.relations import classifier, cooccurrence
from reel_db.relations.extractor import Extractor
from reel_db.relations.found import Extraction, Found
from reel_db.relations.kinds import missing_kinds
from reel_db.relations.passages import Passage, passages
from reel_db.text import status
from reel_db.text.tokens import Text

log = logging.getLogger(__name__)

BATCH = 200  # documents that are tokenised together: enough to amortise that, and few enough for full texts


def extract(
    documents: Iterable[Document], indexes: Sequence[Index], model: Model | None = None, scope: Sequence[str] = ()
) -> Extraction:
    """The relations of linked documents. `scope` is the ontologies that the user named, for the result's name."""
    seen, found = _Seen(), list[Found]()
    batches = _batches(seen.counting(documents))
    if model is None and (missing := missing_kinds(indexes)):
        log.info("No %s ontology is in use, so concepts that share sentences are given as CO_OCCURS.", missing[0])
        found = cooccurrence.extract(_passages(batches, indexes))
    else:
        extractor = Extractor(indexes, model)
        for batch in batches:
            for document, stated in zip(batch, extractor.find(batch), strict=True):
                found += (Found.of(document, evidence) for evidence in stated)
        if extractor.classifier:
            extractor.classifier.check_served()
    return Extraction(seen.source(scope), seen.documents, found)


def train(documents: Iterable[Document], indexes: Sequence[Index]) -> Model:
    """A relation model, from the documents' gold ids and annotated relations."""
    read = _passages(_batches(with_gold_links(documents, indexes)), indexes)
    return classifier.fit(list(read), [index.info.name for index in indexes])


def with_gold_links(documents: Iterable[Document], indexes: Sequence[Index]) -> Iterator[Document]:
    """Copies whose links are their gold ids. An id that no ontology has gets a link with no name and no ontology."""
    for batch in _batches(documents):
        wanted = {(m.type, gold) for document in batch for m in document.mentions for gold in m.gold or ()}
        links = {key: Link(key[1], "", "", 1.0) for key in wanted}
        for mention_type in {key[0] for key in wanted}:
            for index in reversed(routing.serving(indexes, mention_type)):  # so that the first to have an id keeps it
                for gold, numbers in index.resolve(key[1] for key in wanted if key[0] == mention_type).items():
                    links[mention_type, gold] = Link(gold, index.labels[numbers[0]], index.info.name, 1.0)
        for document in batch:
            document.mentions = [replace(m, links=[links[m.type, g] for g in m.gold or ()]) for m in document.mentions]
        status.mark(batch)
        yield from batch


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Of copies that have only the mentions that stand in their text."""
    remaining = iter(documents)
    while batch := list(islice(remaining, BATCH)):
        yield [replace(document, mentions=_placed(document)) for document in batch]


def _passages(batches: Iterable[list[Document]], indexes: Sequence[Index]) -> Iterator[Passage]:
    by_name = {index.info.name: index for index in indexes}
    for batch in batches:
        yield from passages(batch, Text([document.text for document in batch]), by_name)


def _placed(document: Document) -> list[Mention]:
    """A mention whose offsets are missing or wrong is looked for in the text."""
    if not document.text:
        return []
    wrong = set(map(id, misplaced(document)))
    mentions = [replace(m, start=None, end=None, spans=()) if id(m) in wrong else m for m in document.mentions]
    found = anchored(replace(document, mentions=mentions)).mentions
    return [mention for mention in found if mention.text and (mention.end or 0) <= len(document.text)]


class _Seen:
    """What is kept of the documents as they stream by."""

    def __init__(self) -> None:
        self.documents = 0
        self._origins: set[str] = set()

    def counting(self, documents: Iterable[Document]) -> Iterator[Document]:
        without_text = usable = 0
        for document in documents:
            self.documents += 1
            self._origins.add(document.origin or content_digest(document))
            without_text += not document.text
            usable += bool(document.text) and sum(len(m.links) + len(m.about) for m in document.mentions) > 1
            yield document
        if not usable:  # storing nothing would delete what this corpus gave before
            raise InputError(
                "No document has a text in which two mentions have concepts: give documents with text and mentions "
                "that the ontologies in use cover, or find mentions in raw text with --annotate."
            )
        if without_text:
            log.warning("%d of %d documents have no text, and so no sentences.", without_text, self.documents)

    def source(self, ontologies: Sequence[str]) -> str:
        """The same files and ontologies give the same name, so a second run replaces the first, and no other."""
        files = sorted(origin for origin in self._origins if Path(origin).is_absolute())
        name = files[0] if files else f"{self.documents} documents"
        if len(self._origins) > 1 or not files:
            name += f"{' and more' if files else ''} ({digest(sorted(self._origins))[:12]})"
        return f"extracted from {name}" + (f" for {', '.join(sorted(ontologies))}" if ontologies else "")
