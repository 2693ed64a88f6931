"""From labelled documents to the examples that the projection and the ranker's two networks are fitted on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, blocks, run_starts
from reel_db.data import Document, Mention
from reel_db.index import hierarchy
from reel_db.index.concepts import Index
from reel_db.learning import corpus
from reel_db.learning.features import Features, joined
from reel_db.learning.model import Model
from reel_db.learning.network import list_softmax
from reel_db.learning.targets import ListTargets
from reel_db.linker.auto.lexicon import MAX_SYMBOL, Lexicon
from reel_db.linker.auto.matching import BLOCK, Listing
from reel_db.linker.auto.method import Auto
from reel_db.linker.auto.projection import Projection
from reel_db.linker.auto.readings import Kind, read_all
from reel_db.linker.auto.swaps import Usage
from reel_db.linker.auto.training.projection import Example
from reel_db.linker.auto.weights import Weights
from reel_db.linker.coherence import disambiguation_graph, nodes_of, python_coherence
from reel_db.linker.graph import Graph, JointGraph
from reel_db.linker.method import Surfaces

# The weight of a document's unannotated phrases, which teach "no link", beside a mention's.
DECOY_WEIGHT = 0.3
DECOYS_PER_DOCUMENT = 2

_PHRASE = re.compile(r"\b[a-z]{5,}(?: [a-z]{4,})?\b")
# With such a reading, a short form's label says nothing about its own letters.
_EXPLAINING = (Kind.INITIALS, Kind.BESIDE, Kind.FORMULA, Kind.KNOWN)

Gold = tuple[int, ...]
Lists = tuple[Features, ListTargets]


def together(parts: Sequence[Lists]) -> Lists:
    return joined([features for features, _ in parts]), ListTargets.join([targets for _, targets in parts])


class Labelled(NamedTuple):
    """The surface forms of some documents, with their concepts."""

    surfaces: Surfaces
    gold: list[Gold]
    weight: Floats  # 0 where a form has no usable label


@dataclass
class TrainingSet:
    """Documents to learn from, with a model and a projection that have not seen them."""

    index: Index
    graph: Graph
    documents: Sequence[Document]
    allowed: Bools | None = None
    model: Model | None = None
    projection: Projection = Projection.identity()  # noqa: RUF009 - it is never changed
    usage: Usage | None = None  # in place of the weights' own
    weight: float = 1.0
    presumed: bool = False  # its mentions are only presumed to have no concept, so an exact name is no evidence
    lacking: bool = False  # the ontology lacks its mentions' concepts, and their gold ids are those concepts' parents

    @cached_property
    def labelled(self) -> Labelled:
        """A form weighs the square root of its count, since a document's repeats are hardly further evidence."""
        resolved = self.index.resolve(corpus.gold_counts(self.documents))
        labels: dict[tuple[int, str], Counter[Gold]] = {}
        for n, document in enumerate(self.documents):
            for mention in document.mentions:
                votes = labels.setdefault((n, mention.text), Counter())
                concepts = tuple(number for identifier in mention.gold or () for number in resolved.get(identifier, ()))
                if concepts or mention.gold == ():
                    votes[concepts] += 1
        usual = [votes.most_common(1)[0] if votes else ((), 0) for votes in labels.values()]
        owners, contexts = np.array([n for n, _ in labels], int), [document.text for document in self.documents]
        surfaces = Surfaces([text for _, text in labels], owners, contexts)
        return Labelled(surfaces, [gold for gold, _ in usual], np.sqrt([count for _, count in usual]))

    def decoys(self) -> "TrainingSet":
        """The documents with, in place of their mentions, a few phrases that share no word with those."""
        random, documents = np.random.default_rng(0), []
        for document in self.documents:
            mentioned = " ".join(mention.text for mention in document.mentions).lower()
            phrases = _PHRASE.findall(document.text)
            drawn = [phrases[n] for n in random.permutation(len(phrases))[:DECOYS_PER_DOCUMENT]]
            chosen = [Mention(p, gold=()) for p in drawn if not any(word[:5] in mentioned for word in p.split())]
            documents.append(replace(document, mentions=chosen))
        return replace(self, documents=documents, weight=self.weight * DECOY_WEIGHT, presumed=True)

    def projection_examples(self, weights: Weights) -> list[Example]:
        lexicon = Lexicon.of(self.index, weights.vectors)
        return [
            Example(text, lexicon.concept_vectors[gold[0]], int(lexicon.label_keys(np.array(gold))[0]), weight)
            for (text, gold), weight in self._texts(weights).items()
            if len(gold) == 1 and (len(text) > MAX_SYMBOL or text[1:].islower())
        ]

    def matching_lists(self, weights: Weights) -> Iterator[Lists]:
        """A list for each distinct (main reading, label)."""
        for listing, gold, weight in self._listings(weights):
            right = _right(gold, listing.text, listing.concept)
            if self.lacking:
                # A parent that the text spells out is the best link there is. Other ancestors are not wrong.
                right &= listing.features["words.name_covered"] == 1
                kept = right | ~self._ancestors(gold, listing)
                listing, right = listing.take(kept), right[kept]
            yield weights.visible(listing.features), ListTargets(listing.text, right, weight, np.zeros(len(right)))

    def breadth_examples(self, weights: Weights) -> Iterator[tuple[Features, Bools, Floats]]:
        """The candidates that are the text's concept or above it: which are above, and how likely each is as a link."""
        for listing, gold, weight in self._listings(weights):
            features = weights.visible(listing.features)
            likely = list_softmax(weights.matching.logits(features)[:, 0], listing.text, len(weight))[0]
            broader = ~_right(gold, listing.text, listing.concept) | self.lacking
            rows = self._ancestors(gold, listing) & (listing.features["keys.same_words"] == 0)
            yield {key: values[rows] for key, values in features.items()}, broader[rows], np.sqrt(likely[rows])

    def _listings(self, weights: Weights) -> Iterator[tuple[Listing, list[Gold], Floats]]:
        matcher, examples = self._method(weights).matcher, list(self._texts(weights).items())
        for block in (examples[rows] for rows in blocks(len(examples), BLOCK) if examples):
            listing, amounts = matcher.listing([text for (text, _), _ in block]), np.array([w for _, w in block])
            weight = self._trusted(amounts, listing.text, listing.features["keys.same_words"] > 0)
            yield listing, [gold for (_, gold), _ in block], weight

    def _ancestors(self, gold: Sequence[Gold], listing: Listing) -> Bools:
        """Whether each candidate is one of its text's gold concepts, or lies above one."""
        text, concept = (
            np.array([(n, number) for n, numbers in enumerate(gold) for number in numbers], int).reshape(-1, 2).T
        )
        row, ancestor = hierarchy.ancestry(self.index, concept, 1.0).nonzero()
        return np.isin(listing.text << 32 | listing.concept, text[row] << 32 | ancestor)

    def context_lists(self, weights: Weights) -> Lists:
        """A list for each surface form of each document, or for each of its parts."""
        auto, (surfaces, gold, weight) = self._method(weights), self.labelled
        ranking = auto.propose(surfaces)
        nodes, rows = nodes_of(ranking.nodes, surfaces.document), ranking.rows
        edges = disambiguation_graph(nodes, JointGraph([(self.graph, 0), (auto, 0)]), auto.edges)
        features, offset = ranking.features(python_coherence(nodes, edges))
        weight = self._trusted(weight, rows.surface, rows.similarity == 1)[rows.surface[run_starts(ranking.group)]]
        right = _right(gold, rows.surface, rows.concept)
        return features, ListTargets(ranking.group, right, weight, offset)

    def _method(self, weights: Weights) -> Auto:
        changed = weights._replace(projection=self.projection, usage=self.usage or weights.usage)
        return Auto(self.index, self.allowed, self.model, changed)

    def _texts(self, weights: Weights) -> dict[tuple[str, Gold], float]:
        """The weight of each (main reading, label): the square root of its forms' total."""
        surfaces, labels, amounts = self.labelled
        totals: dict[tuple[str, Gold], float] = {}
        for readings, gold, amount in zip(read_all(surfaces, weights.parts, {}), labels, amounts.tolist(), strict=True):
            if amount and (readings[0][0] == Kind.DEFINED or all(kind not in _EXPLAINING for kind, _ in readings)):
                totals[readings[0][1], gold] = totals.get((readings[0][1], gold), 0) + amount
        return {key: total**0.5 for key, total in totals.items()}

    def _trusted(self, weight: Floats, example: Ints, exact: Bools) -> Floats:
        named = np.bincount(example, exact, len(weight)) > 0
        return self.weight * weight * ~(named & (self.presumed or self.lacking))


def _right(gold: Sequence[Gold], example: Ints, concept: Ints) -> Bools:
    keys = np.array([n << 32 | number for n, numbers in enumerate(gold) for number in numbers], int)
    return np.isin(example << 32 | concept, keys)
