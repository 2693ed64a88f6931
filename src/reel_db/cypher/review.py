"""The queue of mentions that await a curator."""

from typing import Any

import msgspec

from reel_db.cypher.connection import Connection
from reel_db.cypher.documents import DOUBTFUL, MENTION, UNDECIDED, read_stored, stored_mention
from reel_db.cypher.records import Queue, QueueRow, UncertainLink
from reel_db.errors import InputError

# The n least certain links all lie in the n documents whose least certain link is lowest.
LEAST_CERTAIN_DOCUMENTS = """
MATCH (d:Document) WHERE d.reel_lowest_score IS NOT NULL
WITH d ORDER BY d.reel_lowest_score LIMIT $limit
RETURN collect(d.id)"""

TOTAL = f"""
CALL () {{ MATCH (d:Document) WHERE d.reel_lowest_score < {DOUBTFUL} RETURN sum(d.reel_doubtful) AS doubtful }}
CALL () {{ MATCH (d:Document) WHERE d.reel_unlinked IS NOT NULL RETURN sum(d.reel_unlinked) AS unlinked }}
RETURN doubtful + unlinked"""

UNLINKED = 2.0  # sorts the rows that have no link after every score


def _rows(documents: str, wanted: str) -> str:
    """The page of rows that follows `$after`, which is a row's score, document and position."""
    return f"""{documents}
CALL (d) {{
  {UNDECIDED}
  WHERE {wanted}
  WITH m, alike, score ORDER BY score, m.reel_position
  WITH alike, collect(m)[0] AS m, count(*) AS times, min(score) AS score
  RETURN m, times, coalesce(score, {UNLINKED}) AS score
}}
WITH d, m, times, [score, d.reel_key, m.reel_position] AS cursor WHERE cursor > $after
WITH d, m, times, cursor ORDER BY cursor LIMIT $limit
RETURN cursor, times, {MENTION}, CASE WHEN m.start IS NULL THEN COUNT {{
  (d)-[:HAS_MENTION]->(other)
  WHERE other.name = m.name AND other.start IS NULL AND other.reel_position < m.reel_position
}} ELSE 0 END"""


# A document whose first row is on an earlier page may have more. Of the others, each has a row before the next one's.
DOUBTFUL_ROWS = _rows(
    f"""CALL () {{
  MATCH (d:Document) WHERE d.reel_lowest_score <= $after[0] AND [d.reel_lowest_score, d.reel_key] <= $after[..2]
  RETURN d
  UNION ALL
  MATCH (d:Document)
  WHERE $after[0] <= d.reel_lowest_score < {DOUBTFUL} AND [d.reel_lowest_score, d.reel_key] > $after[..2]
  RETURN d ORDER BY d.reel_lowest_score, d.reel_key LIMIT $limit
}}""",
    f"score < {DOUBTFUL}",
)

UNLINKED_ROWS = _rows(
    f"""MATCH (d:Document) USING INDEX d:Document(reel_unlinked)
WHERE d.reel_unlinked IS NOT NULL AND [{UNLINKED}, d.reel_key] >= $after[..2]
WITH d ORDER BY d.reel_key LIMIT $limit + 1""",
    "score IS NULL",
)


def queue(connection: Connection, after: str = "", limit: int = 50) -> Queue:
    """Doubtful links, least certain first, and then the mentions that have no link."""
    try:
        cursor = msgspec.json.decode(bytes.fromhex(after), type=tuple[float, str, int]) if after else (-1.0, "", 0)
    except (ValueError, msgspec.DecodeError) as error:
        raise InputError(f"{after!r:.60} is no place in the queue: give the cursor of one of its rows.") from error
    rows = connection.run(DOUBTFUL_ROWS, after=cursor, limit=limit) if cursor[0] < UNLINKED else []
    if len(rows) < limit:
        rows += connection.run(UNLINKED_ROWS, after=cursor, limit=limit - len(rows))
    return Queue(connection.run(TOTAL)[0][0], [_queue_row(*row) for row in rows])


def _queue_row(cursor: list[Any], times: int, row: list[Any], occurrence: int) -> QueueRow:
    score, document_id, _ = cursor
    mention = stored_mention(row).mention
    mention.occurrence = occurrence
    return QueueRow(document_id, mention, times, score if score < UNLINKED else None, msgspec.json.encode(cursor).hex())


def uncertain_links(connection: Connection, limit: int = 50) -> list[UncertainLink]:
    [[ids]] = connection.run(LEAST_CERTAIN_DOCUMENTS, limit=limit)
    found = [
        UncertainLink(document_id, stored.mention, link, stored.mention.occurrence)
        for document_id, document in read_stored(connection.run, ids).items()
        for stored in document.mentions
        if not stored.mention.curated
        for link in stored.mention.links
    ]
    return sorted(found, key=lambda entry: (entry.link.score, entry.document_id))[:limit]
