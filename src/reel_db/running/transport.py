"""A batch and its links as bytes, for other processes and for the journal."""

import msgspec

from reel_db.data import Document, Mention


def pack_documents(batch: list[Document]) -> bytes:
    """Only what linking and Neo4j read: the rest stays with the caller's documents."""
    return msgspec.json.encode([Document(d.mentions, d.id, d.text, origin=d.origin) for d in batch])


def unpack_documents(packed: bytes) -> list[Document]:
    return msgspec.json.decode(packed, type=list[Document])


def pack_links(batch: list[Document]) -> bytes:
    return msgspec.json.encode([document.mentions for document in batch])


def apply_links(packed: bytes, batch: list[Document], annotated: bool) -> None:
    for document, mentions in zip(batch, msgspec.json.decode(packed, type=list[list[Mention]]), strict=True):
        if annotated:
            document.mentions = mentions
            continue
        for mention, linked in zip(document.mentions, mentions, strict=True):
            mention.links, mention.candidates, mention.curated = linked.links, linked.candidates, linked.curated
