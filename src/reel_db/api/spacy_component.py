"""The spaCy component `reel_db`, which links `doc.ents`, or finds the mentions itself where nothing else has."""

import inspect
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import reel_db
from reel_db.data import Document, Mention
from reel_db.documents.annotated import UNTYPED
from reel_db.documents.reel_json import evidence_json, links_json
from reel_db.errors import require
from reel_db.options import DECLARED, LinkOptions

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span

    from reel_db.api import ReelDB

spacy = require("spacy", "spacy")

SPAN_GROUP = "reel_db"  # holds every mention found, since `doc.ents` cannot hold those that overlap
# Every linking option is a setting too, but for these: spaCy spreads the work itself, and stores nothing unless asked.
_SPREADING = ("jobs", "cluster")
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(option.name for option in DECLARED if option.name not in _SPREADING),
    **{"ontology_file": None, "labels": None, "find": None, "write": False},
}


class EntityLinker:
    """Sets each entity's `kb_id_`, `_.links`, `_.status` and so on. It keeps only its settings, so it can be saved."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._options = {name: value for name, value in settings.items() if value is not None}
        self._ontology_file, self._labels = self._options.pop("ontology_file", ()), self._options.pop("labels", ())
        self._find: bool | None = self._options.pop("find", None)
        # `relations` names files, as for `connect`, or is true or false, as for `annotate`.
        self._relations = () if isinstance(settings["relations"], bool) else self._options.pop("relations", ())
        LinkOptions(**self._options)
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
            finds = [not doc.has_annotation("ENT_IOB") if self._find is None else self._find for doc in batch]
            if unmarked := [doc for doc, find in zip(batch, finds, strict=True) if find]:
                self._annotate(unmarked)
            if marked := [doc for doc, find in zip(batch, finds, strict=True) if not find]:
                self._link(marked)
            yield from batch

    def _wanted(self, label: str | None) -> bool:
        return not self._labels or (label or UNTYPED).upper() in map(str.upper, self._labels)

    def _link(self, docs: list["Doc"]) -> None:
        entities = [[ent for ent in doc.ents if self._wanted(ent.label_)] for doc in docs]
        documents = [Document([*map(_mention, ents)], text=doc.text) for doc, ents in zip(docs, entities, strict=True)]
        for ents, document in zip(entities, self._db().link_all(documents, **self._options), strict=True):
            for ent, mention in zip(ents, document.mentions, strict=True):
                _describe(ent, mention)
                for token in ent:
                    token.ent_kb_id_ = _ids(mention)

    def _annotate(self, docs: list["Doc"]) -> None:
        documents = self._db().annotate_all([Document(text=doc.text) for doc in docs], **self._options)
        for doc, document in zip(docs, documents, strict=True):
            spans = []
            for mention in document.mentions:
                label, start, end = (mention.type or UNTYPED).upper(), mention.start or 0, mention.end or 0
                span = doc.char_span(start, end, label, _ids(mention), alignment_mode="expand")
                if span is not None and self._wanted(label):
                    spans.append(span)
                    _describe(span, mention)
            doc.spans[SPAN_GROUP] = spans
            taken = {token.i for ent in doc.ents for token in ent}  # another component's entities stay
            free = [span for span in spans if taken.isdisjoint(range(span.start, span.end))]
            doc.ents = (*doc.ents, *spacy.util.filter_spans(free))
            doc._.evidence = [evidence_json(found) for found in document.evidence or ()]

    def _db(self) -> "ReelDB":
        if os.getpid() not in self._connections:
            db = reel_db.connect(ontology_file=self._ontology_file, relations=self._relations)
            self._connections[os.getpid()] = db
        return self._connections[os.getpid()]


def _add_extensions() -> None:
    """Not done on import: spaCy imports this module into every program, where the names may be another package's."""
    for extension in ("links", "candidates", "about"):
        spacy.tokens.Span.set_extension(extension, default=[], force=True)
    spacy.tokens.Span.set_extension("status", default=None, force=True)
    spacy.tokens.Doc.set_extension("evidence", default=[], force=True)


def _mention(ent: "Span") -> Mention:
    return Mention(ent.text, start=ent.start_char, end=ent.end_char, type=ent.label_)


def _ids(mention: Mention) -> str:
    return "|".join(link.id for link in mention.links)


def _describe(span: "Span", mention: Mention) -> None:
    # Plain dicts, which a DocBin can hold.
    span._.links, span._.about = links_json(mention.links), links_json(mention.about)
    span._.candidates, span._.status = links_json(mention.candidates or ()), mention.status


def make_linker(nlp: "Language", name: str, **settings: object) -> EntityLinker:
    return EntityLinker(_SETTINGS | settings)


# spaCy checks a configuration against the factory's signature.
make_linker.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Any) for name in ("nlp", "name")]
    + [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=Any)
        for name, default in _SETTINGS.items()
    ]
)
spacy.Language.factory("reel_db", func=make_linker, assigns=["doc.ents", "doc.spans", "token.ent_kb_id"])
