"""EndNote's tagged format (.enw) and its XML. Both hold the fields of RIS under other names."""

import re
from collections.abc import Iterator
from functools import partial

from reel_db.data import Document
from reel_db.documents import xml_input
from reel_db.documents.papers import ris, tagged
from reel_db.documents.papers.markup import text_of
from reel_db.documents.source import Record, Source

_TAG = re.compile(r"\ufeff?%(\S)(?=\s|$)")
_FIELDS = {  # by RIS tag: the tag after the percent sign, and the path in XML
    "TI": ("T", "titles/title"),
    "AB": ("X", "abstract"),
    "JF": ("J", "periodical/full-title"),
    "T2": ("B", "titles/secondary-title"),
    "PY": ("D", "dates/year"),
    "DO": ("R", "electronic-resource-num"),
    "AN": ("M", "accession-num"),
    "C2": ("2", "custom2"),
    "C5": ("#", "custom5"),
    "UR": ("U", "urls/*/url"),
    "DB": ("~", "remote-database-name"),
    "DP": ("W", "remote-database-provider"),
    "N1": ("Z", "notes"),
    "RN": ("<", "research-notes"),
    "LB": ("F", "label"),
    "KW": ("K", "keywords/keyword"),
}


def read_tagged(source: Source) -> Iterator[Record]:
    return tagged.records(source, _TAG, _parse_tagged, "0")


def _parse_tagged(fields: tagged.Fields) -> Document:
    return ris.parse(tagged.Fields({name: fields.every(tag) for name, (tag, _) in _FIELDS.items()}), "endnote")


def read_xml(source: Source) -> Iterator[Record]:
    for line, record in xml_input.elements(source, "record"):
        fields = {
            name: [text_of(each).strip() for each in record.iterfind(path)] for name, (_, path) in _FIELDS.items()
        }
        yield line, partial(ris.parse, tagged.Fields(fields), "endnote-xml")
