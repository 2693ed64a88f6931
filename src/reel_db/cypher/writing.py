"""Writing documents, their mentions and their links.

One statement creates the documents that are new, skips those whose last write was this very one, and names the rest.
Only those are locked, read and changed, by the rules in `rewriting`.
"""

import logging
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from reel_db.cypher import papers
from reel_db.cypher.connection import Connection, Run
from reel_db.cypher.creation import CREATE_NEW, EXTEND_STORED, Creation, write_digest
from reel_db.cypher.documents import (
    DELETE_MENTIONS,
    LOCK_DOCUMENTS,
    REFRESH,
    document_fields,
    number_occurrences,
    read_stored,
)
from reel_db.cypher.rewriting import Changes, Incoming, Refusal, Rewrite, Writing
from reel_db.cypher.schema import MAX_KEY_LENGTH
from reel_db.data import Document
from reel_db.identity import content_digest, document_id, is_paper

log = logging.getLogger(__name__)

# With more in a transaction, its state outlives Java's young generation, and collecting it takes as long as writing.
TRANSACTION_MENTIONS = 4_000

DELETE_LINKS = "UNWIND $rows AS element MATCH ()-[link]->() WHERE elementId(link) = element DELETE link"

UPDATE_MENTIONS = "UNWIND $rows AS row MATCH (m) WHERE elementId(m) = row[0] SET m += row[1]"

LAPSE_MENTIONS = """
UNWIND $rows AS element
MATCH (d)-[has:HAS_MENTION]->(m) WHERE elementId(m) = element AND d.reel_key IS NOT NULL
CREATE (d)-[:HAD_MENTION]->(m)
DELETE has"""


class _Outcome(NamedTuple):
    postponed: list[Incoming]
    rewrites: list[Rewrite]
    refusals: list[Refusal]


def store_documents(connection: Connection, documents: list[Document], how: Writing) -> list[Refusal]:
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
                    "The revised record of %s no longer has %s, so a curator's decision on that no longer counts.",
                    rewrite.new.id,
                    ", ".join(repr(old.mention.text) for old in rewrite.lost),
                )
    refusals += [
        r._replace(position=other) for r in refusals if not r.decisions for other in copies.get(r.position, ())
    ]
    decided = [
        documents[other]
        for position, others in copies.items()
        if how.annotate or any(mention.curated for mention in documents[position].mentions)
        for other in others
    ]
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
    return [
        Incoming(n, document_id(d), content_digest(d), d, is_paper(d), papers.aliases(d))
        for n, d in enumerate(documents)
    ]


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
    now: list[Incoming] = []
    later: list[Incoming] = []
    seen: set[str] = set()
    mentions = 0
    for n, new in enumerate(pending):
        if mentions >= TRANSACTION_MENTIONS:
            return now, later + pending[n:]
        names = [new.id, *new.aliases.values()]
        if seen.isdisjoint(names):
            now.append(new)
            mentions += len(new.document.mentions)
        else:
            later.append(new)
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
    outcome, written = _Outcome(postponed, [], []), [new for new in ordered if not new.document.deleted]
    if withdrawn := [new for new in ordered if new.document.deleted]:
        outcome.refusals.extend(papers.delete_papers(run, withdrawn, how))

    creation = Creation(how)
    rows = [creation.new_document(new) for new in written]
    changed = dict(creation.run(run, CREATE_NEW, documents=rows))  # by the id of each that was stored before
    if how.evidence:
        how.evidence.create(run, [new.document for new in written if new.id not in changed])
    if again := [new for new in written if changed.get(new.id)]:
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
    creation = Creation(how)
    mentions = defaultdict(list)
    for key, position, mention, listing in changes.new_mentions:
        mentions[key].append(creation.mention(position, mention, listing))
    documents = [
        {"id": key, "properties": properties, "others": mentions[key]}
        | ({"written": write_digest(rewritten[key], how)} if key in rewritten else {})
        for key, properties in changes.documents.items()
    ]
    links = [(element, creation.links(links)) for element, links in changes.new_links]
    creation.run(run, EXTEND_STORED, links=links, documents=documents)
    run(REFRESH, ids=list(rewritten))
    if how.evidence:
        how.evidence.update(run, [new.document for new in rewritten.values()])
