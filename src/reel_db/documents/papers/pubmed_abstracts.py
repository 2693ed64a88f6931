"""PubMed's "Abstract (text)" export. It has no tags, so each paragraph is known by its place and its first words."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from reel_db.data import Document
from reel_db.documents import limits
from reel_db.documents.papers import citations
from reel_db.documents.papers.paper import Paper
from reel_db.documents.source import Record, Source, fail
from reel_db.errors import InputError

_PMID = re.compile(r"^PMID: ([0-9]+)", re.MULTILINE)
_IDS = re.compile(r"(DOI|PMCID|PMID): ")
_NUMBER = re.compile(r"[0-9]+\. ")
_NOTE = re.compile(
    r"Author information:|Collaborators:|Contributors:|\[Article in |\[No authors listed|©|(Crown )?Copyright\b"
    r"|Published by |Publisher: |Conflict of interest statement|Plain Language Summary:"
    r"|[A-Z][A-Za-z ]{4,30} (in|on|of|for|from)\n    "  # such as "Comment in", above the papers that it lists
)
_BOOK = re.compile(r"In: |[^.;:]{2,60}: [^;]{2,120}; [12][0-9]{3}\b.{0,200}$")  # or its place, publisher and year
_GROUP_WORDS = 25  # in the name of a committee that is an author
_MAX_LOWER_CASE = 0.3  # of the words in a list of authors, which has a few such as "van" and "for the"


def read(source: Source) -> Iterator[Record]:
    """A record ends at its PMID. What lies between that and the next number is a statement of interests."""
    paragraphs: list[str] = []
    start = size = ended = 0
    for empty, group in groupby(enumerate(source.lines(), 1), lambda line: line[1].isspace()):
        if empty:
            continue
        lines = []
        for number, line in group:
            start = start or number
            lines.append(line.rstrip())
            if (size := size + len(line)) > limits.MAX_TEXT:
                raise limits.too_large()
        paragraph = "\n".join(lines)
        if paragraphs or not ended or _NUMBER.match(paragraph) or citations.cited(lines[0])[0]:
            paragraphs.append(paragraph)
        if _IDS.match(paragraph) and _PMID.search(paragraph):
            yield start, partial(_parse, paragraphs)
            paragraphs, ended = [], True
        if not paragraphs:
            start = size = 0
    if paragraphs:
        yield start, partial(fail, InputError("The record has no PMID line: get a whole copy of the file."))


def _parse(paragraphs: list[str]) -> Document:
    *paragraphs, ids = (text for text in paragraphs if text != "RETRACTED ARTICLE")
    first, second, *rest = [*paragraphs, "", ""]
    first = " ".join(first[number.end() if (number := _NUMBER.match(first)) else 0 :].split())
    has_authors = not any(text.startswith("[No authors") for text in (second, *rest))
    rest = [" ".join(text.split()) for text in rest if text and not _NOTE.match(text)]
    second = " ".join(second.split())
    title, (journal, year) = second, citations.cited(first)
    if book := next((text for text in (second, *rest[:1]) if not journal and _BOOK.match(text)), ""):
        # A book's title comes first, then any authors, then its publisher.
        title, year, rest = first, citations.year(book), rest[book != second :]
        journal = re.split(r" \[Internet\]|\. ", book.partition("In: ")[2])[0]
    elif rest and has_authors and _is_authors(rest[0]):
        rest.pop(0)
    return Paper(
        "pubmed-abstracts",
        title,
        " ".join(rest),
        pmid=match[1] if (match := _PMID.search(ids)) else None,
        pmcid=citations.pmcid(ids),
        doi=citations.doi(ids),
        year=year,
        journal=journal,
    ).document()


def _is_authors(paragraph: str) -> bool:
    words = paragraph.split()
    return len(words) <= _GROUP_WORDS or sum(map(str.islower, words)) <= _MAX_LOWER_CASE * len(words)
