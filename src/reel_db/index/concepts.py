"""An ontology as arrays. A concept is known by its number, which is its place in id order."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from reel_db.arrays import Arrays, HashTable, Ints, Lists, Strings
from reel_db.data import Concept, ConceptKey, Ontology, OntologyInfo
from reel_db.text.normalise import TEXT_VERSION

# Gives back the arrays kept under a name, first building them if it has none.
ArrayCache = Callable[[str, Callable[[], Arrays]], Arrays]

# Where a name comes from, most trusted first. A name's kind is its place here.
NAME_KINDS = ("LABEL", "EXACT", "RELATED", "NARROW", "BROAD")


class Index:
    """Ids, names and edges. Each method adds the arrays that it needs with `part`."""

    def __init__(self, info: OntologyInfo, cache: ArrayCache, read: Callable[[], Ontology]) -> None:
        self.info = info
        self._cache = cache
        self._parts: dict[str, Arrays] = {}
        arrays = cache("concepts-2", lambda: _pack(read().concepts))
        self.ids = Strings(arrays, "ids")
        self.labels = Strings(arrays, "labels")
        self.parents = Lists(arrays, "parents")
        self.neighbours = Lists(arrays, "neighbours")  # targets of is_a and of every typed relation
        # The labels and synonyms of live concepts, in concept order, each label before its synonyms.
        self.names = Strings(arrays, "names")
        self.name_concept: Ints = arrays["name_concept"]
        self.name_kind: Ints = arrays["name_kind"]
        # Each concept's ids in other vocabularies, as its file spells them, in concept order.
        self.xrefs = Strings(arrays, "xrefs")
        self.xref_concept: Ints = arrays["xref_concept"]
        self._numbers = HashTable(arrays, "numbers")
        self._successors = HashTable(arrays, "successors")

    def __len__(self) -> int:
        return len(self.ids)

    def part(self, name: str, build: Callable[["Index"], Arrays]) -> Arrays:
        """Arrays derived from this index, built once. Give the name a new suffix whenever `build` changes."""
        if name not in self._parts:
            self._parts[name] = self._cache(f"{name}-t{TEXT_VERSION}", lambda: build(self))
        return self._parts[name]

    def numbers(self, ids: Sequence[str]) -> Ints:
        """Each id's number, or -1."""
        numbers = np.full(len(ids), -1)
        owners, found = self._numbers.find(ids)
        numbers[owners] = found
        return numbers

    def resolve(self, ids: Iterable[str]) -> dict[str, list[int]]:
        """What each known id stands for: its own concept or, if it was merged or replaced, its successors."""
        distinct = list(dict.fromkeys(ids))
        resolved: dict[str, list[int]] = {}
        for table in (self._numbers, self._successors):
            found: dict[str, list[int]] = {}
            owners, numbers = table.find(distinct)
            for owner, number in zip(owners.tolist(), numbers.tolist(), strict=True):
                found.setdefault(distinct[owner], []).append(number)
            resolved |= found
        return resolved


class Indexes:
    """Several indexes in name order, with their concepts numbered end to end."""

    def __init__(self, indexes: Iterable[Index]) -> None:
        self.each = sorted(indexes, key=lambda index: index.info.name)
        self.offsets = np.cumsum([0, *map(len, self.each)])

    def __len__(self) -> int:
        return int(self.offsets[-1])

    @cached_property
    def names(self) -> list[str]:
        return [index.info.name for index in self.each]

    def split(self, concepts: Ints) -> Iterable[tuple[Index, Ints, Ints]]:
        """For each index: which of `concepts` belong to it, and their numbers within it."""
        for index, offset in zip(self.each, self.offsets, strict=False):
            rows = np.flatnonzero((concepts >= offset) & (concepts < offset + len(index)))
            if len(rows):
                yield index, rows, concepts[rows] - offset

    def offset(self, index: Index) -> int:
        return int(self.offsets[self.each.index(index)])

    def numbers(self, ontologies: Sequence[str], ids: Sequence[str]) -> Ints:
        """The number of each (ontology, id), or -1."""
        numbers = np.full(len(ids), -1)
        for index in self.each:
            rows = np.array([row for row, name in enumerate(ontologies) if name == index.info.name], int)
            found = index.numbers([ids[row] for row in rows.tolist()])
            numbers[rows] = np.where(found < 0, -1, found + self.offset(index))
        return numbers

    def describe(self, concepts: Ints) -> dict[int, tuple[str, str, str]]:
        """The id, label and ontology of each concept."""
        distinct = np.unique(concepts)
        return {
            number: (identifier, label, index.info.name)
            for index, rows, local in self.split(distinct)
            for number, identifier, label in zip(
                distinct[rows].tolist(), index.ids.take(local), index.labels.take(local), strict=True
            )
        }

    def keys(self, concepts: Ints) -> list[ConceptKey]:
        described = self.describe(concepts)
        return [ConceptKey(described[number][2], described[number][0]) for number in concepts.tolist()]


