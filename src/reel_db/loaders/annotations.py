"""What OWL and OBO Graphs share: IRIs for ids, and annotation properties for OBO's tags."""

import re

from reel_db.loaders.draft import SCOPES, Draft, Tags

_BUILT_IN = ("http://www.w3.org/2002/07/owl#Thing", "http://www.geneontology.org/formats/oboInOwl#ObsoleteClass")
_MERGED = "IAO:0000227"  # "terms merged", as a reason for being obsolete

# By local name, since files disagree on these properties' namespaces.
_TEXT_TAGS = {
    "label": "name",
    "prefLabel": "name",
    "IAO_0000115": "def",
    "definition": "def",
    "altLabel": "EXACT",
    "hasSynonym": "RELATED",
    "IAO_0000118": "RELATED",  # "alternative label"
    "hiddenLabel": "RELATED",
    "alternative_term": "EXACT",  # EFO and Orphanet
    "P90": "EXACT",  # NCIt's "FULL_SYN"
    "P108": "EXACT",  # its "Preferred_Name"
    "P97": "def",
    "hasDbXref": "xref",
    "deprecated": "is_obsolete",
} | {f"has{scope.title()}Synonym": scope for scope in SCOPES}
_ID_TAGS = {"hasAlternativeId": "alt_id", "IAO_0100001": "replaced_by", "IAO_0000231": "reason"}
_OBO_ID = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]\w{0,30}?)_([^/#]+)|.*[/#]([A-Za-z]+)_(\d+)")


def local_name(iri: str) -> str:
    return iri[max(iri.rfind("#"), iri.rfind("/")) + 1 :]


def contract(iri: str) -> str:
    """The id that the same term has in OBO. An IRI of another pattern is its own id."""
    match = _OBO_ID.fullmatch(iri)
    return ":".join(filter(None, match.groups())) if match else iri


def is_kept(name: str) -> bool:
    return name in _TEXT_TAGS or name in _ID_TAGS


def is_synonym(name: str) -> bool:
    return _TEXT_TAGS.get(name) in SCOPES


def annotate(tags: Tags, predicate: str, value: str) -> None:
    """File an annotation's value under its OBO tag, if it has one that we keep."""
    name = local_name(predicate)
    if not (value := value.strip()):
        return
    if name in _TEXT_TAGS:
        tags[_TEXT_TAGS[name]].append(" ".join(value.split()) if "\n" in value else value)
    elif name in _ID_TAGS:
        tags[_ID_TAGS[name]].append(contract(value))


def relate(tags: Tags, predicate: str, target: str) -> None:
    if local_name(predicate) not in ("is_a", "subClassOf"):
        tags["relationship"].append(f"{contract(predicate)} {contract(target)}")
    elif target not in _BUILT_IN:
        tags["is_a"].append(contract(target))


def add_class(draft: Draft, iri: str, tags: Tags) -> None:
    """OWL also declares classes that OBO has no term for: those it only refers to, and one for each alt id."""
    if tags and iri not in _BUILT_IN and (tags.get("reason") != [_MERGED] or "name" in tags):
        draft.add(contract(iri), tags)
