"""One extraction or training run, from documents to its result."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reel_db.data import Document
from reel_db.errors import InputError
from reel_db.identity import content_digest, digest
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.learning.model_file import read_model
from reel_db.options import LinkOptions, several
from reel_db.relations import classifier, cooccurrence
from reel_db.relations.found import Extraction
from reel_db.relations.passages import Passage, passages

log = logging.getLogger(__name__)


def extract(
    documents: Iterable[Document],
    indexes: Sequence[Index],
    options: LinkOptions,
    link: Callable[..., Iterable[Document]] | None,
) -> Extraction:
    """`link` is `link_all` or `annotate_all`; with none, the gold ids are the concepts.

    Among the options' models may be one from `train` below, which then takes the place of co-occurrence.
    """
    models = {path: read_model(Path(path)) for path in several(options.model)}
    own = [path for path, model in models.items() if model.method == classifier.METHOD]
    if len(own) > 1:
        raise InputError(f"{own[0]} and {own[1]} are both relation models: give one of them.")
    extractor = classifier.Classifier(models[own[0]]).extract if own else cooccurrence.extract
    if link:
        linking = replace(options, model=[path for path in models if path not in own], write=False)
        documents = link(documents, **vars(linking))
    tally = _Tally()
    found = extractor(tally.counting(passages(documents, indexes, gold=link is None)))
    return Extraction(tally.source(several(options.ontology)), tally.documents, found)


def train(documents: Iterable[Document], indexes: Sequence[Index]) -> Model:
    """A relation model, from the documents' gold ids and annotated relations."""
    return classifier.fit(list(passages(documents, indexes, gold=True)), [index.info.name for index in indexes])


class _Tally:
    """What is kept of the documents as they stream by."""

    def __init__(self) -> None:
        self.documents = 0
        self._origins: set[str] = set()

    def counting(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        without_text = usable = 0
        for passage in passages:
            self.documents += 1
            self._origins.add(passage.document.origin or content_digest(passage.document))
            without_text += not passage.document.text
            usable += len(passage.occurrences) > 1
            yield passage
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
