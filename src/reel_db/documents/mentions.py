"""What all formats say of a mention: where it lies, and which concepts it names."""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate, islice, product

from reel_db import identity
from reel_db.data import Document, Mention, Relation, Span
from reel_db.documents.limits import MAX_OFFSET
from reel_db.errors import InputError

NO_CONCEPT = frozenset({"", "-", "-1", "MESH:-1", "None"})  # BC5CDR's and PubTator's spellings
MAX_PARTS = 30  # of a relation's end; a list of genes has a dozen, and the pairs grow as the square
_ID_SEPARATORS = re.compile(r"[|+,;]")
_TYPED = re.compile(r"\s*[A-Za-z]+\|(?![A-Za-z]+(\||$))")
_COUNTED_IN = {"utf-8": 1, "utf-16-le": 2}  # what other tools count offsets in, and the bytes of each unit

curie = lru_cache(maxsize=2**16)(identity.curie)  # a corpus repeats a few thousand ids


def gold_ids(identifiers: Iterable[str]) -> tuple[str, ...]:
    return tuple([found for found in map(curie, identifiers) if found not in NO_CONCEPT])


def split_ids(joined: str) -> tuple[str, ...]:
    return gold_ids(_ID_SEPARATORS.split(joined))


def relation_end(cell: str) -> tuple[str, ...]:
    """The ids of a relation's end. PubTator 3 puts a type before them, and has pipes within a variant's id."""
    if typed := _TYPED.match(cell):
        cell = cell[typed.end() :]
    return (cell.strip(),) if cell.startswith("tmVar:") else split_ids(cell)


def relations_between(sources: Iterable[str], targets: Iterable[str], type: str) -> list[Relation]:
    """An end that is a composite mention relates each of its concepts."""
    return [Relation(*ends, type) for ends in product(islice(sources, MAX_PARTS), islice(targets, MAX_PARTS))]


def offset(value: object) -> int:
    """An offset, also as spreadsheets and pandas spell it: "22" or 22.0."""
    try:
        if type(value) in (int, float, str) and (number := float(str(value))).is_integer() and abs(number) < MAX_OFFSET:
            return int(number)
    except ValueError:
        pass
    raise InputError(f"{value!r:.40} is no offset: give a whole number of characters.")


def place(mention: Mention, spans: Sequence[Span]) -> Mention:
    """Set where a mention lies."""
    if spans:
        mention.start, mention.end = min(start for start, _ in spans), max(end for _, end in spans)
        mention.spans = tuple(spans) if len(spans) > 1 else ()
    return mention


def complete_offsets(mention: Mention) -> None:
    """Given one end of a mention, its text gives the other."""
    if mention.start is not None and mention.end is None:
        mention.end = mention.start + len(mention.text)
    elif mention.end is not None and mention.start is None:
        mention.start = mention.end - len(mention.text)


def spans_of(mention: Mention) -> tuple[Span, ...]:
    if mention.spans or mention.start is None or mention.end is None:
        return mention.spans
    return ((mention.start, mention.end),)


def covered(text: str, spans: Iterable[Span], most: int) -> str:
    """The text at the spans, up to `most` characters of each: a wild offset must not cost a copy of the text."""
    return " ".join(text[max(start, 0) : max(min(end, start + most), 0)] for start, end in islice(spans, most))


def misplaced(document: Document) -> Iterator[Mention]:
    """The mentions whose offsets point at other text than their own, white space aside."""
    if text := document.text:
        for mention in document.mentions:
            start, end = mention.start, mention.end
            words = mention.text
            if start is None or end is None or (0 <= start == end - len(words) and text.startswith(words, start)):
                continue
            if start < 0 or covered(text, spans_of(mention), 2 * len(words) + 1).split() != words.split():
                yield mention


def in_characters(text: str, placed: Sequence[tuple[str, Span]]) -> Callable[[int], int] | None:
    """How to turn offsets into characters, if more of the words lie at their spans when these count other units."""
    if text.isascii():
        return None
    best, found = (
        sum(start >= 0 and end - start == len(w) and text.startswith(w, start) for w, (start, end) in placed),
        None,
    )
    for encoding, width in _COUNTED_IN.items() if best < len(placed) else ():
        data = text.encode(encoding)
        spans = ((words.encode(encoding), start * width, end * width) for words, (start, end) in placed)
        fits = sum(start >= 0 and end - start == len(w) and data.startswith(w, start) for w, start, end in spans)
        if fits > best:
            best = fits
            found = partial(bisect_right, list(accumulate(len(c.encode(encoding)) // width for c in text)))
    return found


def recount(document: Document) -> None:
    """Put the mentions' offsets in characters, where the file counts bytes or UTF-16 units."""
    placed = [(m.text, spans[0]) for m in document.mentions if len(spans := spans_of(m)) == 1]
    if convert := in_characters(document.text, placed):
        for mention in document.mentions:
            place(mention, [(convert(start), convert(end)) for start, end in spans_of(mention)])


def pair[T](mentions: Sequence[Mention], read: Iterable[tuple[Mention, T]]) -> list[T | None]:
    """For each mention, the item of the input that it was read from, or None if it was added since."""
    items: defaultdict[object, deque[T]] = defaultdict(deque)
    for mention, item in read:
        items[mention.text, spans_of(mention)].append(item)
    return [same.popleft() if (same := items.get((m.text, spans_of(m)))) else None for m in mentions]


def parse_spans(text: str) -> list[Span]:
    """Spans as brat writes them: `0 4;16 22`."""
    pairs = [part.split() for part in text.split(";")]
    if any(len(ends) != 2 for ends in pairs):
        raise InputError(f"{text!r:.40} are no spans: write them as 0 4, or 0 4;16 22.")
    return [(offset(start), offset(end)) for start, end in pairs]


def spans_text(spans: Iterable[Span]) -> str:
    return ";".join(f"{start} {end}" for start, end in spans)
