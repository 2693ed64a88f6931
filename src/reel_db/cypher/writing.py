"""Writing documents, their mentions and their links.

One statement creates the documents that are new, skips those whose last write was this very one, and names the rest.
Only those are locked, read and changed, by the rules in `rewriting`.
"""

import logging
from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

from reel_db.cypher import papers
from reel_db.cypher.connection import Connection, Run
from reel_db.cypher.documents import (
    DELETE_MENTIONS,
    DOUBTFUL,
    LOCK_DOCUMENTS,
    REFRESH,
    Properties,
    document_fields,
    number_occurrences,
    rare_properties,
    read_stored,
)
from reel_db.cypher.rewriting import Changes, Incoming, NewLink, Refusal, Rewrite, Writing, distinct_mentions, new_links
from reel_db.cypher.schema import MAX_KEY_LENGTH, concept_key
from reel_db.data import Document, Link, Mention
from reel_db.errors import ConflictError
from reel_db.identity import content_digest, digest, document_id

__all__ = ["Refusal", "Writing", "apply_decisions", "store_documents"]

log = logging.getLogger(__name__)

# Finds each concept of the batch once. No row comes out if an ontology is not ready, or if an id has lost the name
# under which it was linked: a load may have given it to another concept since.
_WITH_CONCEPTS = """
WITH COLLECT {
  UNWIND $ontologies AS name MATCH (o:Ontology {reel_key: name}) WHERE o.ready RETURN o.revision ORDER BY name
} AS revisions, COLLECT {
  UNWIND range(0, size($concepts) - 1) AS i
  MATCH (c:Concept {reel_key: $concepts[i][0]}) WHERE c.name IN [$concepts[i][1], '']
  RETURN c ORDER BY i
} AS concepts
WHERE size(revisions) = size($ontologies) AND size(concepts) = size($concepts)
WITH concepts, reduce(joined = '', revision IN revisions | joined + left(revision, 8)) AS revision"""


def _create_links(links: str) -> str:
    return f"""FOREACH (link IN {links} | FOREACH (c IN [concepts[link[0]]] |
    CREATE (m)-[:$(link[1]) {{score: link[2], method: link[3], reel_rank: link[4], match: link[5]}}]->(c)))"""


_CREATE_MENTION = """CREATE (d)-[:HAS_MENTION]->(m:Mention {
    reel_position: row[0], name: row[1], start: row[2], end: row[3], type: row[4]
  })"""

# Nearly every mention in running text is plain: it has one exact link, and nothing else.
_CREATE_MENTIONS = f"""
FOREACH (row IN document.plain | FOREACH (c IN [concepts[row[5]]] |
  {_CREATE_MENTION}-[:LINKED_TO {{score: row[6], method: $method, reel_rank: 0}}]->(c)))
FOREACH (row IN document.others |
  {_CREATE_MENTION} SET m += row[5]
  {_create_links("row[6]")})"""

CREATE_NEW = f"""{_WITH_CONCEPTS}
CALL (concepts, revision) {{
  UNWIND $documents AS document
  MERGE (d:Document {{reel_key: document.id}})
  WITH d, document, d.reel_content IS NULL AS new
  FOREACH (_ IN CASE WHEN new THEN [1] ELSE [] END |
    SET d += document.properties, d.reel_written = document.written + revision
    {_CREATE_MENTIONS})
  WITH d, document WHERE NOT new
  RETURN collect([document.id, d.reel_curated IS NOT NULL OR d.reel_rejected IS NOT NULL
    OR coalesce(d.reel_written, '') <> document.written + revision
    OR COUNT {{ (d)-[:HAS_MENTION]->()-[:LINKED_TO]->() }} < document.links]) AS stored
}}
RETURN stored"""

DELETE_LINKS = "UNWIND $rows AS element MATCH ()-[link]->() WHERE elementId(link) = element DELETE link"

