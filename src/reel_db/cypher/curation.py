"""Curators' decisions on stored mentions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reel_db.cypher.connection import Connection, Run
from reel_db.cypher.documents import (
    DELETE_MENTIONS,
    LOCK_DOCUMENTS,
    MENTION,
    REFRESH,
    WITHDRAW,
    StoredMention,
    flattened,
    has_offsets,
    not_stored,
    paired,
    stored_mention,
)
from reel_db.cypher.records import Decided, Decision
from reel_db.cypher.schema import MAX_KEY_LENGTH, concept_key
from reel_db.data import Document, Mention
from reel_db.errors import InputError, NotFoundError, StaleDecisionError
from reel_db.identity import mention_version
from reel_db.text import status

if TYPE_CHECKING:
    from reel_db.cypher.evidence import EvidenceWriter

ACTIONS = ("link", "add", "remove", "withdraw")

TEXTS = "UNWIND $ids AS id MATCH (d:Document {reel_key: id}) RETURN id, coalesce(d.text, '')"

# Only what identifies a mention, and only for the texts asked for: a document may have 100,000.
NAMESAKES = """
UNWIND $rows AS row
MATCH (d:Document {reel_key: row.id})
RETURN row.id, COLLECT {
  MATCH (d)-[:HAS_MENTION]->(m)
  WHERE m.name IN row.texts AND m.reel_position IS NOT NULL AND (row.starts IS NULL OR m.start IN row.starts)
  RETURN [elementId(m), m.name, m.id, m.start, m.end, m.spans, m.reel_row] ORDER BY m.reel_position
}"""

MENTIONS = f"UNWIND $rows AS element MATCH (m) WHERE elementId(m) = element RETURN collect({MENTION})"

CONCEPT_TYPES = """
UNWIND $keys AS key
MATCH (c:Concept {reel_key: key})
MATCH (o:Ontology {reel_key: c.ontology}) WHERE o.ready
RETURN key, o.types[0]"""

# Positions order only the mentions that have no offsets, so an added one needs none of its own.
ADD = """
MATCH (d:Document {reel_key: $id})
CREATE (d)-[:HAS_MENTION]->(m:Mention {
  reel_position: -1, name: $text, start: $start, end: $end, spans: $spans, type: $type, status: $status,
  added: true
})
RETURN elementId(m)"""

# Accepting an automatic link to a broader concept does not make it exact.
DECIDE = """
UNWIND $rows AS row
MATCH (m) WHERE elementId(m) = row.element
CALL (m) {
  MATCH (m)-[link:LINKED_TO]->(c) WHERE link.reel_rank IS NOT NULL
  FOREACH (_ IN CASE WHEN link.curated THEN [] ELSE [1] END |
    CREATE (m)-[displaced:DISPLACED]->(c) SET displaced = properties(link))
  DELETE link
}
SET m.curated = true, m.removed = row.removed
WITH m, row UNWIND range(0, size(row.keys) - 1) AS rank
MATCH (c:Concept {reel_key: row.keys[rank]})
WITH m, c, rank, [(m)-[accepted:DISPLACED]->(same) WHERE same = c | accepted.match][0] AS match
CREATE (m)-[:LINKED_TO {
  score: 1.0, match: match, method: 'curator', curated: true, decided: datetime(), reel_rank: rank
}]->(c)"""

WITHDRAW_ALL = f"UNWIND $rows AS element MATCH (m) WHERE elementId(m) = element {WITHDRAW}"

_Found = tuple[str, int]  # a mention's element id, and its occurrence


def decide(connection: Connection, decisions: Sequence[Decision], evidence: "EvidenceWriter | None" = None) -> Decided:
    """Store all the decisions, or none."""
    for decision in decisions:
        if decision.action not in ACTIONS:
            raise InputError(f"{decision.action!r} is no decision: choose from {', '.join(ACTIONS)}.")
        if len(decision.document) > MAX_KEY_LENGTH:
            raise not_stored(decision.document[:40])
    return connection.transact(lambda run: _decide(run, list(decisions), evidence))


def read_mention(connection: Connection, document_id: str, mention: Mention) -> Mention:
    """The stored mention that this one stands for."""
    decision = Decision(document_id, mention)
    [stored] = _read(connection.run, _find(connection.run, [decision]))
    if stored is None or stored.removed:
        raise _no_mention(decision)
    return stored.mention


def _decide(run: Run, decisions: list[Decision], evidence: "EvidenceWriter | None") -> Decided:
    run(LOCK_DOCUMENTS, ids=sorted({decision.document for decision in decisions}))
    decisions = _with_texts(run, decisions)
    found = _find(run, decisions)
    targets = [at or (d.document, d.mention.start, d.mention.end) for at, d in zip(found, decisions, strict=True)]
    if len(set(targets)) < len(targets):
        raise InputError("Two of these decisions are on one mention: give each mention once.")
    before = _read(run, found)
    changing = [n for n, decision in enumerate(decisions) if _changes(decision, before[n])]
    types = _concept_types(run, [decisions[n] for n in changing])

    rows: dict[str, list[Any]] = {DELETE_MENTIONS: [], WITHDRAW_ALL: [], DECIDE: []}
    for n in changing:
        decision, old, keys = decisions[n], before[n], _keys(decisions[n])
        element = old.element if old else _add(run, decision, types[keys[0]] if keys else None)
        found[n] = found[n] or (element, 0)
        if old and "added" in old.properties and decision.action in ("remove", "withdraw"):
            rows[DELETE_MENTIONS].append(element)
            found[n] = None
        elif decision.action == "withdraw":
            rows[WITHDRAW_ALL].append(element)
        else:
            rows[DECIDE].append({"element": element, "keys": keys, "removed": decision.action == "remove" or None})
    for statement, pending in rows.items():
        if pending:
            run(statement, rows=pending)
    if ids := sorted({decisions[n].document for n in changing}):
        run(REFRESH, ids=ids)
        if evidence:
            evidence.refresh(run, ids)
    after = _read(run, found)
    return Decided(list(map(_shown, after)), [_undo(decisions[n], before[n], after[n]) for n in changing])


def _with_texts(run: Run, decisions: list[Decision]) -> list[Decision]:
    """Give each added mention the words at its offsets, and the status that its sentence gives it."""
    ids = {decision.document for decision in decisions if decision.action == "add"}
    texts = dict(run(TEXTS, ids=list(ids))) if ids else {}
    return [_with_text(d, texts[d.document]) if d.action == "add" and d.document in texts else d for d in decisions]


def _with_text(decision: Decision, text: str) -> Decision:
    mention = decision.mention
    if not has_offsets(mention) and mention.text:
        return decision  # it can only restore a row that was removed
    spans = mention.spans or ((mention.start or 0, mention.end or 0),)
    words = " ".join(text[start:end] for start, end in spans)
    if not all(0 <= start < end <= len(text) for start, end in spans) or not words.strip():
        raise InputError(
            f"Document {decision.document!r} has no words from {spans[0][0]} to {spans[-1][1]}: "
            f"give offsets within its {len(text):,} characters."
        )
    if mention.text and not mention.spans and mention.text != words:
        raise InputError(f"The text at those offsets is {words!r:.80}, not {mention.text!r:.80}: correct them.")
    mention = replace(mention, text=mention.text or words, start=spans[0][0], end=spans[-1][1])
    status.mark([Document([mention], text=text)])
    return decision._replace(mention=mention)


def _find(run: Run, decisions: list[Decision]) -> list[_Found | None]:
    wanted: dict[str, list[Mention]] = defaultdict(list)
    for decision in decisions:
        wanted[decision.document].append(decision.mention)
    rows = []
    for key, mentions in wanted.items():
        starts = {mention.start for mention in mentions}
        texts = list({mention.text for mention in mentions})
        rows.append({"id": key, "texts": texts, "starts": None if None in starts else list(starts)})
    stored = {row[0]: row[1] for row in run(NAMESAKES, rows=rows)}
    if missing := [key for key in wanted if key not in stored]:
        raise not_stored(missing[0])
    namesakes = defaultdict(list)
    for key, listed in stored.items():
        for row in listed:
            namesakes[key, row[1]].append(row)
    return [_choose(decision.mention, namesakes[decision.document, decision.mention.text]) for decision in decisions]


def _choose(mention: Mention, namesakes: list[list[Any]]) -> _Found | None:
    """Which of the stored mentions with its text this one is. Each row is as NAMESAKES gives it."""
    if has_offsets(mention):
        place = mention.start, mention.end, mention.spans
        return next(((row[0], 0) for row in namesakes if (row[3], row[4], paired(row[5])) == place), None)
    listed = dict(enumerate(row for row in namesakes if row[3] is None and row[5] is None))
    named = listed
    if mention.key and any(row[6] for row in listed.values()):
        named = {n: row for n, row in listed.items() if row[6] == mention.key}
    if mention.id is not None and any(row[2] is not None for row in namesakes):
        with_id = [row for row in namesakes if str(row[2]) == str(mention.id)]
        if len(with_id) == 1:
            return with_id[0][0], next((n for n, row in listed.items() if row is with_id[0]), 0)
        named = {n: row for n, row in named.items() if str(row[2]) == str(mention.id)}
    if mention.occurrence in named:
        return named[mention.occurrence][0], mention.occurrence
    return None if named is listed else next(((row[0], n) for n, row in named.items()), None)


def _read(run: Run, found: list[_Found | None]) -> list[StoredMention | None]:
    occurrences = dict(at for at in found if at)
    stored = {row[0]: stored_mention(row) for row in run(MENTIONS, rows=list(occurrences))[0][0]}
    for element, entry in stored.items():
        entry.mention.occurrence = occurrences[element]
    return [stored.get(at[0]) if at else None for at in found]


def _shown(stored: StoredMention | None) -> Mention | None:
    return stored.mention if stored and not stored.removed else None


def _keys(decision: Decision) -> list[str]:
    chosen = decision.concepts if decision.action in ("link", "add") else ()
    return list(dict.fromkeys(concept_key(*concept) for concept in chosen))


def _changes(decision: Decision, old: StoredMention | None) -> bool:
    """Whether the decision has anything to change. One that stands already may be a retry, so it is never stale."""
    shown, adds = _shown(old), decision.action == "add" and has_offsets(decision.mention)
    if old is None and not adds and decision.based_on is None:
        raise _no_mention(decision)
    if decision.action == "withdraw":
        stands = old is None or not old.decided
    elif decision.action == "remove":
        stands = shown is None
    else:
        linked = [concept_key(link.ontology, link.id) for link in shown.links] if shown else None
        stands = old is not None and old.decided and linked == _keys(decision)
    if not stands and (decision.based_on not in (None, mention_version(shown)) or (old is None and not adds)):
        now = "removed" if shown is None else " and ".join(link.name for link in shown.links) or "no concept"
        raise StaleDecisionError(
            f"{decision.mention.text!r} in document {decision.document!r} has changed since you saw it, "
            f"and is now {now}: look at it, and decide again.",
            decision.document,
            shown,
        )
    return not stands


def _no_mention(decision: Decision) -> NotFoundError:
    return NotFoundError(
        f"Document {decision.document!r} has no mention {decision.mention.text!r} at that place: "
        "give its text, offsets and id as they are stored."
    )


def _concept_types(run: Run, decisions: list[Decision]) -> dict[str, str | None]:
    """The mention type that each chosen concept's ontology serves. Fails for a concept that is not loaded."""
    chosen = {concept_key(*concept): concept for d in decisions if _keys(d) for concept in d.concepts}
    keys = [key for key in chosen if len(key) <= MAX_KEY_LENGTH]
    types = {row[0]: row[1] for row in run(CONCEPT_TYPES, keys=keys)} if keys else {}
    for key, (ontology, concept_id) in chosen.items():
        if key not in types:
            raise NotFoundError(f"No concept {concept_id!r} is loaded in {ontology!r}: choose one that is.")
    return types


def _add(run: Run, decision: Decision, default_type: str | None) -> str:
    mention = decision.mention
    given = {"text": mention.text, "start": mention.start, "end": mention.end, "spans": flattened(mention.spans)}
    return str(run(ADD, id=decision.document, type=mention.type or default_type, status=mention.status, **given)[0][0])


def _undo(decision: Decision, before: StoredMention | None, after: StoredMention | None) -> Decision:
    """The decision that puts the mention back as it was."""
    known = before or after
    undo = Decision(decision.document, known.mention if known else decision.mention)
    undo = undo._replace(based_on=mention_version(_shown(after)))
    if before is None or not before.decided:
        return undo._replace(action="withdraw")
    if before.removed:
        return undo._replace(action="remove")
    concepts = [(link.ontology, link.id) for link in before.mention.links]
    return undo._replace(concepts=concepts, action="link" if after else "add")
