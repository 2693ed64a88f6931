"""The limits that documents of every format must keep."""

from typing import Any

from reel_db.data import Document
from reel_db.errors import InputError

MAX_TEXT = 10_000_000  # characters; a long article has 200,000
MAX_MENTION = 5_000  # characters; the systematic name of a peptide can pass 2,000
MAX_MENTIONS = 100_000  # in one document; a full text has up to 5,000
MAX_LINES = 3 * MAX_MENTIONS  # of annotation in one document: a mention may have a concept and a relation
MAX_NESTING = 100  # levels of JSON or XML; PubTator 3 uses 10
MAX_RECORD = 64 * 2**20  # bytes that one document takes in its file, annotations included
MAX_VALUES = 5_000_000  # JSON values in one document: 50 for each mention, enough for ten candidates
MAX_ELEMENTS = 10 * MAX_MENTIONS  # XML elements in one document
MAX_JSON_FILE = 2**29  # bytes; unlike JSON Lines, a .json file is held in memory
MAX_OFFSET = 2**31 - 1  # what array libraries and Neo4j can all hold


def too_large() -> InputError:
    return InputError(f"A document takes over {MAX_RECORD >> 20} MB or has too many annotations: split it up.")


def too_deep() -> InputError:
    return InputError(f"The document is nested more than {MAX_NESTING} levels deep: flatten it.")


def check_count(mentions: int) -> None:
    if mentions > MAX_MENTIONS:
        raise InputError(f"The document has more than {MAX_MENTIONS:,} mentions: split it into several.")


def check_length(characters: int) -> None:
    if characters > MAX_TEXT:
        raise InputError(f"The text has more than {MAX_TEXT:,} characters: split it into several documents.")


def check_nesting(value: dict[str, Any]) -> None:
    level: list[Any] = [value]
    for _ in range(MAX_NESTING):
        children = (child for item in level for child in (item.values() if type(item) is dict else item))
        if not (level := [child for child in children if type(child) in (dict, list)]):
            return
    raise too_deep()


def check(document: Document) -> None:
    check_length(len(document.text))
    check_count(len(document.mentions))
    for mention in document.mentions:
        if len(mention.text) > MAX_MENTION:
            raise InputError(
                f"The mention {mention.text[:30]!r}... has more than {MAX_MENTION:,} characters: "
                "give only its name, or use annotate for running text."
            )
