"""What counts as a mention where no corpus of the ontology's kind has shown it."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from reel_db.arrays import Bools, Ints, among, spread
from reel_db.data import Mention
from reel_db.finder import english
from reel_db.finder.claims import Claims, LinkedClaims
from reel_db.finder.names import Verdict
from reel_db.finder.variants import CONJUNCTIONS, heads
from reel_db.finder.word_features import TaggerInput
from reel_db.index import hierarchy, routing
from reel_db.index.concepts import Index
from reel_db.text.tokens import Spans

# A variant is trusted if its head word heads this share of the names that have it: "ES cells", but not "cell barrier".
MIN_HEADSHIP = 0.3
# A synonym of one word is trusted from this many letters, unless it is an everyday word or a symbol.
MIN_SYNONYM = 5
# The least score of a link that the variants agree with, and the least from which it can be raised to that.
CONFIRMED, CONFIRMABLE = 0.5, 0.05


def weighed(given: TaggerInput, claims: Claims) -> Claims:
    """The general tagger's claims, with the ontology's word for its labels, its longer names and their variants.

    Which of these one corpus leaves unmarked does not carry over to another, so the tagger may only raise them.
    """
    text, hits, variants, spans = given.text, given.hits, given.variants, claims.spans
    assert variants
    meant = given.wording.short_forms.written_out(spans)
    verdicts = hits.spans.values_at(meant, hits.verdicts, Verdict.NONE)
    everyday = text.words.at(meant.first, english.is_everyday)
    telling = ~everyday & ~given.wording.capitals[meant.last] & (text.lengths[meant.last] >= MIN_SYNONYM)
    named = (verdicts == Verdict.LABEL) | (verdicts == Verdict.SYNONYM) & ((meant.sizes > 1) | telling)
    reworded = (spans.total(variants.roots == 0) > 0) & given.wording.ends_phrase[spans.last]
    headed = (spans.sizes == 1) | (variants.headship[heads(text, meant)] > MIN_HEADSHIP)
    trusted = named | meant.among(variants.spans) & (reworded | headed) | meant.among(variants.coordinated)
    trusted |= _counted(given, spans) & ~everyday
    # An everyday adjective only qualifies another word: "single", "conserved". A branch asks for it.
    qualifying = (spans.sizes == 1) & (verdicts > Verdict.NONE) & given.wording.are_adjectives(spans.first)
    qualifying &= text.words.at(spans.first, english.is_everyday) & (given.names.allowed is None)
    return claims.trusting(trusted).take(~qualifying & ((verdicts >= Verdict.SYNONYM) | ~_miscut(given, spans)))


def _counted(given: TaggerInput, spans: Spans) -> Bools:
    """Whether each span is a name without the ontology's topic, and a noun, which its document has in the plural."""
    assert given.variants
    headless, keys = spans.among(given.variants.headless), given.text.local_keys(spans)
    return headless & among(keys, keys[headless & given.text.words.at(spans.last, lambda word: word.endswith("s"))])


def _miscut(given: TaggerInput, spans: Spans) -> Bools:
    """Whether each span, if it is no name, has only happened on a name's words."""
    text, variants, names = given.text, given.variants, given.hits.mentions
    assert variants
    coordinated = spans.among(variants.coordinated)
    # "Cells in the basal" layer, and "neurons and peripherally" projecting axons.
    unfinished = (heads(text, spans) < spans.last) & ~given.wording.ends_phrase[spans.last]
    joined = spans.among(variants.spans) & (spans.total(text.words.each(CONJUNCTIONS.__contains__)) > 0)
    # The "neurons in the spinal cord" of "motor neurons in the spinal cord".
    crossing = Spans(names.first + 1, names.last).highest(names.last, len(text))[spans.first]
    reworded = spans.total(variants.roots == 0) > 0
    miscut: Bools = (unfinished | joined) & ~coordinated | (crossing > 0) & (crossing < spans.last) & reworded
    return miscut


def confirm(given: TaggerInput, spans: Spans, mentions: Sequence[Mention]) -> None:
    """Raise the score of each doubtful link whose concept is the one that its one word is derived from.

    The linker doubts a derived word such as "hippocampal", but two methods that agree are mostly right.
    """
    index, variants = given.names.index, given.variants
    assert variants
    meant = given.wording.short_forms.written_out(spans)
    varied = np.flatnonzero((meant.sizes == 1) & meant.among(variants.spans) & ~meant.among(given.hits.spans)).tolist()
    rows = [row for row in varied if len(links := mentions[row].links) == 1 and links[0].score < CONFIRMED]
    concepts = index.numbers([mentions[row].links[0].id for row in rows])
    for row in compress(rows, variants.reword(meant.take(np.array(rows, int)), concepts)):
        mentions[row].links = [mentions[row].links[0]._replace(score=CONFIRMED)]


def wanted(given: TaggerInput, linked: LinkedClaims) -> Bools:
    """Whether each mention is the fewest words that name its concept, and is no mere qualifier or part of another."""
    index, spans, variants = given.names.index, linked.claims.spans, given.variants
    assert variants
    concepts = index.numbers([mention.links[0].id for mention in linked.mentions])
    meant = given.wording.short_forms.written_out(spans)
    named, varied, coordinated = map(meant.among, (given.hits.mentions, variants.spans, variants.coordinated))
    # The linker takes any span for a mention, and so reads "ureteric" as a cell of the ureter.
    kept = named | varied | coordinated | meant.among(given.hits.abbreviated) | variants.have_head(meant, concepts)
    kept |= spans.among(variants.headless)
    kept &= ~(given.names.qualifiers[concepts] & given.wording.are_common(spans.last))
    kept |= linked.claims.listed

    outer, inner = _nested(spans)
    head = heads(given.text, spans)[outer]
    holds_head = (spans.first[inner] <= head) & (head <= spans.last[inner])
    more_general = _are_above(index, concepts[inner], concepts[outer])
    # A name yields to a longer span that is none only if that means a kind of it, or says another name in other words.
    same = concepts[inner] == concepts[outer]
    padded = same & (named[inner] | ~varied[outer]) | holds_head & ~more_general & ~varied[outer]
    kept[outer[padded & (named | varied)[inner] & ~named[outer] & ~coordinated[outer]]] = False
    # "Sensory neuron" says all that its "neuron" does. But phenotyping lists a general sign beside the special one,
    # as "colitis" beside "ulcerative colitis". And "palmar and plantar pits" has two things to say.
    implied = ~more_general if "phenotype" in map(routing.kind_of, index.info.types) else holds_head
    conjunct = coordinated[outer] & (spans.sizes[inner] > 1)
    kept[inner[kept[outer] & (implied | same | ~(named | varied)[inner]) & ~conjunct]] = False
    return kept


def _are_above(index: Index, concepts: Ints, others: Ints) -> Bools:
    """Whether each concept is an ancestor of the other."""
    rows, ancestors = hierarchy.ancestry(index, others, 1.0).nonzero()
    above: Bools = (np.bincount(rows, ancestors == concepts[rows], len(others)) > 0) & (concepts != others)
    return above


def _nested(spans: Spans) -> tuple[Ints, Ints]:
    """Every two rows of which the second's span lies within the first's. The spans are distinct and in order."""
    starts = np.searchsorted(spans.first, spans.first)
    outer, inner = spread(starts, np.searchsorted(spans.first, spans.last, "right") - starts)
    within = (spans.last[inner] <= spans.last[outer]) & (inner != outer)
    return outer[within], inner[within]
