"""From a batch's pairs to its evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from reel_db.arrays import Arrays, Floats, Ints, best_rows
from reel_db.data import RELATION_TYPES, Evidence
from reel_db.learning.features import Features
from reel_db.learning.network import Network, sigmoid, softmax
from reel_db.relations.shipped.pairs import EntityPairs
from reel_db.relations.shipped.reading import Outline
from reel_db.relations.shipped.standing import Standing, highest
from reel_db.relations.shipped.words import SLOT_BITS, Bag, Words

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
CAUSES, TREATS, ASSOCIATED, DENIED = range(4)  # the columns of a reading; the first three are RELATION_TYPES
# The network was fitted to abstracts, which have this many sentences or more. In a shorter text the reader counts for
# more, up to this share, since a concept's standing says nothing there.
ABSTRACT, READER_SHARE = 6, 0.85
# A reading this likely is plain, and one under the second figure is absent.
PLAIN, ABSENT = 0.8, 0.2
# "Cisplatin-induced nephrotoxicity" counts even as an aside, which the corpora leave unmarked: a reading this likely,
# of mentions at most so many words apart, scores at least so much.
STATED, STATED_GAP, STATED_SCORE = 0.95, 4, 0.4
# Halfway between BC5CDR, which marks only the main findings, and BioRED, which marks more.
STRICTNESS = 0.5


@dataclass
class ExtractorWeights:
    reader: Network
    slots: Ints  # the features that the linear models know, ascending
    table: Floats  # for each, a weight for each relation type in the model of its own bag, and in that of all bags
    network: Network
    thresholds: Floats  # for each relation type

    @cached_property
    def row_of_slot(self) -> Ints:
        rows = np.full(1 << SLOT_BITS, -1, np.int32)
        rows[self.slots] = np.arange(len(self.slots))
        return rows

    def arrays(self) -> Arrays:
        plain: Arrays = {"slots": self.slots.astype(np.int32), "table": self.table.astype(np.float16)}
        return plain | {"thresholds": self.thresholds} | self.reader.pack("reader") | self.network.pack("network")


@cache
def shipped_weights() -> ExtractorWeights:
    with np.load(WEIGHTS_FILE) as file:
        arrays = dict(file)
    reader, network = Network.unpack(arrays, "reader"), Network.unpack(arrays, "network")
    return ExtractorWeights(reader, arrays["slots"], arrays["table"].astype(float), network, arrays["thresholds"])


class Scorer:
    """The steps of scoring one batch, apart, so that fitting can take each in turn."""

    def __init__(self, pairs: EntityPairs, reader: Network) -> None:
        self.pairs = pairs
        outline, self._standing = Outline(pairs), Standing(pairs)
        self._readings = softmax(reader.sparse_logits(outline.features()))[:, 1:]
        self._features = self._standing.of_entities() | self._standing.of_meetings(self._readings) | outline.cues()
        words = Words(pairs, outline)
        ends = {"chemical": pairs.chemical, "disease": pairs.disease}
        # Each bag, with the row of it that each pair takes under each name.
        self.bags: list[tuple[Bag, dict[str, Ints]]] = [
            (words.meetings(), {"shared words": np.arange(len(pairs))}),
            (words.contexts(), {f"{end}'s context": rows for end, rows in ends.items()}),
            (words.names(), {f"{end}'s name": rows for end, rows in ends.items()}),
        ]

    def linear_scores(self, weights: ExtractorWeights) -> Features:
        types = len(RELATION_TYPES)
        scores: Features = {"all words": np.zeros((len(self.pairs), types))}
        for bag, uses in self.bags:
            rows = weights.row_of_slot[bag.slots]
            known = np.flatnonzero(rows >= 0)
            entries = bag.values[known], (bag.rows[known], rows[known])
            sums = sparse.coo_array(entries, shape=(bag.size, len(weights.table))) @ weights.table
            for name, taken in uses.items():
                scores[name] = sums[taken, :types]
                scores["all words"] = scores["all words"] + sums[taken, types:]
        return scores

    def features(self, linear: Features, strictness: Floats) -> Features:
        likely = sigmoid(linear["all words"][:, :ASSOCIATED] - 1.0)
        return self._features | linear | self._standing.against_rivals("words", likely) | {"strictness": strictness}

    def probabilities(self, logits: Floats) -> Floats:
        """Of each relation type for each pair: the network's, held to what the sentences plainly say."""
        pairs = self.pairs
        read = highest(pairs.pair[pairs.in_sentence], self._readings, len(pairs))
        lines = pairs.lines[pairs.first[pairs.nearest], None]
        share = READER_SHARE * np.clip((ABSTRACT - lines) / (ABSTRACT - 2), 0, 1)
        chances: Floats = (1 - share) * softmax(logits)[:, 1:] + share * read[:, :DENIED]
        for kind, contrary in ((CAUSES, [TREATS, DENIED]), (TREATS, [CAUSES, DENIED]), (ASSOCIATED, [DENIED])):
            chances[(read[:, kind] < ABSENT) & (read[:, contrary].max(axis=1) > PLAIN), kind] = 0
        near = pairs.gap[pairs.in_sentence, None] <= STATED_GAP
        stated = highest(pairs.pair[pairs.in_sentence], self._readings * near, len(pairs))[:, :ASSOCIATED] > STATED
        chances[:, :ASSOCIATED] = np.maximum(chances[:, :ASSOCIATED], STATED_SCORE * stated)
        return chances

    def evidence(self, chances: Floats, thresholds: Floats) -> Iterator[tuple[int, Evidence]]:
        """Each pair that passes, with its document's number, at the meeting that reads most like its type."""
        pairs = self.pairs
        kinds = (chances / thresholds).argmax(axis=1)
        scores = chances[np.arange(len(pairs)), kinds]
        fit = 1 + 1 / (pairs.gap + 10)  # the nearer of two that read alike
        readable = pairs.in_sentence
        fit[readable] += self._readings[np.arange(len(readable)), kinds[pairs.pair[readable]]]
        fit[readable] -= self._readings[:, DENIED] / 2
        kept = np.flatnonzero(scores >= thresholds[kinds])
        best = best_rows(pairs.pair, fit, 1)[kept]
        first, second = pairs.first[best], pairs.second[best]
        document, start, _ = pairs.text.sentence_ranges(pairs.sentence[first])
        end = pairs.text.sentence_ranges(pairs.text.sentence[pairs.spans.last[second]])[2]
        start, end = np.minimum(start, pairs.start[first]), np.maximum(end, pairs.end[second])
        ends = np.where(pairs.is_chemical[first], (first, second), (second, first))
        columns = (
            document,
            kinds[kept],
            scores[kept].round(3),
            start,
            end,
            *ends,
            *pairs.start[ends],
            *pairs.end[ends],
        )
        for n, kind, score, opens, closes, a, b, a_start, b_start, a_end, b_end in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            spans = (opens, closes), (a_start, a_end), (b_start, b_end)
            yield n, Evidence(pairs.links[a], pairs.links[b], RELATION_TYPES[kind], score, *spans)


def find_evidence(pairs: EntityPairs, weights: ExtractorWeights) -> Iterator[tuple[int, Evidence]]:
    if len(pairs):
        scorer = Scorer(pairs, weights.reader)
        features = scorer.features(scorer.linear_scores(weights), np.full(len(pairs), STRICTNESS))
        yield from scorer.evidence(scorer.probabilities(weights.network.logits(features)), weights.thresholds)
