"""JATS, as PMC and publishers give a full text: one article or a set."""

from collections.abc import Iterator
from functools import partial

from lxml.etree import _Element as Element

from reel_db.data import Document
from reel_db.documents import xml_input
from reel_db.documents.papers import citations
from reel_db.documents.papers.markup import name_of, text_of
from reel_db.documents.papers.paper import Paper, Part, clean
from reel_db.documents.source import Record, Source

_NOT_PROSE = frozenset(
    {
        "ref-list",
        "ack",
        "aff",
        "contrib-group",
        "sec-meta",
        "sig-block",
        "permissions",
        "attrib",
        "kwd-group",
        "fn-group",
    }
    | {
        "supplementary-material",
        "disp-formula",
        "graphic",
        "media",
        "label",
        "object-id",
        "alt-text",
        "long-desc",
        "code",
    }
)
_PARAGRAPHS = frozenset({"p", "title", "term", "preformat", "verse-line"})
_BLOCKS = frozenset(
    {"fig", "fig-group", "table-wrap", "table-wrap-group", "boxed-text", "list", "def-list", "disp-quote"}
)
_UNREAD_SECTIONS = ("ref-list", "ack", "contrib-info", "author-contributions", "COI-statement", "associated-data")
_DATES = ("ppub", "print", "collection", "epub-ppub", "epub", "pub", "electronic")  # PubMed's year is the issue's


def read(source: Source) -> Iterator[Record]:
    for line, article in xml_input.elements(source, "{*}article"):
        yield line, partial(_parse, article)


def _parse(article: Element) -> Document:
    def front(path: str) -> list[Element]:
        return article.findall("{*}front/{*}" + path.replace("/", "/{*}"))

    ids = {each.get("pub-id-type"): text_of(each).strip() for each in front("article-meta/article-id")}
    titles = [*front("article-meta/title-group/article-title"), *front("article-meta/title-group/subtitle")]
    journals = [
        *front("journal-meta/*/journal-title"),
        *front("journal-meta/journal-title"),
        *front("journal-meta/journal-id"),
    ]
    abstracts = sorted(front("article-meta/abstract"), key=lambda each: each.get("abstract-type") is not None)
    body = list(_body(article))
    if body:  # such as a summary for lay readers
        body[:0] = filter(_has_text, (_section(each, "Summary") for each in abstracts[1:]))
    return Paper(
        "jats",
        ": ".join(filter(None, (clean(text_of(title)) for title in titles))),
        list(_abstract(abstracts[0])) if abstracts else "",
        body,
        pmid=citations.pmid(ids.get("pmid", "")),
        pmcid=citations.pmcid(f"PMC{ids.get('pmcid') or ids.get('pmc') or ids.get('pmcaid')}"),
        doi=citations.doi(ids.get("doi", "")),
        year=_year(front("article-meta/pub-date")),
        journal=text_of(journals[0]) if journals else None,
    ).document()


def _year(dates: list[Element]) -> int | None:
    def rank(date: Element) -> int:
        kinds = {date.get("pub-type"), date.get("date-type"), date.get("publication-format")}
        return next((number for number, kind in enumerate(_DATES) if kind in kinds), len(_DATES))

    return next(filter(None, (citations.year(date.findtext("{*}year", "")) for date in sorted(dates, key=rank))), None)


def _abstract(abstract: Element) -> Iterator[Part]:
    yield "", abstract.text or ""
    for child in abstract:
        if name_of(child) == "sec":
            heading, text = _section(child)
            yield "" if heading.lower() == "abstract" else heading, text
        elif name_of(child) != "title":
            yield "", " ".join(_paragraphs(child))


def _body(article: Element) -> Iterator[Part]:
    """The top sections, then appendices, and the figures and tables that are kept apart from them."""
    loose: list[str] = []
    for child in article.iterfind("{*}body/*"):
        if name_of(child) != "sec":
            loose += _paragraphs(child)
        elif _is_read(child) and _has_text(section := _section(child)):
            yield from [("", "\n\n".join(loose)), section] if loose else [section]
            loose = []
    if loose:
        yield "", "\n\n".join(loose)
    appendices = (_section(each, "Appendix") for each in article.iterfind("{*}back//{*}app"))
    floats = (
        _section(each, "Figures and tables") for each in article if name_of(each) in ("floats-group", "floats-wrap")
    )
    yield from filter(_has_text, (*appendices, *floats))


def _has_text(part: Part) -> bool:
    return bool(part[1])


def _is_read(element: Element) -> bool:
    return name_of(element) not in _NOT_PROSE and element.get("sec-type") not in _UNREAD_SECTIONS


def _section(section: Element, unnamed: str = "") -> Part:
    title = section.find("{*}title")
    paragraphs = (text for child in section if child is not title for text in _paragraphs(child))
    return clean(text_of(title)) or unnamed, "\n\n".join(paragraphs)


def _paragraphs(element: Element) -> Iterator[str]:
    """A table's row is one paragraph, with tabs between its cells. A figure within a paragraph follows it."""
    name = name_of(element)
    if not _is_read(element):
        return
    if name == "tr":
        yield from filter(None, ["\t".join(clean(text_of(cell)) for cell in element).strip()])
        return
    if name in _PARAGRAPHS:
        yield from filter(None, [clean(text_of(element, _BLOCKS | _NOT_PROSE))])
    for child in element:
        if name not in _PARAGRAPHS or name_of(child) in _BLOCKS:
            yield from _paragraphs(child)
