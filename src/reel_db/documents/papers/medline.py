"""PubMed's text format, which it saves as pubmed-NAME-set.txt and, for reference managers, as .nbib."""

import re
from collections.abc import Iterator

from reel_db.data import Document
from reel_db.documents.papers import citations, tagged
from reel_db.documents.papers.paper import Paper
from reel_db.documents.source import Record, Source

_TAG = re.compile(r"\ufeff?(?=[A-Z\s]{4}[-–]|[A-Z]{2,4} - )([A-Z]{2,4})\s*[-–]")


def read(source: Source) -> Iterator[Record]:
    opening = "PMC" if source.head().lstrip().startswith("PMC -") else "PMID"  # PMC exports this format too
    return tagged.records(source, _TAG, _parse, opening)


def _parse(fields: tagged.Fields) -> Document:
    languages = [*fields.every("OABL"), "eng"]
    english = (text for text, language in zip(fields.every("OAB"), languages, strict=False) if language == "eng")
    title = fields.first("TI")
    return Paper(
        "medline",
        (fields.first("TT", "BTI") or title) if title in ("", "[Not Available].") else title,
        fields.first("AB") or next(english, "").removeprefix("Publisher: "),
        pmid=citations.pmid(fields.first("PMID")),
        pmcid=citations.pmcid(fields.first("PMC")),
        doi=next(
            (value.removesuffix("[doi]").strip() for value in fields.every("LID", "AID") if "[doi]" in value), None
        ),
        year=citations.year(fields.first("DP")),
        journal=fields.first("JT", "TA", "BTI"),
    ).document()
