"""Documents and mentions as properties in the graph, and reading them back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from reel_db.cypher.connection import Connection, Run, batches
from reel_db.cypher.records import DocumentSummary
from reel_db.data import PAPER_FIELDS, ConceptKey, Document, Link, Mention, Section, Span
from reel_db.errors import NotFoundError
from reel_db.identity import paper_id

PAGE = 250  # documents in a round trip: a few megabytes of abstracts
DOUBTFUL = 0.8  # a link that scores less is queued for review. Documents store how many they have, so this is format

LINKED_TO, ABOUT, DISPLACED = "LINKED_TO", "ABOUT", "DISPLACED"
TO_CONCEPT = f"{LINKED_TO}|{ABOUT}|{DISPLACED}"

# The mention `m`, as `stored_mention` reads it.
MENTION = f"""[elementId(m), properties(m), [
  (m)-[l:{TO_CONCEPT}]->(c) WHERE l.reel_rank IS NOT NULL
  | [l.reel_rank, c.ontology, c.id, c.name, l.score, l.match, l.method, type(l), elementId(l)]
]]"""

# Each mention `m` of `d` that awaits a decision, with the lowest `score` of its links (null if it has none), and
# the `alike` that it shares with the other mentions of its row in the queue.
UNDECIDED = """
MATCH (d)-[:HAS_MENTION]->(m) WHERE m.reel_position IS NOT NULL AND m.curated IS NULL AND m.corrected IS NULL
WITH d, m, [(m)-[l:LINKED_TO]->(c) WHERE l.reel_rank IS NOT NULL | [l.score, c.id]] AS links
WHERE links <> [] OR m.status IS NULL OR NOT (m)-[:ABOUT]->()
WITH d, m, [toLower(m.name)] + [link IN links | link[1]] AS alike,
  reduce(low = null, link IN links | CASE WHEN low < link[0] THEN low ELSE link[0] END) AS score"""

# A document's own indexed figures find the queue's rows, which spares an index entry for every mention.
REFRESH_DOCUMENT = f"""
CALL (d) {{
  {UNDECIDED}
  RETURN min(score) AS lowest, count(DISTINCT CASE WHEN score < {DOUBTFUL} THEN alike END) AS doubtful,
    count(DISTINCT CASE WHEN score IS NULL THEN alike END) AS unlinked
}}
SET d.reel_lowest_score = lowest, d.reel_doubtful = nullIf(doubtful, 0), d.reel_unlinked = nullIf(unlinked, 0),
  d.reel_curated = CASE WHEN EXISTS {{ (d)-[:HAS_MENTION]->(m) WHERE m.curated }} THEN true END"""

REFRESH = f"UNWIND $ids AS id MATCH (d:Document {{reel_key: id}}) {REFRESH_DOCUMENT}"

# Takes back the decision on `m`, and restores the automatic links that it displaced.
WITHDRAW = """
REMOVE m.curated, m.removed
FOREACH (decided IN [(m)-[l:LINKED_TO]->() WHERE l.reel_rank IS NOT NULL AND l.curated | l] | DELETE decided)
WITH m
MATCH (m)-[displaced:DISPLACED]->(c) WHERE displaced.reel_rank IS NOT NULL
CREATE (m)-[restored:LINKED_TO]->(c) SET restored = properties(displaced)
DELETE displaced"""

# A mention that the user's own relationships point to is only cut loose.
DELETE_MENTIONS = f"""
UNWIND $rows AS element
MATCH (m) WHERE elementId(m) = element
FOREACH (ours IN [(m)-[l:{TO_CONCEPT}]->() WHERE l.reel_rank IS NOT NULL | l] | DELETE ours)
FOREACH (ours IN [(d)-[h:HAS_MENTION|HAD_MENTION]->(m) WHERE d.reel_key IS NOT NULL | h] | DELETE ours)
WITH m WHERE NOT (m)--()
DELETE m"""

DOCUMENTS = f"""
UNWIND $ids AS id
MATCH (d:Document {{reel_key: id}}) WHERE NOT $curated_only OR d.reel_curated
RETURN collect([properties(d), COLLECT {{
  MATCH (d)-[:HAS_MENTION]->(m) WHERE m.reel_position IS NOT NULL RETURN {MENTION}
}}])"""

# Whatever changes a document's mentions takes its lock first, with the ids sorted so that no two writers deadlock.
LOCK_DOCUMENTS = "UNWIND $ids AS id MATCH (d:Document {reel_key: id}) SET d.reel_written = null"

RENAME_DOCUMENTS = """
UNWIND $rows AS row
MATCH (d:Document {reel_key: row[0]})
SET d.reel_key = row[1], d.id = row[1], d.name = row[1]"""

ID_PAGE = """
MATCH (d:Document) WHERE d.reel_key > $after
WITH d ORDER BY d.reel_key
WHERE NOT $curated_only OR d.reel_curated
WITH d LIMIT $limit
RETURN collect(d.id)"""

_SUMMARY = """
WITH d, [(d)-[:HAS_MENTION]->(m) WHERE m.reel_position IS NOT NULL AND m.removed IS NULL | m] AS mentions
RETURN d.id, left(coalesce(d.text, ''), 200), size(mentions), size([m IN mentions WHERE (m)-[:LINKED_TO]->()]),
  size([m IN mentions WHERE m.curated OR m.corrected]), d.title, d.year"""

SUMMARIES_BY_ID = f"""
CALL () {{
  MATCH (d:Document) WHERE d.reel_key IN $ids RETURN d
  UNION MATCH (d:Document) WHERE d.reel_doi IN $aliases RETURN d
  UNION MATCH (d:Document) WHERE d.reel_pmcid IN $aliases RETURN d
}}
WITH d ORDER BY d.reel_key {_SUMMARY}"""

# A scan that stops at the page's end. A full-text index would slow every write.
SUMMARIES_BY_WORDS = f"""
MATCH (d:Document) WHERE d.reel_key > $after
WITH d ORDER BY d.reel_key
WHERE $words = [] OR any(content IN [toLower(d.id + ' ' + coalesce(d.pmid, '') + ' ' + coalesce(d.title, '') + ' '
  + coalesce(d.text, ''))] WHERE all(word IN $words WHERE content CONTAINS word
    OR d.text IS NULL AND EXISTS {{ (d)-[:HAS_MENTION]->(m) WHERE toLower(m.name) CONTAINS word }}))
