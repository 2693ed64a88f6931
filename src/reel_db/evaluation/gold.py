"""What a corpus's gold ids stand for in the ontologies in use."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reel_db.data import ConceptKey, Document, Link, Mention
from reel_db.errors import InputError
from reel_db.index import routing
from reel_db.index.concepts import Index

# The concepts that one gold id accepts. There are several where it is an alt id that several terms share.
Accepted = frozenset[ConceptKey]


@dataclass(frozen=True)
class Coverage:
    """Which of a corpus's mentions can be scored. The four counts of mentions add up to all of them."""

    documents: int
    scored: int
    unserved: dict[str, int]  # mentions by type, of the types that no ontology in use serves
    without_gold: int
    unknown: int  # mentions whose every gold id the vocabulary lacks
    gold_ids: int  # distinct, on mentions of the served types
    unknown_ids: list[str]


def keys(links: Iterable[Link]) -> list[ConceptKey]:
    return [ConceptKey(link.ontology, link.id) for link in links]


class Gold:
    """A corpus with its gold ids resolved, each in the ontologies that serve its mention's type."""

    def __init__(self, documents: Sequence[Document], indexes: Sequence[Index]) -> None:
        self.documents = documents
        self.indexes = {index.info.name: index for index in indexes}
        self.labels: dict[ConceptKey, str] = {}
        self._mentions = [mention for document in documents for mention in document.mentions]
        self._serving = {kind: routing.serving(indexes, kind) for kind in {m.type for m in self._mentions}}
        self._accepted: dict[tuple[str | None, str], Accepted] = {}
        for kind, identifier in {(m.type, identifier) for m in self._mentions for identifier in m.gold or ()}:
            if self._serving[kind]:
                self._accepted[kind, identifier] = frozenset()
        for index in indexes:
            self._resolve_in(index)

    def _resolve_in(self, index: Index) -> None:
        resolved = index.resolve(identifier for _, identifier in self._accepted)
        for kind, identifier in self._accepted:
            if identifier in resolved and index in self._serving[kind]:
                found = {ConceptKey(index.info.name, index.ids[n]): index.labels[n] for n in resolved[identifier]}
                self._accepted[kind, identifier] |= found.keys()
                self.labels |= found

    def of(self, mention: Mention) -> list[Accepted]:
        """What each of the mention's known gold ids accepts. A mention with none is not scored."""
        return [found for gold in mention.gold or () if (found := self._accepted.get((mention.type, gold)))]

    def coverage(self) -> Coverage:
        served = [mention for mention in self._mentions if self._serving[mention.type]]
        annotated = [mention for mention in served if mention.gold]
        scored = sum(bool(self.of(mention)) for mention in annotated)
        ids = {identifier for _, identifier in self._accepted}
        return Coverage(
            documents=len(self.documents),
            scored=scored,
            unserved=dict(Counter(m.type or "" for m in self._mentions if not self._serving[m.type]).most_common()),
            without_gold=len(served) - len(annotated),
            unknown=len(annotated) - scored,
            gold_ids=len(ids),
            unknown_ids=sorted(ids - {identifier for (_, identifier), found in self._accepted.items() if found}),
        )

    def check(self) -> None:
        """Refuse a corpus on which any figure would mislead."""
        known = [found for found in self._accepted.values() if found]
        if not any(mention.gold for mention in self._mentions):
            raise InputError("No mention has a gold id, and reel-db's own links are none: give an annotated corpus.")
        if not known:
            raise InputError(
                f"No gold id of the corpus is in {', '.join(self.indexes)}, for a type served there: "
                "use the ontology that the corpus was annotated with."
            )
        # Two releases of OntoBiotope give the same ids to other concepts.
        clashes = [found for found in known if self._clashes(found)]
        if 2 * len(clashes) > len(known):
            names = " and ".join(sorted({key.ontology for found in clashes for key in found}))
            raise InputError(f"The gold ids name other concepts in {names}: choose the corpus's own with --ontology.")

    def _clashes(self, accepted: Accepted) -> bool:
        ontologies = {key.ontology for key in accepted}
        return len(ontologies) > 1 and len({self.labels[key].casefold() for key in accepted}) == len(accepted)
