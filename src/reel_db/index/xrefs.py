"""Concepts' ids in other vocabularies, asked for by a prefix in any of its usual spellings."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from reel_db.arrays import Arrays, Lists, Strings
from reel_db.data import ConceptKey, Document, Link
from reel_db.errors import InputError
from reel_db.index.concepts import Index

# The prefix that answers are written with, and its other spellings. Case and punctuation never matter.
_SPELLINGS = {
    "CAS": "casrn casregistrynumber casnumber",
    "CHEBI": "",
    "ChEMBL": "chemblcompound",
    "DOID": "do",
    "DrugBank": "",
    "ICD10": "icd10who",
    "ICD10CM": "",
    "ICD9": "",
    "ICD9CM": "",
    "KEGG.COMPOUND": "",
    "KEGG.DRUG": "",
    "KEGG.GLYCAN": "",
    "MedDRA": "mdr",
    "MESH": "msh",
    "NCIT": "nci ncithesaurus",
    "OMIM": "mim",
    "Orphanet": "ordo orpha",
    "PMID": "pubmed citexplore",
    "PubChem": "pubchemcompound pubchemcid",
    "SNOMEDCT": "snomed snomedctus sctid",
    "UMLS": "umlscui cui",
    "Wikipedia": "wikipediaen",
}
_USUAL = {
    spelling: usual
    for usual, others in _SPELLINGS.items()
    for spelling in (usual.lower().replace(".", ""), *others.split())
}
# Asking for one of these also gives its branches, each under its own prefix: ICD10 gives ICD10CM.
_FAMILIES = ("icd9", "icd10", "kegg")
_RELEASE = re.compile(r"_?(19|20)\d\d_\w+$")  # SNOMEDCT_US_2016_03_01
# Older releases of ChEBI file a CAS number under the database that it was taken from.
_CAS = re.compile(r"(?:ChemIDplus|NIST Chemistry WebBook|KEGG \w+|DrugBank):(\d{2,7}-\d\d-\d)")


class CrossReferences:
    """Gives each concept's ids with the prefixes asked for. Its own id counts, if that has one of them."""

    def __init__(self, indexes: Sequence[Index], prefixes: Iterable[str]) -> None:
        asked = list(prefixes)
        self._indexes = {index.info.name: index for index in indexes} if asked else {}
        known = sorted({p for index in self._indexes.values() for p in Strings(_table(index), "prefixes").all()})
        self.prefixes: list[str] = []  # as answers spell them
        for prefix in asked:
            key = _key(prefix)
            if not (found := [p for p in known if _key(p) == key or (key in _FAMILIES and _key(p).startswith(key))]):
                raise InputError(
                    f"No concept in {' or '.join(self._indexes)} has a cross-reference with the prefix {prefix!r}: "
                    f"choose from {', '.join(known) or 'an ontology that has some'}."
                )
            self.prefixes += [p for p in found if p not in self.prefixes]

    def of(self, concepts: Iterable[ConceptKey]) -> dict[ConceptKey, tuple[str, ...]]:
        found = {concept: list[str]() for concept in concepts}
        for name, index in self._indexes.items():
            keys = [concept for concept in found if concept.ontology == name]
            numbers, table = index.numbers([concept.id for concept in keys]), _table(index)
            loaded = np.flatnonzero(numbers >= 0)
            owners, rows = Lists(table, "rows").take(numbers[loaded])
            for owner, xref in zip(loaded[owners].tolist(), Strings(table, "xrefs").take(rows), strict=True):
                if xref.partition(":")[0] in self.prefixes:
                    found[keys[owner]].append(xref)
            for concept in keys:
                if (itself := respelt(concept.id)).partition(":")[0] in self.prefixes:
                    found[concept].insert(0, itself)
        return {concept: tuple(dict.fromkeys(xrefs)) for concept, xrefs in found.items()}

    def fill(self, documents: Sequence[Document]) -> None:
        """Set `xrefs` on every link that the documents hold."""
        if not self.prefixes:
            return
        mentions = [mention for document in documents for mention in document.mentions]
        links = {link for m in mentions for link in (*m.links, *m.about, *(m.candidates or ()))}
        links.update(end for d in documents for found in d.evidence or () for end in (found.source, found.target))
        xrefs = self.of(ConceptKey(link.ontology, link.id) for link in links)
        filled: dict[Link, Link] = {k: k._replace(xrefs=xrefs[ConceptKey(k.ontology, k.id)]) for k in links}
        for mention in mentions:
            mention.links = [filled[link] for link in mention.links]
            mention.about = [filled[link] for link in mention.about]
            mention.candidates = mention.candidates and [filled[link] for link in mention.candidates]
        for document in documents:
            document.evidence = document.evidence and [
                found._replace(source=filled[found.source], target=filled[found.target]) for found in document.evidence
            ]


def _key(prefix: str) -> str:
    return "".join(filter(str.isalnum, _usual(prefix.strip().rstrip(":")).lower()))


@cache
def _usual(prefix: str) -> str:
    plain = _RELEASE.sub("", prefix)
    return _USUAL.get("".join(filter(str.isalnum, plain.lower())), plain)


def respelt(xref: str) -> str:
    """The id with the usual spelling of its prefix, or "" if it has no prefix."""
    if number := _CAS.fullmatch(xref):
        return f"CAS:{number[1]}"
    prefix, _, local = xref.partition(":")
    if not local or local.startswith("//"):  # a bare id or an address has no prefix
        return ""
    usual = _usual(prefix)
    return f"{usual}:{local.strip().removeprefix(f'{usual}:')}"  # CTD writes DO:DOID:9352


def _table(index: Index) -> Arrays:
    return index.part("xrefs-1", _pack)


def _pack(index: Index) -> Arrays:
    xrefs = list(map(respelt, index.xrefs.all()))
    prefixes = {xref.partition(":")[0] for xref in (*xrefs, *map(respelt, index.ids.all()))} - {""}
    return (
        Strings.pack("xrefs", xrefs)
        | Strings.pack("prefixes", sorted(prefixes))
        | {
            "rows.offsets": np.searchsorted(index.xref_concept, np.arange(len(index) + 1)),
            "rows.values": np.arange(len(xrefs), dtype=np.int32),
        }
    )
