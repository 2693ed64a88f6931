"""What the ids of raw relation pairs mean, kept through `drop` and checked when an ontology is first loaded.

A pair holds two bare ids. While their ontology is loaded, its releases keep them current. When it is dropped, each set
of pairs notes the names that its ids had, so that an ontology loaded later cannot give them another meaning.
"""

import msgspec

from reel_db.cypher import concepts, relations
from reel_db.cypher.connection import Connection, Run
from reel_db.cypher.releases import Release, is_retired, retired_id
from reel_db.data import Concept

# The SET locks each set until it is written again.
SETS = """
MATCH (s:RelationSet) WHERE s.reel_key IS NOT NULL AND (s.ontologies = [] OR $name IN s.ontologies)
SET s.name = s.name
RETURN s.reel_key, s.sources, s.targets, s.reel_meanings, s.ontologies"""

SAVE = (
    "MATCH (s:RelationSet {reel_key: $key}) SET s.sources = $sources, s.targets = $targets, s.reel_meanings = $meanings"
)

Meanings = dict[str, tuple[str, str]]  # by id: the dropped ontology, and the concept's name there


def pair_ends(connection: Connection, name: str) -> set[str]:
    """The ids in the pairs that serve this ontology."""
    return {end for _, sources, targets, *_ in connection.run(SETS, name=name) for end in (*sources, *targets)}


def remember(connection: Connection, name: str) -> None:
    """Note what the pairs' ids mean in an ontology that is about to be dropped."""
    if not (ends := pair_ends(connection, name)):
        return
    release = Release([stored.concept for stored in concepts.stored_concepts(connection, name)])
    owners = {end: end for end in ends if end in release.concepts} | release.resolve(ends)
    meant = {end: (name, label) for end, owner in owners.items() if (label := release.concepts[owner].name)}

    def work(run: Run) -> None:
        for key, sources, targets, noted, _ in run(SETS, name=name):
            meanings = {end: meant[end] for end in {*sources, *targets} & meant.keys()} | _decoded(noted)
            _save(run, key, sources, targets, meanings)

    connection.transact(work)


def recall(connection: Connection, name: str, release: Release) -> None:
    """Before a first load, keep each pair from ids that the new ontology reads otherwise."""
    owners = release.resolve(pair_ends(connection, name))
    held: dict[str, set[str]] = {}  # of each other ontology, the pairs' ids that it has
    clashing = set()
    for other in concepts.read_catalog(connection).ontologies if owners else ():
        found = concepts.read_concepts(connection, other.name, sorted(owners))
        held[other.name] = {concept.id for concept in found}
        clashing |= {concept.id for concept in found if release.reuses(concept)}

    def work(run: Run) -> None:
        relations.follow(run, name, {end: end for end in clashing})  # which takes such sets away from this ontology
        for key, sources, targets, noted, scope in run(SETS, name=name):
            kept = {end for other, ends in held.items() if other in scope or not scope for end in ends}
            meanings, moves = _decoded(noted), {}
            for end, (dropped_from, label) in list(meanings.items()):
                if end in kept or not (end in owners or dropped_from == name or is_retired(end)):
                    continue
                del meanings[end]
                if end in owners and not release.reuses(Concept(owners[end], label)):
                    continue
                heirs = release.namesakes(old := Concept(end, label))
                moves[end] = heirs[0] if len(heirs) == 1 else retired_id(old) if end in owners else end
                if len(heirs) != 1:
                    meanings[moves[end]] = dropped_from, label
            sources, targets = ([moves.get(end, end) for end in ends] for ends in (sources, targets))
            _save(run, key, sources, targets, meanings)

    connection.transact(work)


def _decoded(noted: str | None) -> Meanings:
    return msgspec.json.decode(noted or "{}", type=Meanings)


def _save(run: Run, key: str, sources: list[str], targets: list[str], meanings: Meanings) -> None:
    noted = msgspec.json.encode(meanings, order="sorted").decode() if meanings else None
    run(SAVE, key=key, sources=sources, targets=targets, meanings=noted)
