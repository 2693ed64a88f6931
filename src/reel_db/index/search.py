"""Finding concepts as a person types: by id, by name, by the beginnings of words in any order, or despite a typo."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from reel_db.arrays import Arrays, Bools, HashTable, Ints, Lists, Strings
from reel_db.data import ConceptKey
from reel_db.errors import InputError, NotFoundError
from reel_db.identity import curie
from reel_db.index.concepts import Index
from reel_db.text.normalise import END, STOP_WORDS, stem, tokenise

MATCHES = ("id", "exact", "prefix", "words", "fuzzy")  # best first
MAX_QUERY = 5_000  # characters, as for a mention
# Each word costs a pass over the names, and a name that shares this many with the query is rare enough.
MAX_WORDS = 12
# A shorter word is within one edit of too many others. One twice as long may have two typos.
MIN_FUZZY_LETTERS = 4
# The shortest matching names that are compared with a misspelt query as a whole.
FUZZY_SHORTLIST = 500
# As many concepts as a message can list and still be read.
MAX_CHOICES = 20
SUGGESTIONS = 5


class Hit(NamedTuple):
    id: str
    name: str
    ontology: str
    matched: str  # the id, label or synonym that the query found
    match: str  # one of MATCHES
    xrefs: tuple[str, ...] = ()  # its cross-references with the prefixes asked for

    @property
    def key(self) -> ConceptKey:
        return ConceptKey(self.ontology, self.id)


class UnknownConcept(NotFoundError):
    """No concept has the name or id. `choices` are the nearest."""

    def __init__(self, query: str, choices: list[Hit]) -> None:
        remedy = f"did you mean {_listed(choices)}?" if choices else "check it, and which ontologies are loaded."
        super().__init__(f"No concept has the name or id {query[:200]!r}: {remedy}")
        self.choices = choices


class AmbiguousConcept(InputError):
    """Several concepts have the name or id. `choices` are those concepts."""

    def __init__(self, query: str, choices: list[Hit]) -> None:
        how = "its id" if len({hit.id for hit in choices}) == len(choices) else "its id and --ontology"
        super().__init__(f"{query!r} can mean {_listed(choices)}: choose one by {how}.")
        self.choices = choices


def _listed(hits: list[Hit]) -> str:
    return " or ".join(f"{hit.name} ({hit.id} in {hit.ontology})" for hit in hits)


_Ranked = tuple[tuple[int, float, int], Hit]


def search(indexes: Sequence[Index], query: str, limit: int = 10) -> list[Hit]:
    """The best concepts for a query, each once. Among equal matches, labels come first, and then shorter names."""
    if len(query) > MAX_QUERY or limit < 0:
        raise InputError(f"Search for at most {MAX_QUERY:,} characters, with a limit from 0 up.")
    query = query.encode(errors="replace").decode()  # a shell passes a byte that it cannot decode as a lone surrogate
    tokens = tokenise([query])[:-1]
    ranked = [hit for index in indexes for hit in _by_id(index, query) + _Names(index).spelt(tokens, limit)]
    if not ranked or (len(ranked) < limit and min(ranked)[1].match not in ("id", "exact")):
        ranked += [hit for index in indexes for hit in _Names(index).misspelt(tokens)]
    best: dict[tuple[str, str], Hit] = {}
    for _, hit in sorted(ranked):
        best.setdefault((hit.ontology, hit.id), hit)
    return list(best.values())[:limit]


def find_concept(indexes: Sequence[Index], query: str) -> Hit:
    """The one concept that has this id or name. A label wins over a synonym, and nothing is guessed."""
    hits = search(indexes, query, MAX_CHOICES)
    named = [hit for hit in hits if hit.match == "exact"]
    choices = [hit for hit in hits if hit.match == "id"] or [hit for hit in named if hit.matched == hit.name] or named
    if not choices:
        raise UnknownConcept(query, (hits or _nearest(indexes, query))[:SUGGESTIONS])
    # Within one ontology the very spelling settles it: "AIDS" against "Aid". Across ontologies it does not.
    literal = [hit for hit in choices if hit.matched.casefold() == query.strip().casefold()]
    choices = [hit for hit in choices if hit in literal or all(hit.ontology != other.ontology for other in literal)]
    if len(choices) > 1:
        raise AmbiguousConcept(query, choices)
    return choices[0]


def _nearest(indexes: Sequence[Index], query: str) -> list[Hit]:
    """Where no name has all the words, those that lack one of them."""
    words = query.split()[:MAX_WORDS]
    shorter = (" ".join(words[:n] + words[n + 1 :]) for n in range(len(words)))
    hits = {hit.key: hit for words in shorter for hit in search(indexes, words, SUGGESTIONS)}
    return sorted(hits.values(), key=lambda hit: -fuzz.token_sort_ratio(query.lower(), hit.matched.lower()))


def identified(indexes: Sequence[Index], query: str) -> list[Hit]:
    """The concepts that have, or have taken over, this id."""
    return [hit for index in indexes for _, hit in _by_id(index, query)]


def _by_id(index: Index, query: str) -> list[_Ranked]:
    found = index.resolve([curie(query), curie(query).upper()])
    return [
        ((0, 0, 0), Hit(index.ids[number], index.labels[number], index.info.name, identifier, "id"))
        for identifier, numbers in found.items()
        for number in numbers
    ]


class _Names:
    """An index's names, by their words. The words are sorted, so those with one prefix are a range."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._arrays = index.part("search-2", _pack)
        self._words = Strings(self._arrays, "words")
        self._holders = Lists(self._arrays, "holders")  # of each word, the names that hold it
        self._spelling = Lists(self._arrays, "spelling")  # of each name, its words

    def spelt(self, tokens: list[str], limit: int) -> list[_Ranked]:
        if not tokens:
            return []
        exact = HashTable(self._arrays, "exact").find([" ".join(map(stem, tokens))])[1]
        rows = self._holding(map(self._completions, _distinct(tokens)))
        groups = {"exact": exact, "prefix": self._opening(rows, tokens), "words": rows}
        kinds, lengths = self._index.name_kind, self._arrays["length"]
        return [
            ((MATCHES.index(match), int(kinds[row] > 0), int(lengths[row])), self._hit(row, match))
            for match, group in groups.items()
            for row in self._best(group, limit).tolist()
        ]

    def misspelt(self, tokens: list[str]) -> list[_Ranked]:
        if not tokens:
            return []
        rows = self._holding(np.append(self._completions(token), self._near(token)) for token in _distinct(tokens))
        rows = rows[np.argsort(self._arrays["length"][rows], kind="stable")[:FUZZY_SHORTLIST]]
        typed, hits = " ".join(tokens), [self._hit(row, "fuzzy") for row in rows.tolist()]
        return [((MATCHES.index("fuzzy"), -fuzz.token_sort_ratio(typed, hit.matched.lower()), 0), hit) for hit in hits]

    def _completions(self, token: str) -> Ints:
        """The words that begin with the token, or with its singular in American spelling."""
        ranges = (
            np.arange(*(bisect_left(self._words, bound) for bound in (prefix, prefix + "\U0010ffff")))
            for prefix in {token, stem(token)}
        )
        return np.concatenate(list(ranges))

    def _near(self, token: str) -> Ints:
        edits = min(len(token) // MIN_FUZZY_LETTERS, 2)
        if not edits or not token.isalpha():
            return np.empty(0, int)
        # A typo seldom hits the first letter, and trusting that spares nine words in ten.
        rivals = self._completions(token[0])
        rivals = rivals[abs(self._arrays["word_length"][rivals] - len(token)) <= edits]
        near = process.extract(token, self._words.take(rivals), scorer=OSA.distance, score_cutoff=edits, limit=None)
        return rivals[[place for _, _, place in near]]

    def _holding(self, choices: Iterable[Ints]) -> Ints:
        """The names that hold one word of each choice."""

        def holds(words: Ints) -> Bools:
            found = np.zeros(len(self._index.names), bool)
            found[self._holders.take(words)[1]] = True
            return found

        return np.flatnonzero(reduce(np.logical_and, map(holds, choices)))

    def _opening(self, rows: Ints, tokens: list[str]) -> Ints:
        """Those of the names that begin with the tokens, in order. END, which closes each name, completes none."""
        for place, token in enumerate(tokens[:MAX_WORDS]):
            rows = rows[np.isin(self._spelling.values[self._spelling.offsets[rows] + place], self._completions(token))]
        return rows

    def _best(self, rows: Ints, limit: int) -> Ints:
        """The best name of each of the `limit` best concepts."""
        rows = rows[np.lexsort((self._arrays["length"][rows], self._index.name_kind[rows] > 0))]
        return rows[np.sort(np.unique(self._index.name_concept[rows], return_index=True)[1])[:limit]]

    def _hit(self, row: int, match: str) -> Hit:
        index, concept = self._index, int(self._index.name_concept[row])
        return Hit(index.ids[concept], index.labels[concept], index.info.name, index.names[row], match)


def _distinct(tokens: list[str]) -> list[str]:
    """The words that a name must hold. The last may be unfinished, so "the" may be "theophylline"."""
    return list(dict.fromkeys([*(token for token in tokens[:-1] if token not in STOP_WORDS), tokens[-1]]))[:MAX_WORDS]


def _pack(index: Index) -> Arrays:
    names = index.names.all()
    tokens = tokenise(names)
    words = sorted({END, *tokens})  # END sorts first, so it is word 0
    number = {word: n for n, word in enumerate(words)}
    numbers = np.fromiter(map(number.__getitem__, tokens), np.int32, len(tokens))
    ends = numbers == 0
    holder = np.cumsum(ends, dtype=np.int32) - ends
    stems = {word: stem(word) for word in words}
    normal = " ".join(map(stems.__getitem__, tokens)).split(END)[:-1]
    return (
        Strings.pack("words", words)
        | HashTable.pack("exact", map(str.strip, normal))
        | {
            "holders.offsets": np.concatenate([[0], np.cumsum(np.bincount(numbers))]),
            "holders.values": holder[np.argsort(numbers, kind="stable")],
            "spelling.offsets": np.concatenate([[0], np.flatnonzero(ends) + 1]),
            "spelling.values": numbers,
            "length": np.fromiter(map(len, names), np.int32),
            "word_length": np.fromiter(map(len, words), np.int32),
        }
    )
