"""A batch and its links as bytes, for other processes and for the journal."""

from dataclasses import replace

import msgspec

from reel_db.data import Document, Evidence, Mention

# What a run sets on a mention that it was given.
_RESULTS = ("links", "candidates", "curated", "corrected", "status", "about", "incomplete", "occurrence", "attempted")
_Linked = list[tuple[str | None, list[Mention], list[Evidence] | None]]


def pack_documents(batch: list[Document]) -> bytes:
    """Only what linking and Neo4j read: the rest stays with the caller's documents."""
    return msgspec.json.encode([replace(document, original=None) for document in batch])


def unpack_documents(packed: bytes) -> list[Document]:
    return msgspec.json.decode(packed, type=list[Document])


def pack_links(batch: list[Document]) -> bytes:
    return msgspec.json.encode([(document.id, document.mentions, document.evidence) for document in batch])


def apply_links(packed: bytes, batch: list[Document], annotated: bool) -> None:
    for document, (stored_id, mentions, evidence) in zip(batch, msgspec.json.decode(packed, type=_Linked), strict=True):
        document.id, document.evidence, document.annotated = stored_id, evidence, annotated
        if annotated:
            document.mentions = mentions
            continue
        for mention, linked in zip(document.mentions, mentions, strict=True):
            for name in _RESULTS:
                setattr(mention, name, getattr(linked, name))
