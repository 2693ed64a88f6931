"""From the lines of a PDF's pages to a paper. A PDF marks none of its parts, so each is known by how it looks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from math import isclose
from statistics import median
from typing import NamedTuple

from reel_db.documents.papers import citations
from reel_db.documents.papers.paper import Paper, clean
from reel_db.text.normalise import word_set

_EDGE_LINES = 3  # at the start and the end of a page, where its header and footer are
_MAX_TITLE_LINES = 6
_MAX_BANNER_WORDS = 3  # as in "Original Research Article"
_TITLE_SIZE = 1.15  # times the size of the running text
_SAME_SIZE = 0.05  # two lines in one font differ by less
_SHORT_LINE = 0.7  # of the usual length: the paragraph ends here
_SMALL_PRINT = 0.85  # times the size of the running text
_MAX_LOWER_CASE = 0.4  # of the words in an affiliation
_LIST_GAP = 20  # lines with no year: a list of references has ended, or was only a table's column
_ENTRY_LINES = 4  # of one reference
_MIN_REFERENCES = 5  # numbered in a row, for a list that has no heading

_NUMBERED = r"(?:(?:[0-9]{1,2}|[IVX]{1,4})[.)]?\s*\|?\s*|■\s*)?"
_REFERENCES = re.compile(
    rf"{_NUMBERED}(references?( and notes| cited| list)?|bibliography|(literature|works) cited|notes and references):?",
    re.I,
)
_UNREAD = re.compile(
    rf"{_NUMBERED}(acknowledge?ments?|author(s['’]?)? (contributions?|details|information|affiliations)|affiliations"
    r"|funding|(conflicts? of|competing|declaration of( competing)?) interests?( statement)?):?",
    re.I,
)
_HEADING = re.compile(
    rf"{_NUMBERED}((?:introduction|background|(?:(?:materials?|patients|subjects) and |online )?methods?"
    r"|experimental(?: section| procedures)?|results(?: and discussion)?|discussion|conclusions?"
    r"|case (?:report|presentation)|figure legends|appendix(?: [a-z0-9]\b.{0,60})?)):?",
    re.I,
)
_ABSTRACT = re.compile(
    r"(?:A ?B ?S ?T ?R ?A ?C ?T|a ?b ?s ?t ?r ?a ?c ?t$|Abstract|SUMMARY|Summary(?=$|:))\b[\s:.—–-]*"
)
_CREDIT = re.compile(
    r"\S@\S+\.\w|©|All rights reserved|^\W*Correspond(ence|ing author)"
    r"|^(Received|Accepted|Published|Citation|Copyright|Editor)\b.*[0-9:]"
)
_INSTITUTION = re.compile(
    r"\b(Department|Dept\.|Division|Universit|Institut|Hospital|School of|Faculty|College|Laborator|Cent(er|re)\b).*,"
)
_DATED = re.compile(r"(?:Published(?: online)?|©|Copyright|Citation)\W[^\n]{0,80}?\b((?:19|20)[0-9]{2})\b")
_VOLUME = re.compile(r"\b((?:19|20)[0-9]{2})(?:\),? ?|; ?)[0-9]")  # as in "Gut (2017) 66" and "Gut 2017;66"
_CITED_YEAR = re.compile(r"\b(19|20)[0-9]{2}\b")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"(?<![^\W_])([^\W_]++)[-\u2010\u00ad]\n([^\W_]+)")
_WORD = re.compile(r"[^\W_]+")
# Halves of compounds that keep their hyphen.
_FIRST_HALVES = word_set("non self well alpha beta gamma")
_SECOND_HALVES = word_set(
    "induced related associated dependent based mediated treated specific resistant deficient like free"
)


class Line(NamedTuple):
    text: str
    size: float


def paper(pages: list[list[Line]], metadata: dict[str, str]) -> Paper:
    pages = [[Line(_LIGATURE.sub(_plain, text), size) for text, size in page] for page in pages if page]
    first_page = "\n".join(takewhile(lambda text: not _REFERENCES.fullmatch(text), (line.text for line in pages[0])))
    usual_size = median(line.size for page in pages for line in page for _ in line.text.split())
    pages = _without_margins(pages, usual_size)
    title, front = _title(pages[0], usual_size)
    abstract_at = next((at for at, line in enumerate(front) if _ABSTRACT.match(line.text)), 0)
    above, front = front[:abstract_at], front[abstract_at:]
    if above and not title:  # a manuscript, in one size of type
        title = [above[0].text, *takewhile(lambda text: text[0].islower(), (line.text for line in above[1:]))]
        above = above[len(title) :]
    lines = list(_without_credits([*(line for line in above if _is_prose(line.text)), *front], usual_size))
    lines = _without_numbered_references([*lines, *(line.text for page in pages[1:] for line in page)])
    joiner = _Joiner([*title, *lines])
    body = [(heading, text) for heading, under in _sections(lines) if (text := joiner.paragraphs(under))]
    described = f"{metadata.get('Subject', '')} {metadata.get('Keywords', '')}"
    journal, year = citations.cited(metadata.get("Subject", ""))
    return Paper(
        "pdf",
        joiner.join(title),
        body=body,
        pmcid=citations.pmcid(match[0]) if (match := re.search(r"PMCID:? ?PMC[0-9]+", first_page)) else None,
        doi=citations.doi(described) or citations.doi(re.sub(r"(\b10\.[0-9]{4,9}/(\S*[-/])?)\n", r"\1", first_page)),
        year=year or (int(dated[1]) if (dated := _DATED.search(first_page) or _VOLUME.search(first_page)) else None),
        journal=journal and journal.rstrip(","),
    )


def _plain(ligature: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", ligature[0])


def _without_margins(pages: list[list[Line]], usual_size: float) -> list[list[Line]]:
    """Drop page numbers, and the lines that recur at the edge of a third of the pages."""

    def edges(page: list[Line]) -> dict[int, str]:
        numbered = list(enumerate(page))
        return {at: re.sub(r"[\d\s]+", "", line.text) for at, line in numbered[:_EDGE_LINES] + numbered[-_EDGE_LINES:]}

    seen = Counter(text for page in pages for text in set(edges(page).values()))
    kept = []
    for page in pages:
        margins = {at for at, text in edges(page).items() if not text or seen[text] >= max(2, len(pages) / 3)}
        kept.append([line for at, line in enumerate(page) if at not in margins or line.size > _TITLE_SIZE * usual_size])
    return kept


def _title(page: list[Line], usual_size: float) -> tuple[list[str], list[Line]]:
    """The longest run of lines in about the largest type, and the page's other lines. A journal's name is shorter."""
    runs: list[range] = []
    for at, line in enumerate(page):
        if runs and runs[-1].stop == at and isclose(line.size, page[at - 1].size, rel_tol=_SAME_SIZE):
            runs[-1] = range(runs[-1].start, at + 1)
        elif line.size > _TITLE_SIZE * usual_size:
            runs.append(range(at, at + 1))
    texts = [line.text for line in page]
    runs = [run for run in runs if len(run) <= _MAX_TITLE_LINES and not _is_heading(texts[run.start])]
    lengths = {run: sum(len(texts[at].split()) for at in run) for run in runs}
    largest = max((page[run.start].size for run in runs if lengths[run] > _MAX_BANNER_WORDS), default=0)
    best = max(
        (run for run in runs if page[run.start].size * _TITLE_SIZE > largest), key=lengths.__getitem__, default=range(0)
    )
    return texts[best.start : best.stop], page[: best.start] + page[best.stop :]


def _without_credits(page: list[Line], usual_size: float) -> Iterator[str]:
    """The first page without affiliations, dates, licences, and the small print below the introduction."""
    in_body = False
    for text, size in page:
        in_body = in_body or bool(re.fullmatch(f"{_NUMBERED}(?i:introduction)", text))
        is_affiliation = _INSTITUTION.search(text) and not _is_prose(text)
        if not (is_affiliation or _CREDIT.search(text) or (in_body and size < _SMALL_PRINT * usual_size)):
            yield text


def _is_prose(text: str) -> bool:
    """Names and addresses have few words in lower case, if the letters that mark an affiliation are not counted."""
    words = text.split()
    return sum(word.islower() and word.isalpha() and len(word) > 1 for word in words) > _MAX_LOWER_CASE * len(words) > 1


def _is_heading(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_HEADING, _ABSTRACT, _REFERENCES, _UNREAD))


def _without_numbered_references(lines: list[str]) -> list[str]:
    """Some journals print the list with no heading: 1., 2., 3. and on, each with a year soon after."""
    if any(map(_REFERENCES.fullmatch, lines)):
        return lines
    runs: list[list[int]] = []
    for at, text in enumerate(lines):
        if (number := re.match(r"\[?([0-9]{1,3})[.\]] ?[^\W\d]", text)) and _CITED_YEAR.search(
            " ".join(lines[at : at + _ENTRY_LINES])
        ):
            if number[1] == "1":
                runs.append([at])
            elif runs and int(number[1]) > len(runs[-1]):
                runs[-1].append(at)
    longest = max(runs, key=len, default=[])
    return [*lines[: longest[0]], "References", *lines[longest[0] :]] if len(longest) >= _MIN_REFERENCES else lines


def _sections(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The lines under each of the usual headings, without references and acknowledgements."""
    under: list[str] = []
    heading, resume = "", 0
    for at, text in enumerate(lines):
        known = None if text.islower() else _HEADING.fullmatch(text)
        opening = None if heading or resume else _ABSTRACT.match(text)
        if known or opening:
            yield heading, under
            heading, resume = known[1] if known else "Abstract", 0
            under = [text[opening.end() :]] if opening and not known else []
        elif at < resume:
            continue
        elif not text.islower() and (_REFERENCES.fullmatch(text) or _UNREAD.fullmatch(text)):
            resume = _end_of_list(lines, at)
        else:
            under.append(text)
    yield heading, under


