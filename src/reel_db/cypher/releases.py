"""What a new release of an ontology changes in the stored one. Pure logic: `ontologies` runs the statements."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from reel_db.cypher.concepts import StoredConcept
from reel_db.data import Concept
from reel_db.errors import ConflictError
from reel_db.identity import digest
from reel_db.text.normalise import words

Edge = tuple[str, str, str]  # type, start id, end id

_RETIRED = re.compile(r"(.+)@[0-9a-f]{6}'*")


class Release:
    """The concepts of a file, ready to be compared with stored ones."""

    def __init__(self, concepts: list[Concept]) -> None:
        self.concepts = {concept.id: concept for concept in concepts}

    def edges(self) -> Iterable[Edge]:
        """Each edge whose two ends are in the file, once."""
        for concept in self.concepts.values():
            stated = [("IS_A", parent) for parent in concept.parents] + list(concept.relations)
            yield from ((kind, concept.id, end) for kind, end in dict.fromkeys(stated) if end in self.concepts)

    def refuse_if_unrelated(self, name: str, stored: Iterable[StoredConcept]) -> None:
        live = [old.concept for old in stored if not old.concept.obsolete]
        dropped = sum(old.id not in self.concepts for old in live)
        renamed = sum(old.id in self.concepts and not same_meaning(old, self.concepts[old.id]) for old in live)
        if 2 * (dropped + renamed) > len(live):
            raise ConflictError(
                f"This file would drop {dropped:,} and rename {renamed:,} of the {len(live):,} concepts stored as "
                f"{name!r}: load it under another --name, or give --replace to put it in their place."
            )

    def displaced(self, stored: Iterable[StoredConcept]) -> dict[str, StoredConcept]:
        """By id, the stored concepts whose id now means something else, each under the id that it retires to."""
        return {
            old.concept.id: StoredConcept(
                replace(old.concept, id=retired_id(old.concept), obsolete=True, replaced_by=()), True, old.added
            )
            for old in stored
            if self.reuses(old.concept)
        }

    def reuses(self, old: Concept) -> bool:
        """Whether the release gives the concept's id to something else, or its name to another id."""
        new = self.concepts.get(old.id)
        if not new or not old.name or new.name == old.name:
            return False
        return not same_meaning(old, new) or not (
            new.obsolete or new.id in self._by_label.get(old.name.casefold(), [new.id])
        )

    def namesakes(self, old: Concept) -> list[str]:
        """The live concepts that have its name as their label or, failing that, as an exact synonym."""
        return self._by_label.get(old.name.casefold()) or self._by_synonym.get(old.name.casefold(), [])

    def successors(self, ended: list[Concept], by_name: bool) -> dict[str, str]:
        """The live concept that each vanished or obsolete one became, where the release names exactly one.

        With `by_name`, and for a concept whose id was reused, ids are not trusted: one of the same name comes first.
        """
        found = {}
        for old in ended:
            heirs = (self.namesakes(old) if old.name and (by_name or is_retired(old.id)) else []) or self._heirs(old.id)
            if len(heirs) == 1:
                found[old.id] = heirs[0]
        return found

    def resolve(self, ids: Iterable[str]) -> dict[str, str]:
        """The one live concept that each id stands for here: its own, or that which it was merged into."""
        return self.successors([Concept(concept_id) for concept_id in ids], by_name=False)

    def aliases(self) -> dict[str, str]:
        """The same for every alt id and obsolete id."""
        alt_ids = (alt_id for concept in self.concepts.values() for alt_id in concept.alt_ids)
        return self.resolve({*alt_ids, *(concept.id for concept in self.concepts.values() if concept.obsolete)})

    @cached_property
    def _by_label(self) -> dict[str, list[str]]:
        return _owners((concept.name.casefold(), concept.id) for concept in self._live())

    @cached_property
    def _by_synonym(self) -> dict[str, list[str]]:
        exact = (
            (text, c.id) for c in self._live() for text in {s.text.casefold() for s in c.synonyms if s.scope == "EXACT"}
        )
        return _owners(exact)

    @cached_property
    def _merged_into(self) -> dict[str, list[str]]:
        return _owners((alt_id, concept.id) for concept in self._live() for alt_id in concept.alt_ids)

    def _live(self) -> Iterable[Concept]:
        return (concept for concept in self.concepts.values() if not concept.obsolete)

    def _heirs(self, concept_id: str) -> list[str]:
        """Follow replaced_by and alt ids to live concepts, through any chain or cycle of obsolete ones."""
        heirs, seen, pending = [], {concept_id}, [concept_id]
        while pending:
            current = pending.pop()
            concept = self.concepts.get(current)
            if concept and not concept.obsolete:
                heirs.append(current)
                continue
            following = set((concept and concept.replaced_by) or self._merged_into.get(current, ())) - seen
            seen |= following
            pending += following
        return heirs


def retired_id(concept: Concept) -> str:
    return f"{concept.id}@{digest(concept.name)[:6]}"


def is_retired(concept_id: str) -> bool:
    return bool(_RETIRED.fullmatch(concept_id))


def same_meaning(old: Concept, new: Concept) -> bool:
    """Whether one's name is still a name of the other, or the rest of the concept shows that it was only renamed.

    Obsolete terms lose their name, or get a prefix to it.
    """
    if old.name == new.name or not old.name:
        return True
    if new.obsolete and (not new.name or old.name.casefold() in new.name.casefold()):
        return True
    before, after = _names(old), _names(new)
    if old.name.casefold() in after or new.name.casefold() in before or words(old.name) == words(new.name):
        return True
    # The label is gone, so it takes most of the synonyms, or the definition.
    return 2 * len(before & after) > len(before) - 1 or (bool(old.definition) and old.definition == new.definition)


def _names(concept: Concept) -> set[str]:
    return {concept.name.casefold(), *(synonym.text.casefold() for synonym in concept.synonyms)}


def _owners(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    owners = defaultdict(list)
    for label, concept_id in pairs:
        if label:
            owners[label].append(concept_id)
    return owners
