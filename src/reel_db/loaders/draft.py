"""An ontology while it is being read. Each format reports terms in OBO's words, and they become concepts here."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from reel_db.data import Concept, Synonym
from reel_db.errors import InputError
from reel_db.loaders.reading import Faults

SCOPES = ("EXACT", "NARROW", "BROAD", "RELATED")  # closest first: a text listed twice keeps its closest scope
MAX_CONCEPTS = 5_000_000  # NCBI Taxonomy, the largest OBO ontology, has under 3 million

# ChEBI 2.0 and OWL files give relations by id alone. These are the names that ChEBI had for them before.
_RELATION_NAMES = {
    "BFO:0000050": "part_of",
    "BFO:0000051": "has_part",
    "RO:0000087": "has_role",
    "RO:0002202": "develops_from",
    "RO:0018033": "is_conjugate_base_of",
    "RO:0018034": "is_conjugate_acid_of",
    "RO:0018036": "is_tautomer_of",
    "RO:0018037": "is_substituent_group_from",
    "RO:0018038": "has_functional_parent",
    "RO:0018039": "is_enantiomer_of",
    "RO:0018040": "has_parent_hydride",
}
_OUR_RELATIONS = frozenset({"IS_A", "RELATED_TO", "LINKED_TO", "HAS_MENTION"})
_INCHI = re.compile(r"InChI(Key)?=|[A-Z]{14}-[A-Z]{10}-[A-Z]$")

# A term's values by tag: name, def, alt_id, xref, is_a, is_obsolete, replaced_by, a scope for its synonyms of
# that scope, and relationship, whose values are "relation target".
Tags = defaultdict[str, list[str]]


def new_tags() -> Tags:
    return defaultdict(list)


def is_structure(synonym_type: str) -> bool:
    """Old ChEBI releases file formulas and structures as synonyms."""
    return synonym_type.upper() in ("FORMULA", "SMILES", "INCHI", "INCHIKEY")


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.faults = Faults(path)
        self.title = ""  # what the header calls the ontology
        self.version = ""
        self.relation_names: dict[str, str] = {}
        self.concepts: dict[str, Concept] = {}
        self._entries = 0
        self._repeats: defaultdict[str, list[Concept]] = defaultdict(list)

    def add(self, identifier: str, tags: Mapping[str, Sequence[str]]) -> None:
        concept = _concept(identifier, tags)
        if self.concepts.setdefault(concept.id, concept) is not concept:
            self._repeats[concept.id].append(concept)
        self._entries += 1  # a repeated id takes memory too
        if self._entries > MAX_CONCEPTS:
            raise InputError(f"{self.path} has over {MAX_CONCEPTS:,} concepts: load the branch that you need.")

    def missing_parents(self) -> set[str]:
        return {parent for concept in self.concepts.values() for parent in concept.parents}.difference(self.concepts)

    def finish(self) -> list[Concept]:
        """The concepts in order of id. Relations are named only now, since a file defines them last."""
        for identifier, repeats in self._repeats.items():
            self.concepts[identifier] = _merged([self.concepts[identifier], *repeats])
        related = [concept for concept in self.concepts.values() if concept.relations]
        used = {relation for concept in related for relation, _ in concept.relations}
        types = {relation: self._graph_type(relation) for relation in used}
        for concept in related:
            concept.relations = tuple(sorted({(types[relation], target) for relation, target in concept.relations}))
        return [self.concepts[identifier] for identifier in sorted(self.concepts)]

    def _graph_type(self, relation: str) -> str:
        """has_role and RO:0000087 are both HAS_ROLE."""
        if ":" in relation:
            relation = _RELATION_NAMES.get(relation) or self.relation_names.get(relation) or relation
        spelled = "_".join(re.findall(r"[A-Z0-9]+", re.sub(r"^https?://.*[#/]", "", relation).upper()))
        return spelled if spelled[:1].isalpha() and spelled not in _OUR_RELATIONS else f"ONTOLOGY_{spelled}"


def _concept(identifier: str, tags: Mapping[str, Sequence[str]]) -> Concept:
    """Values are sorted, so that an ontology gives equal concepts in every format."""
    concept = Concept(identifier)
    for tag, values in tags.items():
        if not values:
            continue
        if tag == "name":
            concept.name = values[0]
        elif tag == "is_a":
            concept.parents = _others(values, identifier)
        elif tag == "def":
            concept.definition = values[0]
        elif tag == "relationship":
            concept.relations = tuple([relation.partition(" ")[::2] for relation in values])
        elif tag == "alt_id":  # CTD writes the Disease Ontology's ids as DO:DOID:1234
            concept.alt_ids = _others([alt.replace("DO:DOID:", "DOID:") for alt in values], identifier)
        elif tag == "xref":
            concept.xrefs = _others(values, "")
        elif tag == "replaced_by":
            concept.replaced_by = _others(values, identifier)
        elif tag == "is_obsolete":
            concept.obsolete = any(flag.lower() in ("true", "1", "yes") for flag in values)
    if not tags.keys().isdisjoint(SCOPES) or len(tags.get("name", ())) > 1:
        concept.synonyms = _synonyms(tags)
    return concept


def _synonyms(tags: Mapping[str, Sequence[str]]) -> tuple[Synonym, ...]:
    names = tags.get("name", ())
    synonyms = {name: Synonym(name) for name in names if name != names[0]} if len(names) > 1 else {}
    for scope in SCOPES:
        for text in tags.get(scope, ()):
            if text and text not in synonyms and not _INCHI.match(text):
                synonyms[text] = Synonym(text, scope)
    return tuple(sorted(synonyms.values()))


def _others(identifiers: Sequence[str], itself: str) -> tuple[str, ...]:
    if len(identifiers) == 1 and identifiers[0] not in (itself, ""):  # the usual case, at a third of the cost
        return (identifiers[0],)
    return tuple(sorted({*identifiers} - {itself, ""}))


def _merged(parts: list[Concept]) -> Concept:
    """Stanzas or rows with one id describe one concept. The first name stays, and later ones become synonyms."""
    tags = new_tags()
    for part in parts:
        tags["name"] += filter(None, [part.name])
        tags["def"] += filter(None, [part.definition])
        tags["is_a"] += part.parents
        tags["alt_id"] += part.alt_ids
        tags["xref"] += part.xrefs
        tags["relationship"] += map(" ".join, part.relations)
        tags["replaced_by"] += part.replaced_by
        tags["is_obsolete"].append(str(part.obsolete))
        for text, scope in part.synonyms:
            tags[scope].append(text)
    return _concept(parts[0].id, tags)