def _end_of_list(lines: list[str], start: int) -> int:
    """The first line after a list of references, which is known by its years."""
    dated = start
    for at in range(start, len(lines)):
        if _CITED_YEAR.search(lines[at]):
            dated = at
        elif at - dated > _LIST_GAP:
            return at if dated == start else dated + _ENTRY_LINES
    return len(lines)


class _Joiner:
    """Joins lines. Whether a hyphen at a line's end belongs to the word is learnt from the rest of the paper."""

    def __init__(self, lines: list[str]) -> None:
        unbroken = _BROKEN_WORD.sub(" ", "\n".join(lines)).lower()
        self.words = set(_WORD.findall(unbroken))
        self.hyphenated = set(re.findall(r"(?<![^\W_])([^\W_]++)-(?=([^\W_]+))", unbroken))
        self.full_length = median([len(text) for text in lines] or [0])

    def paragraphs(self, lines: list[str]) -> str:
        paragraphs: list[list[str]] = [[]]
        for text, following in zip(lines, [*lines[1:], ""], strict=False):
            paragraphs[-1].append(text)
            if (
                len(text) < _SHORT_LINE * self.full_length
                and not following[:1].islower()
                and not text.endswith(("-", ","))
            ):
                paragraphs.append([])
        return "\n\n".join(filter(None, map(self.join, paragraphs)))

    def join(self, lines: list[str]) -> str:
        return clean(_BROKEN_WORD.sub(self._mend, "\n".join(lines)))

    def _mend(self, broken: re.Match[str]) -> str:
        left, right = broken[1].lower(), broken[2].lower()
        if left + right in self.words:
            return broken[1] + broken[2]
        if right == "and":  # "pre- and postnatal"
            return f"{broken[1]}- {broken[2]}"
        compound = (
            (left, right) in self.hyphenated
            or not (left.isalpha() and right.isalpha() and len(left) > 1)
            or broken[1][-1].isupper() != broken[2][0].isupper()
            or left in _FIRST_HALVES
            or (len(left) > 3 and right in _SECOND_HALVES)
            or all(len(half) > 3 and half in self.words for half in (left, right))
        )
        return f"{broken[1]}{'-' * compound}{broken[2]}"
