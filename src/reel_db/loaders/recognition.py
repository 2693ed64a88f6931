"""What an ontology is called, and which mention types it serves."""

import re
from collections import Counter
from pathlib import Path

from reel_db.loaders.draft import Draft

_NAMES_BY_PREFIX = {"CHEBI": "chebi", "OBT": "ontobiotope"}
_NAMES_BY_ROOT = {"MESH:C": "medic", "MESH:D": "ctd-chemicals"}  # both have MeSH's ids; CTD adds these roots
_TYPES = {
    "medic": ("Disease",),
    "ctd-chemicals": ("Chemical",),
    "CHEBI": ("Chemical",),
    "OBT": ("Habitat",),
    "DOID": ("Disease",),
    "MONDO": ("Disease",),
    "HP": ("Disease", "Phenotype"),  # taggers label signs and symptoms as diseases
    "NCBITaxon": ("Species",),
}
_PHENOTYPE_ROOT = "microbial phenotype"  # by name, since OntoBiotope's releases reuse ids
_EXTENSIONS = re.compile(r"(\.(obo|owl|rdf|ttl|nt|jsonld|xml|json|tsv|csv|tab|txt|gz|bz2|xz|zst)){1,3}$", re.IGNORECASE)
_DATE_IN_PATH = re.compile(r"/(\d{4}-\d\d-\d\d|\d+)(/|$)")


def name_of(draft: Draft) -> str:
    roots = [name for root, name in _NAMES_BY_ROOT.items() if root in draft.concepts]
    if len(roots) == 1:
        return roots[0]
    return _NAMES_BY_PREFIX.get(_own_prefix(draft)) or _last_part(draft.title) or stem(draft.path)


def stem(path: Path) -> str:
    return _EXTENSIONS.sub("", path.name) or path.name


def types_of(draft: Draft, name: str) -> tuple[str, ...]:
    types = _TYPES.get(name) or _TYPES.get(_own_prefix(draft), ())
    if "Habitat" in types and any(concept.name == _PHENOTYPE_ROOT for concept in draft.concepts.values()):
        return (*types, "Phenotype")
    return types


def version_of(draft: Draft) -> str:
    """The release alone, where the header gives a path to it: doid/releases/2026-07-31/doid.owl."""
    match = _DATE_IN_PATH.search(draft.version)
    return match[1] if match else draft.version


def _own_prefix(draft: Draft) -> str:
    """The id prefix that the header names, since imported terms may outnumber an ontology's own; else most ids'."""
    counts = Counter(identifier.partition(":")[0] for identifier in draft.concepts)
    named = re.split("[-_]", _last_part(draft.title).lower())[0]
    titled = (prefix for prefix in counts if prefix.lower() == named)
    dominant = (prefix for prefix, count in counts.items() if 2 * count > len(draft.concepts))
    return next(titled, "") or next(dominant, "")


def _last_part(title: str) -> str:
    return _EXTENSIONS.sub("", title.rstrip("/#").rpartition("/")[2])
