"""From raw pairs of ids to RELATED_TO edges, with the REEL paper's rule for pairs that leave an ontology.

Two diseases are related when one chemical is tied to both, and conversely. The far end need not be loaded.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from reel_db.data import ConceptKey, RelatedEdge, Relation, RelationSet
from reel_db.index.concepts import Index

SHARED = "SHARED_PARTNER"
# A far end tied to more concepts than this says nothing about any two of them, and its edges grow with the square.
# The busiest in the BC5CDR corpus has under 100.
MAX_PARTNERS = 300

Resolved = dict[str, dict[str, list[ConceptKey]]]  # ontology -> id -> the concepts that it stands for there


@dataclass(frozen=True)
class RelationReport:
    pairs: int
    untouched: int  # pairs with neither end in an ontology that they were loaded for
    direct: int  # edges between the two ends of a pair
    shared: int  # edges between concepts that share a far end


def relate(sets: Sequence[RelationSet], indexes: Sequence[Index]) -> list[RelatedEdge]:
    """The edges that these pairs imply among these ontologies, whatever order either was loaded in."""
    resolved = _resolve(sets, indexes)
    edges: dict[tuple[ConceptKey, ConceptKey, str, str], RelatedEdge] = {}
    partners: dict[tuple[str, str], dict[ConceptKey, str]] = defaultdict(dict)
    for pairs in sorted(sets, key=lambda pairs: pairs.source):
        for relation, ontology in product(pairs.relations, _scope(pairs, resolved)):
            for start, end in _ends(relation, ontology, resolved):
                edge = RelatedEdge(start, end, pairs.source, relation.type, "", relation.document, relation.sentence)
                edges.setdefault(edge[:4], edge)
            known = resolved[ontology]
            for near, far in ((relation.source, relation.target), (relation.target, relation.source)):
                for concept in known.get(near, ()) if far not in known else ():
                    partners[ontology, far].setdefault(concept, pairs.source)
    for (_, far), sources in sorted(partners.items()):
        for start, end in combinations(sorted(sources), 2) if len(sources) <= MAX_PARTNERS else ():
            edge = RelatedEdge(start, end, max(sources[start], sources[end]), SHARED, far)
            edges.setdefault(edge[:4], edge)
    return list(edges.values())


def report(pairs: RelationSet, indexes: Sequence[Index], edges: Sequence[RelatedEdge]) -> RelationReport:
    resolved = _resolve([pairs], indexes)
    known = {identifier for ontology in _scope(pairs, resolved) for identifier in resolved[ontology]}
    untouched = sum(relation.source not in known and relation.target not in known for relation in pairs.relations)
    shared = [bool(edge.via) for edge in edges if edge.source == pairs.source]
    return RelationReport(len(pairs.relations), untouched, shared.count(False), shared.count(True))


def _scope(pairs: RelationSet, resolved: Resolved) -> list[str]:
    return [name for name in resolved if name in pairs.ontologies or not pairs.ontologies]


def _resolve(sets: Sequence[RelationSet], indexes: Sequence[Index]) -> Resolved:
    ids = {end for pairs in sets for relation in pairs.relations for end in (relation.source, relation.target)}
    return {
        index.info.name: {
            identifier: [ConceptKey(index.info.name, index.ids[number]) for number in numbers]
            for identifier, numbers in index.resolve(ids).items()
        }
        for index in sorted(indexes, key=lambda index: index.info.name)
    }


def _ends(relation: Relation, ontology: str, resolved: Resolved) -> Iterator[tuple[ConceptKey, ConceptKey]]:
    """The pair's two concepts within the ontology or, where one end lies outside it, across to another."""
    known = resolved[ontology]

    def concepts(end: str, other_end: str) -> list[ConceptKey]:
        if end in known or other_end not in known:
            return known.get(end, [])
        return [key for other in resolved.values() if other_end not in other for key in other.get(end, ())]

    ends = product(concepts(relation.source, relation.target), concepts(relation.target, relation.source))
    return ((start, end) for start, end in ends if start != end)
