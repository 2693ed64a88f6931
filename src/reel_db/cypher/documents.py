"""Reading stored documents."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from reel_db.cypher.connection import Connection, Run, batches
from reel_db.data import ConceptKey, Document, Link, Mention
from reel_db.errors import NotFoundError

PAGE = 250  # documents in a round trip: a few megabytes of abstracts

_MENTIONS = """COLLECT {
  MATCH (d)-[:HAS_MENTION]->(m) WHERE m.reel_position IS NOT NULL
  RETURN [m.reel_position, elementId(m), m.name, m.start, m.end, m.spans, m.type, m.id, m.reel_files, m.curated, [
    (m)-[l:LINKED_TO]->(c) WHERE l.reel_rank IS NOT NULL
    | [l.reel_rank, c.ontology, c.id, c.name, l.score, l.method, elementId(l)]
  ]]
}"""

# The least score in each document is indexed, which finds the least certain links without an index on every link.
REFRESH_LOWEST_SCORE = """
SET d.reel_lowest_score = COLLECT {
  MATCH (d)-[:HAS_MENTION]->()-[l:LINKED_TO]->() WHERE l.reel_rank IS NOT NULL AND l.curated IS NULL
  RETURN min(l.score)
}[0]"""

DOCUMENTS = f"""
UNWIND $ids AS id
MATCH (d:Document {{reel_key: id}})
RETURN collect([d.id, d.text, d.reel_content, d.files, {_MENTIONS}])"""

# Whatever changes a document's mentions takes its lock first, with the ids sorted so that no two writers deadlock.
LOCK_DOCUMENTS = "UNWIND $ids AS id MATCH (d:Document {reel_key: id}) SET d.reel_written = null"

ID_PAGE = """
MATCH (d:Document) WHERE d.reel_key > $after
WITH d ORDER BY d.reel_key
WHERE NOT $curated_only OR d.reel_curated
WITH d LIMIT $limit
RETURN collect(d.id)"""

SUMMARIES = """
MATCH (d:Document) WHERE d.reel_key > $after
WITH d ORDER BY d.reel_key SKIP $offset LIMIT $limit
WITH d, [(d)-[:HAS_MENTION]->(m) WHERE m.reel_position IS NOT NULL | m] AS mentions
RETURN d.id, left(coalesce(d.text, ''), 200), size(mentions),
  size([m IN mentions WHERE (m)-[:LINKED_TO]->()]), size([m IN mentions WHERE m.curated])"""

EXAMPLE = """
MATCH (d:Document) WHERE d.reel_key IS NOT NULL
CALL (d) {
  MATCH (d)-[:HAS_MENTION]->()-[l:LINKED_TO]->(c) WHERE l.reel_rank IS NOT NULL
  RETURN c ORDER BY l.score DESC, c.reel_key LIMIT 1
}
RETURN d.id, c.ontology, c.id LIMIT 1"""

# What a mention is known by in its document: text, start, end, flattened spans and, with no offsets, its occurrence.
Place = tuple[str, int | None, int | None, tuple[int, ...] | None, int]


class DocumentSummary(NamedTuple):
    id: str
    opening: str  # the first 200 characters of its text
    mentions: int
    linked: int
    curated: int


class StoredLink(NamedTuple):
    rank: int  # its place among the links of a composite mention
    ontology: str
    id: str
    name: str
    score: float
    method: str
    element: str


class StoredMention(NamedTuple):
    position: int
    element: str
    mention: Mention
    files: list[int]  # which of the document's files list it
    links: list[StoredLink]


class StoredDocument(NamedTuple):
    id: str
    text: str
    content: str  # identity.content_digest
    files: list[str]  # where it was read from; an empty name stands for Python, HTTP and stdin
    mentions: dict[Place, StoredMention]

    def to_document(self) -> Document:
        mentions = [stored.mention for stored in self.mentions.values()]
        mentions.sort(key=lambda m: (m.start is None, m.start or 0, m.end or 0))
        return Document(mentions, self.id, self.text)


def places(mentions: Iterable[Mention]) -> Iterator[Place]:
    seen: Counter[str] = Counter()
    for mention in mentions:
        spans = tuple(offset for span in mention.spans for offset in span) if mention.spans else None
        if mention.start is None and spans is None:
            yield mention.text, None, None, None, seen[mention.text]
            seen[mention.text] += 1
        else:
            yield mention.text, mention.start, mention.end, spans, 0


def read_stored(run: Run, ids: Iterable[str]) -> dict[str, StoredDocument]:
    found = {}
    for document_id, text, content, files, rows in run(DOCUMENTS, ids=list(ids))[0][0]:
        mentions = [_stored_mention(row) for row in sorted(rows, key=lambda row: row[0])]
        by_place = dict(zip(places(stored.mention for stored in mentions), mentions, strict=True))
        found[document_id] = StoredDocument(document_id, text or "", content, files, by_place)
    return found


def _stored_mention(row: list[Any]) -> StoredMention:
    position, element, text, start, end, flat, kind, caller_id, files, curated, link_rows = row
    spans = tuple(zip(flat[::2], flat[1::2], strict=True)) if flat else ()
    links = sorted(map(StoredLink._make, link_rows), key=lambda link: (link.rank, -link.score, link.ontology))
    shown = [Link(link.id, link.name, link.ontology, link.score) for link in links]
    mention = Mention(text, caller_id, start, end, spans, kind, links=shown, curated=bool(curated))
    return StoredMention(position, element, mention, files or [0], links)


def not_stored(document_id: str) -> NotFoundError:
    return NotFoundError(f"No document {document_id!r} is stored: check the id, or link the document first.")


def stored_documents(
    connection: Connection, ids: list[str] | None = None, curated_only: bool = False
) -> Iterator[Document]:
    for page in _id_pages(connection, curated_only) if ids is None else batches(ids, PAGE):
        stored = read_stored(connection.run, page)
        if ids is not None and (missing := [document_id for document_id in page if document_id not in stored]):
            raise not_stored(missing[0])
        for document in (stored[document_id].to_document() for document_id in page if document_id in stored):
            if not curated_only or any(mention.curated for mention in document.mentions):
                yield document


def _id_pages(connection: Connection, curated_only: bool) -> Iterator[list[str]]:
    after = ""
    while ids := connection.run(ID_PAGE, after=after, curated_only=curated_only, limit=PAGE)[0][0]:
        yield ids
        after = ids[-1]


def document_summaries(
    connection: Connection, after: str = "", limit: int = 50, offset: int = 0
) -> list[DocumentSummary]:
    return [DocumentSummary(*row) for row in connection.run(SUMMARIES, after=after, offset=offset, limit=limit)]


def examples(connection: Connection) -> tuple[str, ConceptKey] | None:
    rows = connection.run(EXAMPLE)
    return (rows[0][0], ConceptKey(*rows[0][1:])) if rows else None
