"""A paper's parts, and the one way in which they become a document, so that every format gives the same text."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reel_db.data import Document, Section
from reel_db.documents.source import Original
from reel_db.errors import InputError
from reel_db.identity import document_id

Part = tuple[str, str]  # a heading, which may be empty, and the text under it

TITLE, ABSTRACT, BODY = "Title", "Abstract", "Body"  # the names of sections that have no heading

_HEADING_TAG = re.compile(r"<(h[1-6]|jats:title)>([^<]{1,80}?)[:.]?\s*</\1>", re.I)
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|br|div|sec|list|list-item|ul|ol|li)(?:\s+[\w:-]+=[^<>]*)?\s*/?>", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|[abiu]|em|strong|su[bp]|inf|scp?|italic|bold|underline|span)(?:\s+[\w:-]+=[^<>]*)?/?>",
    re.I,
)
_ENTITY = re.compile(r"&#?\w{2,10};")
_UNSEEN = re.compile("[\0\u00ad\u200b\ufeff]")  # padding, soft hyphens and spaces of no width
_COPYRIGHT = re.compile(
    r"(?<=[.?!)]) ?\(?(?:(?:Crown )?Copyright:? ?(?:©|\([cC]\)|[12][0-9]{3})|©|\([cC]\) [12][0-9]{3},? [A-Z]"
    r"|Psyc(?:INFO|Info) Database Record|This article is protected by copyright)"
)
_COPYRIGHT_LENGTH = 400  # characters at an abstract's end: a notice may name its licence in full
_NO_ABSTRACT = re.compile(
    r"\W*(no abstract( is)?( available)?|abstract (not )?available( from the publisher)?|n/?a|nan|none|null)\W*", re.I
)
_LABEL_WORDS = (  # a label that is not in capitals has one of these
    "abstract aim analysis background case conclusion context design discussion evidence finding funding implication "
    "importance interpretation intervention introduction limitation material measure method objective outcome "
    "participant patient presentation purpose rationale registration relevance result review setting significance "
    "source subject summary"
)
_LABEL_LENGTH = 70  # characters before a colon that are searched for one
_LABEL_WORD = rf"(?i:{'|'.join(_LABEL_WORDS.split())})[sS]?(?:\(s\))?"
_LABEL = re.compile(
    r"(?:^|(?<=[.?!)\]]) ?)"
    r"(?:([A-Z]{3}[A-Z ,/&()'-]{0,60})"
    rf"|((?=[A-Z])(?:[A-Za-z,&]+[ /]){{0,3}}{_LABEL_WORD}(?:[ /][A-Za-z&]+){{0,3}})): \Z"
)
_STOPPED_LABEL = re.compile(rf"(?:^|(?<=[.?!] ))(?=[A-Z ]+\. )((?:[A-Z]+ ){{0,3}}{_LABEL_WORD})\. ")  # "RESULTS. We..."


@dataclass(slots=True)
class Paper:
    format: str
    title: str = ""
    abstract: str | Sequence[Part] = ""  # its labels are found in it, unless the format sets them apart
    body: Sequence[Part] = ()  # of a full text, with an empty line between paragraphs
    pmid: str | None = None
    pmcid: str | None = None
    doi: str | None = None
    year: int | None = None
    journal: str | None = None
    other_id: str | None = None  # for a paper with none of the three
    extra: dict[str, Any] | None = None

    def document(self) -> Document:
        """The title on a line of its own, then the abstract as PubMed prints it, then the body."""
        title = clean(self.title)
        abstract, sections = _abstract(self.abstract)
        text = title
        if title and (abstract or self.body):
            text += "\n" if title.endswith((".", "?", "!")) else ".\n"  # PubMed adds a full stop, and others don't
        sections = [Section(name, start + len(text), end + len(text)) for name, start, end in sections]
        parts, length = [text, abstract], len(text) + len(abstract)
        for heading, paragraphs in self.body:
            parts += ["\n\n" * (length > len(text)) + f"{heading}\n\n" * bool(heading), paragraphs]
            start = length + len(parts[-2])
            sections.append(Section(heading or BODY, start, length := start + len(paragraphs)))
        if not length:
            raise InputError("The record has neither a title nor an abstract: export it again with them.")
        ids = (self.pmcid, self.doi, self.pmid) if self.body else (self.pmid, self.pmcid, self.doi)
        document = Document(
            id=next(filter(None, ids), self.other_id),
            text="".join(parts),
            extra=self.extra or None,
            original=Original(self.format),
            pmid=self.pmid,
            pmcid=self.pmcid,
            doi=self.doi,
            title=title or None,
            year=self.year,
            journal=clean(self.journal or "") or None,
            sections=[Section(TITLE, 0, len(title)), *sections] if title else sections,
            full_text=bool(self.body),
        )
        document.id = document_id(document)
        return document


def clean(text: str) -> str:
    """One line of plain text. Exports hold HTML tags and entities even where they claim to be text."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", _HEADING_TAG.sub(r" \2: ", text)))
    text = unicodedata.normalize("NFC", text)
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_UNSEEN.sub("", text).split())


def _abstract(given: str | Sequence[Part]) -> tuple[str, list[Section]]:
    parts = [("", given)] if isinstance(given, str) else given
    text, labels = "", []
    for label, words in parts:
        if words := clean(words):
            text += " " * bool(text)
            if label and (label := clean(label).rstrip(":. ")) and label != "UNLABELLED":
                labels.append((label, len(text), len(text) + len(label) + 2))
                text += f"{label}: "
            text += words
    tail = text[-_COPYRIGHT_LENGTH:]
    if any(sign in tail for sign in ("©", "opyright", "(c)", "(C)", "Psyc")) and (notice := _COPYRIGHT.search(tail)):
        text = text[: len(text) - len(tail) + notice.start()]
    if not text or _NO_ABSTRACT.fullmatch(text):
        return "", []
    return text, list(_sections(text, labels or _find_labels(text)))


def _find_labels(text: str) -> list[tuple[str, int, int]]:
    """Each label with its place. A single one must open the abstract: elsewhere it is as likely an acronym."""
    matches: Iterable[re.Match[str] | None] = _STOPPED_LABEL.finditer(text)
    if not _STOPPED_LABEL.match(text):
        ends = [colon.end() for colon in re.finditer(": ", text)]
        matches = (_LABEL.search(text, max(end - _LABEL_LENGTH, 0), end) for end in ends)
    labels = [(match[match.lastindex or 0], *match.span()) for match in matches if match]
    return labels if len(labels) > 1 or (labels and labels[0][1] == 0) else []


def _sections(text: str, labels: list[tuple[str, int, int]]) -> Iterator[Section]:
    name, start = ABSTRACT, 0
    for label, label_start, label_end in (*labels, ("", len(text), 0)):
        if (end := start + len(text[start:label_start].rstrip())) > start:
            yield Section(name, start, end)
        name, start = label, label_end