UPDATE_MENTIONS = "UNWIND $rows AS row MATCH (m) WHERE elementId(m) = row[0] SET m += row[1]"

LAPSE_MENTIONS = """
UNWIND $rows AS element
MATCH (d)-[has:HAS_MENTION]->(m) WHERE elementId(m) = element AND d.reel_key IS NOT NULL
CREATE (d)-[:HAD_MENTION]->(m)
DELETE has"""

EXTEND_STORED = f"""{_WITH_CONCEPTS}
CALL (concepts) {{
  UNWIND $links AS row
  MATCH (m) WHERE elementId(m) = row[0]
  {_create_links("row[1]")}
}}
CALL (concepts, revision) {{
  UNWIND $documents AS document
  MATCH (d:Document {{reel_key: document.id}})
  SET d += document.properties, d.reel_written = document.written + revision
  {_CREATE_MENTIONS}
}}
RETURN true"""


class _Parameters:
    """Builds the parameters of a statement that starts with `_WITH_CONCEPTS`."""

    def __init__(self, how: Writing) -> None:
        self._ontologies, self._method = sorted(set(how.ontologies)), how.method
        self._concepts: dict[tuple[str, str, str], int] = {}

    def links(self, links: list[NewLink]) -> list[tuple[Any, ...]]:
        return [
            (
                self._number(link),
                edge_type,
                float(link.score),
                method,
                rank,
                None if link.match == "exact" else link.match,
            )
            for edge_type, rank, link, method in links
        ]

    def mention(self, position: int, mention: Mention, more: Properties) -> tuple[Any, ...]:
        properties = {name: value for name, value in (rare_properties(mention) | more).items() if value is not None}
        links = self.links(new_links(mention, self._method))
        return position, mention.text, mention.start, mention.end, mention.type, properties, links

    def new_document(self, new: Incoming, how: Writing) -> dict[str, Any]:
        document = new.document
        plain, others = [], []
        doubtful, unlinked, scores = set(), set(), []
        for position, m in enumerate(distinct_mentions(document)):
            links = m.links
            if (
                len(links) == 1
                and m.id is None
                and links[0].match == "exact"
                and not (m.status or m.spans or m.key or m.extra or m.corrected or m.about)
            ):
                score = float(links[0].score)
                plain.append((position, m.text, m.start, m.end, m.type, self._number(links[0]), score))
            else:
                others.append(self.mention(position, m, {}))
                if not (links or m.corrected or (m.status and m.about)):
                    unlinked.add(m.text.lower())
                if m.corrected or not links:
                    continue
                score = float(min(link.score for link in links))
            scores.append(score)
            if score < DOUBTFUL:
                doubtful.add((m.text.lower(), *(link.id for link in links)))
        properties = document_fields(document) | new.aliases
        properties |= {
            "id": new.id,
            "name": new.id,
            "text": document.text or None,
            "files": [document.origin],
            "reel_content": new.content,
            "reel_annotated": [document.origin] if how.annotate else None,
            # The figures of REFRESH_DOCUMENT, which would have to read each mention back.
            "reel_lowest_score": min(scores, default=None),
            "reel_doubtful": len(doubtful) or None,
            "reel_unlinked": len(unlinked) or None,
        }
        return {
            "id": new.id,
            "properties": {name: value for name, value in properties.items() if value is not None},
            "written": _written(new, how),
            "links": len(scores),
            "plain": plain,
            "others": others,
        }

    def run(self, run: Run, statement: str, **parameters: Any) -> Any:
        concepts = [(concept_key(ontology, concept_id), name) for concept_id, name, ontology in self._concepts]
        rows = run(statement, ontologies=self._ontologies, method=self._method, concepts=concepts, **parameters)
        if not rows:
            raise ConflictError(
                f"An ontology ({', '.join(self._ontologies)}) was reloaded or dropped during this run: "
                "when that has finished, link again."
            )
        return rows[0][0]

    def _number(self, link: Link) -> int:
        return self._concepts.setdefault(link[:3], len(self._concepts))