WITH d LIMIT $limit {_SUMMARY}"""

COUNT = "MATCH (d:Document) WHERE d.reel_key IS NOT NULL RETURN count(*)"

EXAMPLE = """
MATCH (d:Document) WHERE d.reel_key IS NOT NULL
CALL (d) {
  MATCH (d)-[:HAS_MENTION]->()-[l:LINKED_TO]->(c) WHERE l.reel_rank IS NOT NULL
  RETURN c ORDER BY l.score DESC, c.reel_key LIMIT 1
}
RETURN d.id, c.ontology, c.id LIMIT 1"""

Properties = dict[str, Any]


class StoredLink(NamedTuple):
    rank: int  # its place among the links of a composite mention
    ontology: str
    id: str
    name: str
    score: float
    match: str | None  # None for exact
    method: str
    type: str  # of the relationship
    element: str


class StoredMention(NamedTuple):
    element: str
    properties: Properties
    mention: Mention
    links: list[StoredLink]

    @property
    def decided(self) -> bool:
        return "curated" in self.properties

    @property
    def removed(self) -> bool:
        return "removed" in self.properties


class StoredDocument(NamedTuple):
    properties: Properties
    mentions: list[StoredMention]  # in the order in which they were listed

    def to_document(self) -> Document:
        mentions = in_text_order(stored.mention for stored in self.mentions if not stored.removed)
        stored = self.properties
        sections = zip(stored.get("section_names", ()), paired(stored.get("section_offsets")), strict=True)
        return Document(
            mentions,
            stored["id"],
            stored.get("text", ""),
            extra=_decoded(stored.get("extra")),
            sections=[Section(name, *span) for name, span in sections],
            full_text="full_text" in stored,
            **{name: stored[name] for name in PAPER_FIELDS if name in stored},
        )


def in_text_order(mentions: Iterable[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda m: (m.start is None, m.start or 0, m.end or 0))


def has_offsets(mention: Mention) -> bool:
    return mention.start is not None or bool(mention.spans)


def number_occurrences(mentions: Iterable[Mention]) -> None:
    seen: Counter[str] = Counter()
    for mention in mentions:
        if mention.start is None and not mention.spans:
            mention.occurrence = seen[mention.text]
            seen[mention.text] += 1


def flattened(spans: Iterable[Span]) -> list[int] | None:
    return [offset for span in spans for offset in span] or None


def paired(offsets: list[int] | None) -> tuple[Span, ...]:
    return tuple(zip(offsets[::2], offsets[1::2], strict=True)) if offsets else ()


def encoded(extra: dict[str, Any] | None) -> str | None:
    """The caller's own fields, as JSON: a property cannot nest, and their names must not collide with ours."""
    return msgspec.json.encode(extra, enc_hook=str).decode() if extra else None


