"""The spaCy component `reel_db`, which links `doc.ents`."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import reel_db
from reel_db.data import Document, Mention
from reel_db.errors import require

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span

    from reel_db.api import ReelDB

spacy = require("spacy", "spacy")


class EntityLinker:
    """Sets each entity's `kb_id_`, `_.links` and `_.candidates`. It keeps only its settings, so it can be saved."""

    def __init__(
        self, ontology_file: str | list[str], relations: str | list[str], labels: list[str], options: dict[str, Any]
    ) -> None:
        self._ontology_file, self._relations, self._labels = ontology_file, relations, labels
        self._options = {name: value for name, value in options.items() if value is not None}
        reel_db.LinkOptions(**self._options)
        _add_extensions()
        # By process id, since the workers that `nlp.pipe` forks cannot share a socket.
        self._connections: dict[int, ReelDB] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_connections": {}}

    def __call__(self, doc: "Doc") -> "Doc":
        [linked] = self.pipe([doc])
        return linked

    def pipe(self, docs: Iterable["Doc"], batch_size: int = 256) -> Iterator["Doc"]:
        _add_extensions()  # again, for a worker process that was not forked
        for batch in spacy.util.minibatch(docs, batch_size):
            entities = [[ent for ent in doc.ents if not self._labels or ent.label_ in self._labels] for doc in batch]
            documents = [
                Document([*map(_mention, ents)], text=doc.text) for doc, ents in zip(batch, entities, strict=True)
            ]
            for ents, document in zip(entities, self._db().link_all(documents, **self._options), strict=True):
                for ent, mention in zip(ents, document.mentions, strict=True):
                    _annotate(ent, mention)
            yield from batch

    def _db(self) -> "ReelDB":
        if os.getpid() not in self._connections:
            db = reel_db.connect(ontology_file=self._ontology_file, relations=self._relations)
            self._connections[os.getpid()] = db
        return self._connections[os.getpid()]


def _add_extensions() -> None:
    """Not done on import: spaCy imports this module into every program, where the names may be another package's."""
    for extension in ("links", "candidates"):
        spacy.tokens.Span.set_extension(extension, default=[], force=True)


def _mention(ent: "Span") -> Mention:
    return Mention(ent.text, start=ent.start_char, end=ent.end_char, type=ent.label_)


def _annotate(ent: "Span", mention: Mention) -> None:
    # Plain dicts, which a DocBin can hold.
    ent._.links, ent._.candidates = (
        [link._asdict() for link in links or ()] for links in (mention.links, mention.candidates)
    )
    for token in ent:
        token.ent_kb_id_ = "|".join(link.id for link in mention.links)


def make_linker(
    nlp: "Language",
    name: str,
    ontology_file: str | list[str] | None = None,
    relations: str | list[str] | None = None,
    labels: list[str] | None = None,
    ontology: str | list[str] | None = None,
    method: str | None = None,
    model: str | list[str] | None = None,
    branch: str | list[str] | None = None,
    min_score: float | None = None,
    candidates: int = 0,
    write: bool = False,
) -> EntityLinker:
    options = {"ontology": ontology, "method": method, "model": model, "branch": branch}
    limits = {"min_score": min_score, "candidates": candidates, "write": write}
    return EntityLinker(ontology_file or [], relations or [], labels or [], options | limits)


spacy.Language.factory("reel_db", func=make_linker, requires=["doc.ents"], assigns=["token.ent_kb_id"])