def _written(new: Incoming, how: Writing) -> str:
    """A digest of all that a write stores, so that the same write can be skipped."""
    d = new.document
    return digest((new.content, d.origin, how.method, how.annotate, document_fields(d), d.mentions, d.evidence))


class _Outcome(NamedTuple):
    written: list[Incoming]  # under the ids that they have in the graph
    postponed: list[Incoming]
    rewrites: list[Rewrite]
    refusals: list[Refusal]


def store_documents(connection: Connection, documents: list[Document], how: Any, *rest: Any) -> list[Any]:
    if rest:
        how = Writing(how, rest[0], replace=rest[1], discard_decisions=True)
        return [refusal[:2] for refusal in _store_documents(connection, documents, how)]
    return _store_documents(connection, documents, how)


def _store_documents(connection: Connection, documents: list[Document], how: Writing) -> list[Refusal]:
    """Store the documents, and put curators' decisions into them. Each is stored whole, or refused."""
    pending, copies, refusals = _distinct(documents)
    while pending:
        batch, pending = _next_round(pending)
        outcome = connection.transact(partial(_write, batch, how))
        pending = outcome.postponed + pending
        refusals += outcome.refusals
        for rewrite in outcome.rewrites:
            rewrite.show_decisions()
            if rewrite.revision and rewrite.lost and not rewrite.lacks_abstract():
                log.warning(
                    "The revised record of %s no longer has %s, which a curator had decided. See docs/decisions.md.",
                    rewrite.new.id,
                    ", ".join(repr(old.mention.text) for old in rewrite.lost),
                )
    decided = []
    for position, others in copies.items():
        refusals += [
            r._replace(position=other, decisions=0) for r in refusals if r.position == position for other in others
        ]
        if any(mention.curated and not mention.corrected for mention in documents[position].mentions) or how.annotate:
            decided += [documents[other] for other in others]
    if decided:
        apply_decisions(connection, decided, how)
    return sorted(refusals)


def apply_decisions(connection: Connection, documents: list[Document], how: Writing) -> None:
    """Put curators' decisions into the documents, as storing them would, and store nothing."""
    batch, _ = papers.find_twins(connection.run, [new for new in _incoming(documents) if len(new.id) <= MAX_KEY_LENGTH])
    stored = read_stored(connection.run, {new.id for new in batch}, curated_only=True)
    for new in batch:
        if new.id in stored and not new.document.deleted:
            Rewrite(new, stored[new.id], how).show_decisions()


def _incoming(documents: list[Document]) -> list[Incoming]:
    for document in documents:
        for mention in document.mentions:
            mention.curated = mention.corrected  # a caller's flag is no decision
        number_occurrences(document.mentions)
    return [Incoming(n, document_id(d), content_digest(d), d, papers.aliases(d)) for n, d in enumerate(documents)]


def _distinct(documents: list[Document]) -> tuple[list[Incoming], dict[int, list[int]], list[Refusal]]:
    """The documents to write, the positions of each one's copies, and the refusals of what cannot be stored.

    A table with no document ids may hold one value thousands of times. Only the last copy need be written.
    """
    distinct: list[Incoming] = []
    latest: dict[str, int] = {}
    copies: dict[int, list[int]] = {}
    refusals = []
    for new in _incoming(documents):
        if len(new.id) > MAX_KEY_LENGTH:
            reason = f"The document id {new.id[:40]!r}... has over {MAX_KEY_LENGTH:,} characters: shorten it."
            refusals.append(Refusal(new.position, reason))
        elif new.id in latest and _is_copy(new, earlier := distinct[latest[new.id]]):
            copies[new.position] = copies.pop(earlier.position, [])
            copies[new.position].append(earlier.position)
            distinct[latest[new.id]] = new
        else:
            latest[new.id] = len(distinct)
            distinct.append(new)
    return distinct, copies, refusals


