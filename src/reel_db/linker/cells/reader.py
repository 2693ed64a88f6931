"""Cuts cells into pieces, a rewrite at a time. A text that is a name is never cut: "migraine without aura"."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from reel_db.arrays import Bools
from reel_db.index import routing
from reel_db.index.concepts import Index
from reel_db.linker.cells import cues, identifiers, lists, wording
from reel_db.linker.cells.pieces import Piece, Rewrite
from reel_db.linker.pipeline import Linker
from reel_db.text.known_short_forms import long_forms
from reel_db.text.placeholders import is_placeholder, names_nothing
from reel_db.text.word_classes import may_be_cue

# A mention's text, its type, and whether it stands in running text. There "NA" is no placeholder, the document says
# what a short form means, and the linker splits composite mentions.
CellKey = tuple[str, str | None, bool]
Step = Callable[[str], Iterable[Rewrite]]

# Each rewrite takes out one kind of wording, and no real cell has more kinds than this.
MAX_REWRITES = 8
# Texts whose pieces are remembered, at about 200 bytes each.
MEMO = 100_000
# A word of up to this many letters may be a route, a cue or a conjunction: "PO", "no", "and".
_SHORT_WORD = 3
_LETTERS = re.compile(r"[^\W\d_]+")
_CELL_LIKE = re.compile(r"-(?:$|ve|reactive)|\d ?(?:[mµμunMU]?[gG]|[mµμunI][lLMU]|mcg|%)|NOS|nspecified|h/o|istory")
_TELLING = re.compile(
    "|".join([*sorted(wording.FRAGMENTS), "^non|^with$|^plus$|versus|screen|^test|risk|prophylaxis|exc[el]"])
)


class CellReader:
    def __init__(self, linker: Linker, allowed: Mapping[Index, Bools | None]) -> None:
        self._linker = linker
        self._allowed = allowed
        self._memo: dict[CellKey, list[Piece] | None] = {}

    def read(self, keys: Collection[CellKey]) -> dict[CellKey, list[Piece]]:
        """The pieces of each text that is not to be linked as it stands."""
        memo = self._memo = self._memo if len(self._memo) < MEMO else {}
        groups: dict[tuple[str | None, bool], list[str]] = {}
        for key in keys:
            if key not in memo:
                memo[key] = None
                if _is_unusual_in_text(key[0]) if key[2] else not all(map(_is_ordinary, key[0].split(" "))):
                    groups.setdefault(key[1:], []).append(key[0])
        for (mention_type, in_text), texts in groups.items():
            for text, pieces in self._pieces(texts, mention_type, in_text).items():
                memo[text, mention_type, in_text] = None if pieces == [Piece(text.strip())] else pieces
        return {key: found for key in keys if (found := memo[key]) is not None}

    def _pieces(self, texts: list[str], mention_type: str | None, in_text: bool) -> dict[str, list[Piece]]:
        found = {text: [Piece(text.strip())] for text in texts}
        seen: dict[str, list[Piece]] = {}
        for _ in range(MAX_REWRITES):
            changing = {text: pieces for text, pieces in found.items() if pieces != seen.get(text)}
            if not changing:
                break
            seen |= changing
            wanted = sorted(
                {piece.text for pieces in changing.values() for piece in pieces if piece.identified is None}
            )
            rewritten = self._rewritten(wanted, mention_type, in_text)
            for text, pieces in changing.items():
                found[text] = [part for piece in pieces for part in _replaced(piece, rewritten)]
        return found

    def _rewritten(self, texts: list[str], mention_type: str | None, in_text: bool) -> dict[str, list[Piece]]:
        """The pieces of the first rewrite that holds, for each text that has one and is no name."""
        by_status = cues.by_status(texts)
        serving = routing.serving(self._linker.indexes.each, mention_type)
        habitats = all("habitat" in map(routing.kind_of, index.info.types) for index in serving)
        steps = _steps(by_status, in_text, habitats)
        options = {text: [rewrite for step in steps for rewrite in step(text)] for text in texts}
        ids = [
            text for text in texts if identifiers.is_surely_id(text) or (not in_text and identifiers.may_be_id(text))
        ]
        listed = [] if in_text or habitats else list(filter(lists.may_be_list, texts))
        rewrites = [rewrite for listing in options.values() for rewrite in listing]
        asked = [text for text in texts if options[text]] + [name for r in rewrites for name in r.names]
        names = self._names({*asked, *ids, *listed}, mention_type)
        chemicals = self._names({name for r in rewrites if r.chemical for name in r.names} & names, "chemical")

        found: dict[str, list[Piece]] = {} if in_text else {text: [] for text in texts if is_placeholder(text)}
        ids = [text for text in ids if text not in names or identifiers.is_surely_id(text)]
        known = identifiers.identified(ids, serving, self._allowed)
        for text in ids:
            if text in known or (identifiers.is_surely_id(text) and text not in names):
                found[text] = [known.get(text, Piece(text, identified=()))]
        for text in texts:
            holding = (r for r in options[text] if (chemicals if r.chemical else names).issuperset(r.names))
            if text not in found and (rewrite := next((r for r in holding if r.firm or text not in names), None)):
                found[text] = rewrite.pieces
        if listed := [text for text in listed if text not in found and text not in names]:
            found |= {text: r.pieces for text, r in lists.as_lists(listed, self._linker, mention_type).items()}
        return found

    def _names(self, texts: set[str], mention_type: str | None) -> set[str]:
        if not texts or not routing.serving(self._linker.indexes.each, mention_type):
            return set()
        listed = list(texts)
        are_names = self._linker.are_names(listed, [mention_type] * len(listed))
        return {text for text, is_name in zip(listed, are_names.tolist(), strict=True) if is_name}


def _steps(with_status: Mapping[str, Rewrite], in_text: bool, habitats: bool) -> Sequence[Step]:
    """In the order in which they are tried."""

    def by_status(text: str) -> list[Rewrite]:
        """In running text only a cue that governs the whole mention counts, since its author chose its bounds."""
        rewrite = with_status.get(text)
        return [rewrite] if rewrite and (not in_text or all(piece.status for piece in rewrite.pieces)) else []

    if habitats:  # "healthy adult", "patients without ulcers" and "20% sucrose" are habitats as they stand
        return () if in_text else (wording.separated,)
    if in_text:
        return by_status, wording.without_filler, wording.without_dosing
    return (
        wording.nothing,
        wording.as_a_name,
        wording.separated,
        wording.without_shorthand,
        wording.without_filler,
        wording.without_short_form,
        cues.marked,
        by_status,
        wording.without_stage,
        wording.without_dosing,
        wording.written_out,
    )


def _is_unusual_in_text(text: str) -> bool:
    """Whether it may hold a cue, a dose or filler. The mentions of running text hardly ever do."""
    return not text.isalpha() and bool(_CELL_LIKE.search(text) or any(map(may_be_cue, _LETTERS.findall(text))))


@lru_cache(MEMO)
def _is_ordinary(word: str) -> bool:
    """A quick test that spares most mentions the rewrites: none applies to a text that has only such words."""
    if len(word) <= _SHORT_WORD or not word.isalpha():
        return False
    return not (_TELLING.search(word.lower()) or may_be_cue(word) or long_forms(word) or names_nothing(word))


def _replaced(piece: Piece, rewritten: dict[str, list[Piece]]) -> list[Piece]:
    if piece.identified is not None or piece.text not in rewritten:
        return [piece]
    return [
        part._replace(status=piece.status or part.status, narrower=piece.narrower or part.narrower)
        for part in rewritten[piece.text]
    ]
