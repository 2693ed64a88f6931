"""RIS, from reference managers and from Embase, Scopus, Ovid, Cochrane and Web of Science."""

import re
from collections.abc import Iterator

from reel_db.data import Document
from reel_db.documents.papers import citations, tagged
from reel_db.documents.papers.paper import Paper
from reel_db.documents.source import Record, Source

_TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9])\s{1,2}[-–](?=\s|$)")  # a word processor changes spaces and dashes
_NAMED_PMID = re.compile(r"\b(?:PMID|PUBMED|MEDLINE|NLM):? ?([0-9]{1,9})\b", re.I)
_CUSTOM = ("C1", "C2", "C3", "C4", "C5", "C6", "C7", "C8", "U1", "U2")
_PUBMED = ("pubmed", "medline", "nlm", "cmedm")  # the last is EBSCO's name for it
_USERS = {"N1": "notes", "RN": "research_notes", "LB": "label", "KW": "keywords"}


def read(source: Source) -> Iterator[Record]:
    return tagged.records(source, _TAG, parse, "TY", "ER")


def parse(fields: tagged.Fields, format: str = "ris") -> Document:
    links = fields.every("UR", "L2", "L3", "LK")
    chapter = fields.first("TI", "T1", "CT")
    return Paper(
        format,
        chapter or fields.first("BT"),
        " ".join(dict.fromkeys(fields.every("AB") or fields.every("N2"))),
        pmid=_pmid(fields, links),
        pmcid=next(
            filter(None, map(citations.pmcid, [*fields.every("C2", "AN", "U2"), *links, *_ids_noted(fields)])), None
        ),
        doi=next(
            filter(None, map(citations.doi, [*fields.every("DO", "DI", "M3"), *filter(_is_doi_link, links)])), None
        ),
        year=citations.year(fields.first("PY", "Y1", "DA")),
        journal=fields.first("JF", "T2", "JO", "JA", "J2", "J1") or (chapter and fields.first("BT")),
        extra={name: "; ".join(values) for tag, name in _USERS.items() if (values := fields.every(tag))},
    ).document()


def _is_doi_link(link: str) -> bool:
    return "doi.org/" in link or "doi:" in link or link.startswith("10.")


def _ids_noted(fields: tagged.Fields) -> list[str]:
    """The notes that start with an id. One further on may be that of a cited paper."""
    return [note for note in fields.every("N1") if re.match(r"(<p>)?PM(C?ID|C[0-9])", note)]


def _pmid(fields: tagged.Fields, links: list[str]) -> str | None:
    """RIS has no tag for a PMID. A bare number is one only in the tag where its database is known to put it."""
    database = " ".join(fields.every("DB", "DP")).lower()
    provider = " ".join([database, *links]).lower()
    bare = fields.every("PM")
    if "scopus" in provider:
        bare += fields.every("C2")
    if "embase" in provider:
        bare += fields.every("C5")
    elif any(name in database for name in _PUBMED):
        bare += fields.every("AN") + (fields.every("ID") if "ovid" in provider else [])
    named = map(_NAMED_PMID.search, [*fields.every("AN", *_CUSTOM), *_ids_noted(fields), *links])
    given = [*(match[1] for match in named if match), *(link for link in links if "pubmed" in link), *bare]
    return next(filter(None, map(citations.pmid, given)), None)