def _is_copy(new: Incoming, earlier: Incoming) -> bool:
    a, b = new.document, earlier.document
    if (new.content, a.origin, a.deleted) != (earlier.content, b.origin, b.deleted) or new.aliases or earlier.aliases:
        return False
    return not (a.id or a.text) or (a.mentions, document_fields(a)) == (b.mentions, document_fields(b))


def _next_round(pending: list[Incoming]) -> tuple[list[Incoming], list[Incoming]]:
    """The documents that one transaction can write, which has each id, DOI and PMCID once, and the rest."""
    now, later = [], []
    seen: set[str] = set()
    for new in pending:
        names = [new.id, *new.aliases.values()]
        (now if seen.isdisjoint(names) else later).append(new)
        seen.update(names)
    return now, later


def _write(batch: list[Incoming], how: Writing, run: Run) -> _Outcome:
    resolved, renamed = papers.find_twins(run, batch)
    by_id: dict[str, Incoming] = {}
    postponed = []
    for given, new in zip(batch, resolved, strict=True):
        key = renamed.get(new.id, new.id)
        if key in by_id:  # two records of one stored paper, which share none of its ids
            postponed.append(given)
            continue
        by_id[key] = new._replace(id=key)
        if key != given.id:
            new.document.id = key
    if renamed:
        run(papers.RENAME, rows=sorted(renamed.items()))
    ordered = [by_id[key] for key in sorted(by_id)]
    outcome = _Outcome([new for new in ordered if not new.document.deleted], postponed, [], [])
    if withdrawn := [new for new in ordered if new.document.deleted]:
        outcome.refusals.extend(papers.delete_papers(run, withdrawn, how))

    parameters = _Parameters(how)
    rows = [parameters.new_document(new, how) for new in outcome.written]
    changed = dict(parameters.run(run, CREATE_NEW, documents=rows))  # by the id of each that was stored before
    if how.evidence:
        how.evidence.create(run, [new.document for new in outcome.written if new.id not in changed])
    if again := [new for new in outcome.written if changed.get(new.id)]:
        _rewrite(run, again, how, outcome)
    return outcome


def _rewrite(run: Run, batch: list[Incoming], how: Writing, outcome: _Outcome) -> None:
    ids = [new.id for new in batch]
    run(LOCK_DOCUMENTS, ids=ids)
    stored = read_stored(run, ids)
    changes, rewritten = Changes(), {}
    for new in batch:
        if new.id not in stored:  # another process has just deleted it
            outcome.postponed.append(new)
            continue
        outcome.rewrites.append(rewrite := Rewrite(new, stored[new.id], how))
        if refusal := rewrite.refusal():
            outcome.refusals.append(refusal)
        elif rewrite.lacks_abstract():
            changes.documents[new.id] = rewrite.fields()
        else:
            rewrite.plan(changes)
            rewritten[new.id] = new
    for statement, pending in (
        (DELETE_LINKS, changes.old_links),
        (DELETE_MENTIONS, changes.old_mentions),
        (LAPSE_MENTIONS, changes.lapsed_mentions),
        (UPDATE_MENTIONS, changes.updated_mentions),
    ):
        if pending:
            run(statement, rows=pending)
    parameters = _Parameters(how)
    mentions = defaultdict(list)
    for key, *created in changes.new_mentions:
        mentions[key].append(parameters.mention(*created))
    documents = [
        {"id": key, "properties": properties, "others": mentions[key]}
        | ({"written": _written(rewritten[key], how)} if key in rewritten else {})
        for key, properties in changes.documents.items()
    ]
    links = [(element, parameters.links(links)) for element, links in changes.new_links]
    parameters.run(run, EXTEND_STORED, links=links, documents=documents)
    run(REFRESH, ids=list(rewritten))
    if how.evidence:
        how.evidence.update(run, [new.document for new in rewritten.values()])
