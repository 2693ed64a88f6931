"""A cell that holds an id: a concept's own, or one of another vocabulary that the concept refers to."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from reel_db.arrays import Arrays, Bools, HashTable
from reel_db.data import Link
from reel_db.identity import curie
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.index.xrefs import respelt
from reel_db.linker.cells.pieces import Piece

# No name looks like this, so one that no concept has stays unlinked, and is not matched to a name that is spelt alike.
_SURELY_AN_ID = re.compile(
    r"[A-Za-z][\w.-]*: ?[A-Za-z]{0,3}\d[\d.-]+[A-Z]?|[A-Z]+_\d{4,}|[A-Z]\d\d\.\d\w*|https?://\S+"
)
_MAYBE_AN_ID = re.compile(r"\S+[:_]\S+|[A-Z]{1,6}\d{2,9}|\d{2,7}-\d\d-\d|\d{3}\.\d\d?|[cd]\d{6,9}|[a-z]\d\d\.\d+")
# Codes that people write with no prefix.
_BARE = [
    (re.compile(pattern), prefixes.split())
    for pattern, prefixes in [
        (r"[A-Z]\d\d(?:\.\d\w*)?", "ICD10CM ICD10"),
        (r"\d{3}(?:\.\d\d?)?", "ICD9CM ICD9"),
        (r"\d{2,7}-\d\d-\d", "CAS"),
        (r"C\d{7}", "UMLS"),
        (r"DB\d{5}", "DrugBank"),
        (r"CHEMBL\d+", "ChEMBL"),
    ]
]
_ICD = re.compile(r"(?i)icd[-_ ]?(?:9|10)(?:[-_ ]?cm)?: ?")
_SUBCATEGORY = re.compile(r"([A-Z\d]\d\d)\.\d\w*")
_ADDRESS = re.compile(r"https?://\S*[/#]")


def is_surely_id(text: str) -> bool:
    return bool(_SURELY_AN_ID.fullmatch(text))


def may_be_id(text: str) -> bool:
    return bool(_MAYBE_AN_ID.fullmatch(text)) or is_surely_id(text)


def identified(
    texts: Sequence[str], indexes: Sequence[Index], allowed: Mapping[Index, Bools | None]
) -> dict[str, Piece]:
    """The concepts that each known id stands for. An ontology that has it as an id wins over one that refers to it."""
    found: dict[str, Piece] = {}
    for look_up in (_by_id, _by_xref, _by_category):
        for index in indexes:
            for text in [text for text in texts if text not in found]:
                usable = allowed.get(index)
                if numbers := [n for n in look_up(index, text) if usable is None or usable[n]]:
                    links = tuple(Link(index.ids[n], index.labels[n], index.info.name, 1.0) for n in numbers)
                    found[text] = Piece(text, narrower=look_up is _by_category, identified=links)
    return found


def _local(text: str) -> str:
    return curie(_ADDRESS.sub("", text).replace(": ", ":"))


def _by_id(index: Index, text: str) -> list[int]:
    spellings = [text, _local(text), _local(text).upper(), respelt(_local(text))]
    resolved = index.resolve(spellings)
    return next((resolved[spelling] for spelling in spellings if spelling in resolved), [])


def _by_xref(index: Index, text: str) -> list[int]:
    """Where several concepts refer to it and one is above all the others, that one alone."""
    code = _ICD.sub("", text).upper()
    bare = [f"{prefix}:{code}" for pattern, prefixes in _BARE if pattern.fullmatch(code) for prefix in prefixes]
    keys = [key.upper() for key in (respelt(_local(text)), *bare) if key]
    numbers = np.unique(HashTable(index.part("by-xref-1", _pack), "xrefs").find(keys)[1]).astype(int)
    if len(numbers) > 1:
        above = np.bincount(hierarchy.ancestry(index, numbers, 1.0).indices, minlength=len(index))[numbers]
        numbers = numbers[above == len(numbers)] if (above == len(numbers)).any() else numbers
    return list(map(int, numbers))


def _by_category(index: Index, text: str) -> list[int]:
    """The ICD code E11.9 is a kind of E11."""
    code = _SUBCATEGORY.fullmatch(_ICD.sub("", text).upper())
    return _by_xref(index, code[1]) if code else []


def _pack(index: Index) -> Arrays:
    return HashTable.pack("xrefs", (respelt(xref).upper() for xref in index.xrefs.all()), index.xref_concept.tolist())