def _decoded(extra: str | None) -> dict[str, Any] | None:
    return msgspec.json.decode(extra, type=dict[str, Any]) if extra else None


def document_fields(document: Document) -> Properties:
    """What a document has beside its id, text and mentions. Neo4j does not store what is None."""
    return {name: getattr(document, name) for name in PAPER_FIELDS} | {
        "full_text": document.full_text or None,
        "section_names": [section.name for section in document.sections] or None,
        "section_offsets": flattened(section[1:] for section in document.sections),
        "extra": encoded(document.extra),
    }


def rare_properties(mention: Mention) -> Properties:
    """What a mention has beside its text, offsets, type and id. Most mentions in running text have none of it."""
    return {
        "spans": flattened(mention.spans),
        "status": mention.status,
        "corrected": mention.corrected or None,
        "extra": encoded(mention.extra),
        "reel_row": mention.key or None,
    }


def stored_mention(row: list[Any]) -> StoredMention:
    element, properties, link_rows = row
    get = properties.get
    mention = Mention(properties["name"], get("id"), get("start"), get("end"), paired(get("spans")), get("type"))
    mention.status, mention.key, mention.extra = get("status"), get("reel_row", ""), _decoded(get("extra"))
    mention.attempted = True
    mention.corrected = "corrected" in properties and "curated" not in properties
    mention.curated = "corrected" in properties or "curated" in properties
    links = list(map(StoredLink._make, link_rows))
    if len(links) > 1:
        links.sort(key=lambda link: (link.rank, -link.score, link.ontology))
    for _, ontology, concept_id, name, score, match, _, edge_type, _ in links:
        if edge_type != DISPLACED:
            shown = mention.links if edge_type == LINKED_TO else mention.about
            shown.append(Link(concept_id, name, ontology, score, match or "exact"))
    return StoredMention(element, properties, mention, links)


def read_stored(run: Run, ids: Iterable[str], curated_only: bool = False) -> dict[str, StoredDocument]:
    found = {}
    for properties, rows in run(DOCUMENTS, ids=list(ids), curated_only=curated_only)[0][0]:
        rows.sort(key=lambda row: row[1]["reel_position"])
        mentions = list(map(stored_mention, rows))
        number_occurrences(stored.mention for stored in mentions)
        found[properties["reel_key"]] = StoredDocument(properties, mentions)
    return found


def not_stored(document_id: str) -> NotFoundError:
    return NotFoundError(f"No document {document_id!r} is stored: check the id, or link the document first.")


def stored_documents(
    connection: Connection, ids: list[str] | None = None, curated_only: bool = False
) -> Iterator[Document]:
    for page in _id_pages(connection, curated_only) if ids is None else batches(ids, PAGE):
        stored = read_stored(connection.run, page)
        if ids is not None and (missing := [document_id for document_id in page if document_id not in stored]):
            raise not_stored(missing[0])
        for document in (stored[document_id] for document_id in page if document_id in stored):
            if not curated_only or any(mention.decided for mention in document.mentions):
                yield document.to_document()


def _id_pages(connection: Connection, curated_only: bool) -> Iterator[list[str]]:
    after = ""
    while ids := connection.run(ID_PAGE, after=after, curated_only=curated_only, limit=PAGE)[0][0]:
        yield ids
        after = ids[-1]


def alias(identifier: str, full_text: bool) -> str:
    """A DOI or PMCID as it is indexed. A full text and its abstract are two documents."""
    return ("full text " if full_text else "") + identifier.lower()


def document_summaries(
    connection: Connection, after: str = "", limit: int = 50, query: str = ""
) -> list[DocumentSummary]:
    """The documents that `query` names or, if it names none, those that contain all its words."""
    wanted = paper_id(query) or query.strip()
    if wanted:
        aliases = [alias(wanted, full_text) for full_text in (False, True)]
        if named := connection.run(SUMMARIES_BY_ID, ids=[query.strip(), wanted], aliases=aliases):
            return [DocumentSummary(*row) for row in named if row[0] > after][:limit]
    rows = connection.run(SUMMARIES_BY_WORDS, after=after, limit=limit, words=wanted.lower().split())
    return [DocumentSummary(*row) for row in rows]


def document_count(connection: Connection) -> int:
    return int(connection.run(COUNT)[0][0])


def examples(connection: Connection) -> tuple[str, ConceptKey] | None:
    rows = connection.run(EXAMPLE)
    return (rows[0][0], ConceptKey(*rows[0][1:])) if rows else None
