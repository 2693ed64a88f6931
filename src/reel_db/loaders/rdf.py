"""OWL and SKOS, in RDF/XML, Turtle, N-Triples or JSON-LD. Imports are not followed, and nothing is fetched."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from urllib.parse import unquote

from pyoxigraph import Literal, RdfFormat, parse

from reel_db.errors import InputError
from reel_db.loaders import annotations
from reel_db.loaders.annotations import contract, local_name
from reel_db.loaders.draft import Draft, Tags, is_structure, new_tags
from reel_db.loaders.reading import Joined

_OWL, _SKOS = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2004/02/skos/core#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_CLASSES = (f"{_OWL}Class", "http://www.w3.org/2000/01/rdf-schema#Class", f"{_SKOS}Concept")
_PROPERTIES = (f"{_OWL}ObjectProperty", f"{_OWL}TransitiveProperty")
# For relative IRIs in a file that names no base. It is taken off again.
_BASE = "file:///"
# The triples that give a class its place or say what another node means, by their predicate's local name.
_STRUCTURE = (
    *("subClassOf", "broader", "narrower", "exactMatch", "equivalentClass", "intersectionOf", "first", "rest"),
    *("onProperty", "someValuesFrom", "subPropertyOf", "literalForm", "versionIRI", "versionInfo"),
    *("annotatedSource", "annotatedTarget", "hasSynonymType"),
)
# An ontology's own property for synonyms is known by its name, by its label, or by the property that it refines.
_SYNONYMS = re.compile(r"synonym(?![_ ]?(type|source))|full[_ ]syn|alt(ernative)?[_ ]?(label|term|name)", re.IGNORECASE)
_MAX_SYNONYM = 300  # characters; a longer value of an unknown property is prose, and is not kept
_WORDS = re.compile(r"[^\W\d_]{3}")  # in an IRI's last part that is a name, not a code
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])|_+")

_DECLARATION = re.compile(r"\s*(<\?xml[^>]*>)?")  # it may name an encoding, and the text is decoded already
_ENTITY = re.compile(r"""<\s*!ENTITY(?!\s+[\w.-]{1,60}\s+(["'])(?:https?|urn|file):[^\s<>&%"']{1,120}\1\s*>)""")
_MAX_ENTITY = 1_000  # characters of a declaration, with any spaces in it
_ROOT = re.compile(r"<([\w.:-]+)[\s>/]")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def read_rdf(head: str, rest: Iterable[str], syntax: str, draft: Draft) -> None:
    """`syntax` is a file extension that pyoxigraph knows."""
    blocks = _xml_blocks(head, rest, draft) if syntax == "rdf" else chain([head], rest)
    form, graph = RdfFormat.from_extension(syntax), _Triples()
    try:
        for subject, predicate, value, _ in parse(Joined(blocks), form, base_iri=_BASE, lenient=True):
            if hasattr(subject, "value") and hasattr(value, "value"):  # else it is a triple about a triple
                graph.add(subject.value, predicate.value, value)
    except SyntaxError as error:
        raise InputError(f"{draft.path} is cut short or is not valid {form} ({error}): get a whole copy.") from error
    graph.fill(draft)


def _xml_blocks(head: str, rest: Iterable[str], draft: Draft) -> Iterator[str]:
    """The text, with the checks that the parser leaves out: its root, its entities and its end."""
    remedy = "save the ontology as OBO, RDF/XML or Turtle, with ROBOT or Protégé"
    root = next(iter(_ROOT.findall(_COMMENT.sub("", head))), "")
    if root and root.rpartition(":")[2] != "RDF":
        raise InputError(f"{draft.path} has <{root}> as its root, so it is not RDF/XML: {remedy}.")
    waiting, closed = _DECLARATION.sub("", head, 1), False
    for block in chain(filter(None, rest), [""]):
        text = waiting + block[:_MAX_ENTITY]
        # Protégé shortens namespaces with entities. Those hold no other entity, so nothing can grow or be fetched.
        if "!ENTITY" in text and (entity := _ENTITY.search(text)) and entity.start() < len(waiting):
            raise InputError(f"{draft.path} has an XML entity that is not a namespace's address: {remedy}.")
        closed = closed or "RDF>" in text
        yield waiting
        waiting = block
    if not closed:
        raise InputError(f"{draft.path} is cut short, since it does not close its root element: get a whole copy.")


class _Triples:
    """What is kept of a file's triples, which may come in any order."""

    def __init__(self) -> None:
        self._typed: dict[str, dict[str, None]] = {kind: {} for kind in (*_CLASSES, *_PROPERTIES, f"{_OWL}Ontology")}
        self._structure: dict[str, dict[str, list[str]]] = {name: {} for name in _STRUCTURE}
        self._values: defaultdict[str, list[tuple[bool, str, str]]] = defaultdict(list)  # foreign, predicate, value
        self._name_of = cache(local_name)

    def add(self, subject: str, predicate: str, node: object) -> None:
        value, name = node.value, self._name_of(predicate)  # type: ignore[attr-defined]
        if predicate == _TYPE:
            if value in self._typed:
                self._typed[value][subject] = None
        elif name in self._structure:
            self._structure[name].setdefault(subject, []).append(value)
        elif ":" in subject:  # a blank node's other values are notes on a statement
            is_text = isinstance(node, Literal)
            if annotations.is_kept(name) or (is_text and len(value) <= _MAX_SYNONYM):
                foreign = isinstance(node, Literal) and not (node.language or "en").startswith("en")
                self._values[subject].append((foreign, name, value))

    def fill(self, draft: Draft) -> None:
        for iri in list(self._typed[f"{_OWL}Ontology"])[:1]:  # any others are its imports
            draft.title = iri.removeprefix(_BASE)
            draft.version = self._first("versionIRI", iri) or self._first("versionInfo", iri)
        for iri in (iri for kind in _PROPERTIES for iri in self._typed[kind]):
            draft.relation_names[contract(iri)] = self._label(iri)
        for parent, children in self._structure["narrower"].items():
            for child in children:
                self._structure["broader"].setdefault(child, []).append(parent)
        structures = {
            (self._first("annotatedSource", axiom), self._first("annotatedTarget", axiom))
            for axiom, kinds in self._structure["hasSynonymType"].items()
            if is_structure(local_name(kinds[0]))
        }
        classes = [iri for kind in _CLASSES for iri in self._typed[kind] if ":" in iri]
        mostly_labelled = 2 * sum(bool(self._label(iri)) for iri in classes) > len(classes)
        meant = self._synonym_properties()
        for iri in dict.fromkeys(classes):
            tags = self._tags(iri, meant, structures)
            # Among labelled classes, a bare one is only referred to.
            if "name" not in tags and "is_obsolete" not in tags and (tags or not mostly_labelled):
                _name_from_iri(iri, tags)
            annotations.add_class(draft, iri.removeprefix(_BASE), tags)

    def _tags(self, iri: str, meant: dict[str, str], structures: set[tuple[str, str]]) -> Tags:
        tags = new_tags()
        # English comes first, so that it gives the name.
        for _, name, value in sorted(self._values.pop(iri, ()), key=lambda entry: entry[0]):
            if (iri, value) not in structures or name == "label":
                annotations.annotate(tags, meant.get(name, name), self._first("literalForm", value) or value)
        for parent in (*self._all("subClassOf", iri), *self._all("broader", iri)):
            if ":" in parent:
                annotations.relate(tags, "is_a", parent.removeprefix(_BASE))
            elif (relation := self._first("onProperty", parent)) and ":" in (
                end := self._first("someValuesFrom", parent)
            ):
                annotations.relate(tags, relation, end.removeprefix(_BASE))
        if "is_a" not in tags:  # NCIt states a defined class's parents only in its definition
            for parent in (part for whole in self._all("equivalentClass", iri) for part in self._named_parts(whole)):
                annotations.relate(tags, "is_a", parent.removeprefix(_BASE))
        if iri in self._typed[f"{_SKOS}Concept"] and (matches := self._all("exactMatch", iri)):
            tags["xref"] += map(contract, matches)
        return tags

    def _named_parts(self, intersection: str) -> Iterator[str]:
        cell = self._first("intersectionOf", intersection)
        while parts := self._structure["first"].pop(cell, None):  # popped, so that a list in a loop ends
            yield from (part for part in parts if ":" in part)
            cell = self._first("rest", cell)

    def _synonym_properties(self) -> dict[str, str]:
        """For each property of the file's own that holds synonyms, the standard one that it stands for."""
        names = {name for values in self._values.values() for _, name, _ in values if not annotations.is_kept(name)}
        meant = {name: "altLabel" for name in names if _SYNONYMS.search(name)}
        for iri in {*self._values, *self._structure["subPropertyOf"]}:
            if (name := local_name(iri)) in names:
                general = local_name(self._first("subPropertyOf", iri))
                if annotations.is_synonym(general) or _SYNONYMS.search(self._label(iri)):
                    meant[name] = general if annotations.is_synonym(general) else "altLabel"
        return meant

    def _label(self, iri: str) -> str:
        return next((value for _, name, value in self._values.get(iri, ()) if name in ("label", "prefLabel")), "")

    def _all(self, name: str, subject: str) -> list[str]:
        return self._structure[name].get(subject, [])

    def _first(self, name: str, subject: str) -> str:
        return next(iter(self._all(name, subject)), "")


def _name_from_iri(iri: str, tags: Tags) -> None:
    """Protégé shows a class with no label by its IRI's last part. That in separate words is a synonym."""
    name = unquote(local_name(iri))
    if contract(iri) == iri and _WORDS.search(name):
        tags["name"].append(name)
        if (spaced := " ".join(_WORD_BREAK.sub(" ", name).split())) != name:
            tags["EXACT"].append(spaced)
