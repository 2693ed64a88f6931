"""OWL in RDF/XML, streamed: only one top-level element is in memory at a time. Imports are not followed."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from reel_db.errors import InputError
from reel_db.loaders import rdf
from reel_db.loaders.draft import Draft, Tags, is_structure, new_tags

# Names are whole IRIs here: expat joins each namespace to its local name.
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_OWL = "http://www.w3.org/2002/07/owl#"
_XML = "http://www.w3.org/XML/1998/namespace"
_SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
_CLASSES = {_OWL + "Class", "http://www.w3.org/2000/01/rdf-schema#Class"}
_PROPERTIES = {_OWL + "ObjectProperty", _OWL + "TransitiveProperty"}
_NAMESPACE = re.compile(r"(https?|urn|file):[^\s<>&%]{1,120}")

MAX_DEPTH = 100  # class expressions nest about ten deep
MAX_ELEMENT = 2_000_000  # characters of one top-level element; a class with hundreds of synonyms has under 100,000


def read_owl(blocks: Iterable[str], draft: Draft) -> None:
    elements = _Elements(draft)
    for element in elements.read(blocks):
        kinds = {element.tag, *(_target(child) for child in element if child.tag == _RDF + "type")}
        iri = elements.resolve(_subject(element))
        if _OWL + "Ontology" in kinds and not draft.title:
            draft.title = iri
            draft.version = _value(element, "versionIRI") or _value(element, "versionInfo")
        elif element.tag == _OWL + "Axiom":
            _drop_structure(element, elements, draft)
        elif kinds & _PROPERTIES:
            draft.relation_names[rdf.contract(iri)] = _value(element, "label")
        elif _subject(element) and (kinds & _CLASSES or rdf.contract(iri) in draft.concepts):
            rdf.add_class(draft, iri, _tags(element, elements))


def _tags(element: Element, elements: "_Elements") -> Tags:
    tags = new_tags()
    for child in sorted(element, key=_is_foreign):  # so that the English label is the name
        if child.tag != _SUBCLASS:
            rdf.annotate(tags, child.tag, _text(child))
        elif parent := _target(child):
            rdf.relate(tags, "is_a", elements.resolve(parent))
        elif (
            len(child)
            and (relation := _value(child[0], "onProperty"))
            and (target := _value(child[0], "someValuesFrom"))
        ):
            rdf.relate(tags, elements.resolve(relation), elements.resolve(target))
    return tags


def _drop_structure(axiom: Element, elements: "_Elements", draft: Draft) -> None:
    """A synonym's type comes after its class, in an axiom of its own."""
    if is_structure(rdf.local_name(_value(axiom, "hasSynonymType"))):
        concept = draft.concepts.get(rdf.contract(elements.resolve(_value(axiom, "annotatedSource"))))
        if concept:
            text = _value(axiom, "annotatedTarget")
            concept.synonyms = tuple(synonym for synonym in concept.synonyms if synonym.text != text)


def _is_foreign(element: Element) -> bool:
    return not element.get(_XML + "lang", "en").lower().startswith("en")


def _subject(element: Element) -> str:
    local = element.get(_RDF + "ID")
    return f"#{local}" if local else element.get(_RDF + "about", "")


def _target(element: Element) -> str:
    """The IRI that a property points to, by attribute or by a nested element."""
    return element.get(_RDF + "resource") or (_subject(element[0]) if len(element) else "")


def _text(element: Element) -> str:
    return _target(element) or (element.text or "").strip()


def _value(element: Element, name: str) -> str:
    return next((_text(child) for child in element if child.tag.endswith("#" + name)), "")


class _Elements:
    """The children of rdf:RDF. Expat fetches nothing, and no entity is allowed that is more than a namespace."""

    def __init__(self, draft: Draft) -> None:
        self._path = draft.path
        self._base = ""
        self._depth = 0
        self._builder = TreeBuilder()
        self._done: list[Element] = []
        self._parser = expat.ParserCreate(namespace_separator="")
        self._parser.buffer_text = True
        self._parser.specified_attributes = True  # a default from the DTD would be copied to every element
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.EntityDeclHandler = self._check_entity
        self._parser.SkippedEntityHandler = lambda name, _: self._check_entity(name, False, None)

    def resolve(self, iri: str) -> str:
        return iri if ":" in iri else urljoin(self._base, iri)

    def read(self, blocks: Iterable[str]) -> Iterator[Element]:
        pending = 0
        try:
            for number, block in enumerate(blocks):
                self._parser.Parse(block if number else block.lstrip())
                pending = 0 if self._done else pending + len(block)
                if pending > MAX_ELEMENT:
                    raise self._refusal(f"an element of over {MAX_ELEMENT:,} characters")
                yield from self._done
                self._done.clear()
            self._parser.Parse("", True)
        except expat.ExpatError as error:
            raise InputError(f"{self._path} is cut short or is not valid XML ({error}): get a whole copy.") from error
        yield from self._done

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth == 1:
            if tag != _RDF + "RDF":
                raise self._refusal(f"<{rdf.local_name(tag)}> as its root, so it is not RDF/XML")
            self._base = attributes.get(_XML + "base", "")
            return
        if self._depth > MAX_DEPTH:
            raise self._refusal(f"elements nested over {MAX_DEPTH} deep")
        if self._depth == 2:
            self._builder = TreeBuilder()
            self._parser.CharacterDataHandler = self._builder.data
        self._builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if self._depth:
            element = self._builder.end(tag)
            if self._depth == 1:
                self._done.append(element)
                self._parser.CharacterDataHandler = None

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        """Protégé shortens namespaces with entities. These hold no other entity, so nothing can grow or be fetched."""
        if is_parameter or value is None or not _NAMESPACE.fullmatch(value):
            raise self._refusal(f"an XML entity, {name}, that is not a namespace's address")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._path} has {cause}: save the ontology as OBO or RDF/XML, with ROBOT or Protégé.")
