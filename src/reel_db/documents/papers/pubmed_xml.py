"""PubMed XML, from efetch and from the baseline and update files."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from lxml.etree import XPath
from lxml.etree import _Element as Element

from reel_db.data import Document
from reel_db.documents import xml_input
from reel_db.documents.papers import citations
from reel_db.documents.papers.markup import text_of
from reel_db.documents.papers.paper import Paper, Part
from reel_db.documents.source import Record, Source

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_NO_TITLE = ("", "[Not Available].")
# One query for all of a record's fields, since each call into lxml costs more than the search. A record's references
# have ids too, so no path may match at any depth.
_FIELDS = {
    "PubmedArticle": XPath(
        "MedlineCitation/PMID | MedlineCitation/OtherAbstract | PubmedData/ArticleIdList/ArticleId"
        "| MedlineCitation/Article/Journal/JournalIssue/PubDate/*[1] | MedlineCitation/Article/Journal/Title"
        "| MedlineCitation/Article/ArticleTitle | MedlineCitation/Article/VernacularTitle"
        "| MedlineCitation/Article/ELocationID | MedlineCitation/Article/Abstract"
    ),
    "PubmedBookArticle": XPath(
        "BookDocument/PMID | */ArticleIdList/ArticleId | BookDocument/Book/BookTitle | BookDocument/Book/PubDate/*[1]"
        "| BookDocument/ArticleTitle | BookDocument/VernacularTitle | BookDocument/Abstract"
    ),
}


def read(source: Source) -> Iterator[Record]:
    for line, element in xml_input.elements(source, *_FIELDS, *_DELETIONS):
        if element.tag in _FIELDS:
            yield line, partial(_parse, element)
        else:
            for deleted in filter(None, (citations.pmid(each.text or "") for each in element.iter("PMID"))):
                yield line, partial(Document, id=deleted, pmid=deleted, deleted=True)


def _parse(record: Element) -> Document:
    found: dict[str | None, Element] = {}
    for element in cast(list[Element], _FIELDS[str(record.tag)](record)):
        tag: str | None = str(element.tag)
        if tag == "ArticleId":
            tag = element.get("IdType")
        elif tag == "ELocationID" and element.get("ValidYN") != "N":
            tag = element.get("EIdType")
        elif tag == "OtherAbstract" and element.get("Language", "eng") != "eng":
            continue
        found.setdefault(tag, element)

    def text(name: str) -> str:
        return text_of(found.get(name)).strip()

    title = text("ArticleTitle")
    return Paper(
        "pubmed-xml",
        (text("VernacularTitle") or text("BookTitle") or title) if title in _NO_TITLE else title,
        _abstract(found.get("Abstract")) or _abstract(found.get("OtherAbstract")),
        pmid=text("PMID") or None,
        pmcid=citations.pmcid(text("pmc")),
        doi=text("doi") or None,
        year=citations.year(text("Year") or text("MedlineDate")),
        journal=text("Title") or text("BookTitle"),
    ).document()


def _abstract(abstract: Element | None) -> list[Part]:
    return [] if abstract is None else [(e.get("Label", ""), text_of(e)) for e in abstract if e.tag == "AbstractText"]
