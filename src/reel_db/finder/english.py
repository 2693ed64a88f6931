"""What tells ordinary English from a name that is spelled the same."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from reel_db.arrays import Bools
from reel_db.text.tokens import Spans, Text

# Words that biomedical articles use often and seldom as a name. `python -m benchmarks.finder_weights` lists them.
EVERYDAY_FILE = Path(__file__).with_name("everyday.txt")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BEFORE_VERB = _set(
    "can cannot could may might must shall should will would do does did not we they it which who also often"
)
_PREPOSITIONS = _set(
    "about above across after against along among around as at before behind below between beyond by despite during "
    "for from in into near of off on onto out over per since than through to toward towards under until up upon "
    "versus via vs with within without"
)
_FUNCTION_WORDS = (
    _BEFORE_VERB
    | _PREPOSITIONS
    | _set(
        "a all although am an and any are be because been being both but each either had has have he her here him "
        "his how however i if is its me more most my neither no nor one only or other our she so some such that the "
        "their them then there these this those thus too us very was were what when where whereas whether while whom "
        "whose why yes yet you your"
    )
)
_AFTER_VERB = _set("to the a an me him them us")
ARTICLES = _set("the a an")
COPULAS = _set("is are was were appear appears appeared remained became")
# Words that a name gains when it is said in another order: "the kidneys were hypoplastic", "hypoplasia of the kidney".
LINKING_WORDS = COPULAS | _set("of the in to and or on an both his her their its")
# What follows the symbol of a gene, a protein or a cell line.
GENE_CUES = _set(
    "gene genes allele alleles locus loci promoter transcript transcripts mRNA cDNA siRNA shRNA transgene protein "
    "proteins kinase isoform isoforms expression overexpression knockout knockdown signalling signaling pathway "
    "pathways cell cells xenograft xenografts"
)


@cache
def _everyday() -> frozenset[str]:
    return _set(EVERYDAY_FILE.read_text("utf-8"))


def is_everyday(word: str) -> bool:
    return word.lower() in _everyday()


def is_function_word(word: str) -> bool:
    return word.lower() in _FUNCTION_WORDS


def comes_before_verb(word: str) -> bool:
    return word.lower() in _BEFORE_VERB or word in ("be", "been") or word in COPULAS


def only_function_words(text: Text, spans: Spans) -> Bools:
    """Numbers count as such, but not in a code: "A23187"."""
    number = text.words.each(str.isdigit) & ((text.gap_lengths > 0) | np.roll(text.is_edge, 1))
    only: Bools = spans.total(number | text.words.each(is_function_word)) == spans.sizes
    return only


def is_verb_in_s(word: str) -> bool:
    return word.endswith("s") and _is_verb(word)


def among_capitals(text: Text, spans: Spans) -> Bools:
    """Whether an ordinary word beside each span is in capitals, which then mark no acronym: "ALL PATIENTS"."""
    shouted: Bools = text.words.at(spans.first - 1, _is_shouted) | text.words.at(spans.last + 1, _is_shouted)
    return shouted


def used_as_verb(text: Text, spans: Spans) -> Bools:
    """Whether each span is one word that acts as a verb: "may lead", "leads to", but not "binding of lead to"."""
    acting: Bools = (spans.sizes == 1) & text.words.at(spans.first, _is_verb)
    place = spans.first[acting]

    def beside(step: int, words: frozenset[str]) -> Bools:
        found: Bools = text.words.at(place + step, lambda word: word.lower() in words)
        found &= text.gaps.at(place + max(step, 0), str.isspace)
        return found

    adverb = text.words.at(place + 1, lambda word: word.endswith("ly"))
    towards = adverb & text.words.at(place + 1 + adverb, "to".__eq__)
    acting[acting] = beside(-1, _BEFORE_VERB) | (beside(1, _AFTER_VERB) | towards) & ~beside(-1, _PREPOSITIONS - {"to"})
    return acting


def _is_shouted(word: str) -> bool:
    return len(word) > 1 and word.isupper() and is_everyday(word)


@lru_cache(1 << 14)
def _is_verb(word: str) -> bool:
    """Whether it is an everyday word that also has an everyday form in -ing."""
    base = word.lower().removesuffix("s")
    return is_everyday(base) and any(is_everyday(f"{root}ing") for root in (base.removesuffix("e"), base + base[-1]))