def _pack(concepts: list[Concept]) -> Arrays:
    number = {concept.id: n for n, concept in enumerate(concepts)}
    parents = [[number[parent] for parent in c.parents if parent in number] for c in concepts]
    neighbours = [
        above + [number[target] for _, target in c.relations if target in number] if c.relations else above
        for c, above in zip(concepts, parents, strict=True)
    ]
    successors = _successors(concepts, number)
    return (
        Strings.pack("ids", number)
        | Strings.pack("labels", (concept.name for concept in concepts))
        | Lists.pack("parents", parents)
        | Lists.pack("neighbours", neighbours)
        | HashTable.pack("numbers", number)
        | HashTable.pack("successors", (old for old, _ in successors), [new for _, new in successors])
        | _pack_names(concepts)
        | _pack_xrefs(concepts)
    )


def _successors(concepts: list[Concept], number: dict[str, int]) -> list[tuple[str, int]]:
    """(id, live concept) for every id that was merged into, or replaced by, a live concept."""

    def live(identifier: str) -> bool:
        return identifier in number and not concepts[number[identifier]].obsolete

    merged = {(alt, n) for n, c in enumerate(concepts) if not c.obsolete for alt in c.alt_ids if not live(alt)}
    replaced = {(c.id, number[new]) for c in concepts if c.obsolete for new in c.replaced_by if live(new)}
    return sorted(merged | replaced)


def _pack_xrefs(concepts: list[Concept]) -> Arrays:
    """An alt id with another prefix is a cross-reference too: that is how MEDIC gives OMIM's and DOID's ids."""

    def foreign(concept: Concept) -> Iterable[str]:
        prefix = concept.id.partition(":")[0] + ":"
        return (alt for alt in concept.alt_ids if not alt.startswith(prefix) and alt not in concept.xrefs)

    xrefs = [() if c.obsolete else (*c.xrefs, *foreign(c)) if c.alt_ids else c.xrefs for c in concepts]
    counts = np.fromiter(map(len, xrefs), int, len(xrefs))
    return Strings.pack("xrefs", chain.from_iterable(xrefs)) | {
        "xref_concept": np.repeat(np.arange(len(concepts), dtype=np.int32), counts)
    }


def _pack_names(concepts: list[Concept]) -> Arrays:
    kind_of = {kind: n for n, kind in enumerate(NAME_KINDS)}
    names: list[str] = []
    kinds: list[int] = []
    counts = np.zeros(len(concepts), int)
    for n, concept in enumerate(concepts):
        if concept.obsolete:
            continue
        kind_by_name = {concept.name: 0} if concept.name else {}
        for text, scope in concept.synonyms:
            kind_by_name[text] = min(kind_by_name.get(text, len(NAME_KINDS)), kind_of[scope])
        names += kind_by_name
        kinds += kind_by_name.values()
        counts[n] = len(kind_by_name)
    return Strings.pack("names", names) | {
        "name_concept": np.repeat(np.arange(len(concepts), dtype=np.int32), counts),
        "name_kind": np.array(kinds, np.int8),
    }
