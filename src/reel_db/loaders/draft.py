"""An ontology while it is being read. Each format reports terms in OBO's words, and they become concepts here."""

import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from reel_db.errors import InputError
from reel_db.loaders.reading import Faults
from reel_db.model import Concept, Synonym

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
        self._repeats: defaultdict[str, list[Concept]] = defaultdict(list)

    def add(self, identifier: str, tags: Mapping[str, Sequence[str]]) -> None:
        concept = _concept(sys.intern(identifier), tags)
        if self.concepts.setdefault(concept.id, concept) is not concept:
            self._repeats[concept.id].append(concept)
        if len(self.concepts) > MAX_CONCEPTS:
            raise InputError(f"{self.path} has over {MAX_CONCEPTS:,} concepts: load the branch that you need.")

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
        if ":" in relation:
            relation = _RELATION_NAMES.get(relation) or self.relation_names.get(relation) or relation
        spelled = "_".join(
            re.findall(r"[A-Z0-9]+", re.split("[#/]", relation)[-1].upper() if "://" in relation else relation.upper())
        )
        return spelled if spelled[:1].isalpha() and spelled not in _OUR_RELATIONS else f"ONTOLOGY_{spelled}"


def _concept(identifier: str, tags: Mapping[str, Sequence[str]]) -> Concept:
    """Values are sorted, so that an ontology gives equal concepts in every format."""
    concept = Concept(identifier)
    synonyms = {text: scope for scope in reversed(SCOPES) if scope in tags for text in tags[scope]}
    if names := tags.get("name"):
        concept.name = names[0]
        synonyms.update((name, "EXACT") for name in names[1:] if name != concept.name)
    if synonyms:
        concept.synonyms = tuple(
            [Synonym(*pair) for pair in sorted(synonyms.items()) if pair[0] and not _INCHI.match(pair[0])]
        )
    if definitions := tags.get("def"):
        concept.definition = definitions[0]
    if parents := tags.get("is_a"):
        concept.parents = _others(parents, identifier)
    if alt_ids := tags.get("alt_id"):
        # CTD writes the Disease Ontology's ids as DO:DOID:1234.
        concept.alt_ids = _others([alt.replace("DO:DOID:", "DOID:") for alt in alt_ids], identifier)
    if xrefs := tags.get("xref"):
        concept.xrefs = tuple(sorted(set(xrefs)))
    if relations := tags.get("relationship"):
        pairs = (relation.partition(" ") for relation in relations)
        concept.relations = tuple([(sys.intern(kind), sys.intern(target)) for kind, _, target in pairs])
    if replacements := tags.get("replaced_by"):
        concept.replaced_by = _others(replacements, identifier)
    if flags := tags.get("is_obsolete"):
        concept.obsolete = any(flag.lower() in ("true", "1", "yes") for flag in flags)
    return concept


def _others(identifiers: Sequence[str], own: str) -> tuple[str, ...]:
    return tuple(sorted({*map(sys.intern, identifiers)} - {own, ""}))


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
