"""Web of Science's plain text, which it also saves for EndNote as .ciw."""

import re
from collections.abc import Iterator

from reel_db.data import Document
from reel_db.documents.papers import citations, tagged
from reel_db.documents.papers.paper import Paper
from reel_db.documents.source import Record, Source

_TAG = re.compile(r"([A-Z][A-Z0-9])(?=\s|$)")


def read(source: Source) -> Iterator[Record]:
    return tagged.records(source, _TAG, _parse, "PT", "ER")


def _parse(fields: tagged.Fields) -> Document:
    return Paper(
        "wos",
        fields.first("TI"),
        fields.first("AB"),
        pmid=citations.pmid(fields.first("PM", "UT")),
        doi=citations.doi(fields.first("DI")),
        year=citations.year(fields.first("PY", "EA")),
        journal=fields.first("SO"),
        other_id=fields.first("UT"),
    ).document()
