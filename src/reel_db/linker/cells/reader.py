"""Cuts cells into pieces, a rewrite at a time. A text that is a name is never cut: "migraine without aura"."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from reel_db.arrays import Bools
from reel_db.index import routing
from reel_db.index.concepts import Index
from reel_db.linker.cells import cues, lists, wording
from reel_db.linker.cells.identifiers import identified, is_surely_id, may_be_id
from reel_db.linker.cells.pieces import CellRewrite, Piece
from reel_db.linker.pipeline import Linker
from reel_db.text.known_short_forms import long_forms
from reel_db.text.placeholders import is_placeholder, names_nothing
from reel_db.text.word_classes import may_be_cue

# A mention's text, its type, and whether it stands in running text. There "NA" is no placeholder, the document says
# what a short form means, and the linker splits composite mentions.
CellKey = tuple[str, str | None, bool]
Step = Callable[[str], Iterable[CellRewrite]]

# Each rewrite takes out one kind of wording, and no real cell has more kinds than this.
MAX_REWRITES = 8
# Texts whose pieces are remembered, at about 200 bytes each.
MEMO = 100_000
# A word of up to this many letters may be a route, a cue or a conjunction: "PO", "no", "and".
_SHORT_WORD = 3
_SPACES = re.compile(r"[^\S\t\r\n]")  # of any kind, such as the unbreakable one in a pasted dose
_LETTERS = re.compile(r"[^\W\d_]+")
# These two only choose the texts that are worth rewriting, so they may match too much but never too little.
_CELL_LIKE = re.compile(
    r"-(?:$|ve|reactive)|\d ?(?:[mµμunMU]?[gG]|[mµμunI][lLMU]|mcg|%)|\w:\w|NOS|nspecified|h/o|istory"
)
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
                if _is_unusual_in_text(key[0]) if key[2] else not all(map(_is_ordinary, key[0].split(" "))):
                    groups.setdefault(key[1:], []).append(key[0])
                else:
                    memo[key] = None
        for (mention_type, in_text), texts in groups.items():
            for text, pieces in self._pieces(texts, mention_type, in_text).items():
                memo[text, mention_type, in_text] = None if pieces == [Piece(text.strip())] else pieces
        return {key: found for key in keys if (found := memo[key]) is not None}

    def _pieces(self, texts: list[str], mention_type: str | None, in_text: bool) -> dict[str, list[Piece]]:
        found = {text: [Piece(_SPACES.sub(" ", text).strip())] for text in texts}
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
        """The pieces of each text that is a placeholder or an id, has a rewrite that holds, or is a list."""
        serving = routing.serving(self._linker.indexes.each, mention_type)
        habitats = all("habitat" in map(routing.kind_of, index.info.types) for index in serving)
        found: dict[str, list[Piece]] = {} if in_text else {text: [] for text in texts if is_placeholder(text)}
        found |= self._ids(list(filter(is_surely_id if in_text else may_be_id, texts)), mention_type)
        texts = [text for text in texts if text not in found]
        found |= self._first_rewrites(texts, _steps(cues.by_status(texts), in_text, habitats), mention_type)
        listed = set() if in_text or habitats else set(filter(lists.may_be_list, texts)) - found.keys()
        if listed := listed - self._names(listed, mention_type):
            found |= lists.as_lists(sorted(listed), self._linker, mention_type)
        return found

    def _ids(self, texts: list[str], mention_type: str | None) -> dict[str, list[Piece]]:
        """A bare code that is also a name, such as "B12", is that name."""
        names = self._names(set(texts), mention_type)
        texts = [text for text in texts if text not in names or is_surely_id(text)]
        known = identified(texts, routing.serving(self._linker.indexes.each, mention_type), self._allowed)
        unknown = {text: Piece(text, identified=()) for text in texts if is_surely_id(text) and text not in names}
        return {text: [piece] for text, piece in (unknown | known).items()}

    def _first_rewrites(
        self, texts: list[str], steps: Sequence[Step], mention_type: str | None
    ) -> dict[str, list[Piece]]:
        options = {text: found for text in texts if (found := [rewrite for step in steps for rewrite in step(text)])}
        rewrites = [rewrite for found in options.values() for rewrite in found]
        names = self._names({*options, *(name for r in rewrites for name in (*r.names, *r.no_names))}, mention_type)
        chemicals = self._names({name for r in rewrites if r.chemical for name in r.names} & names, "chemical")
        return {
            text: rewrite.pieces
            for text, found in options.items()
            for rewrite in reversed(found)  # so that the first that holds stays
            if (rewrite.firm or text not in names)
            and names.isdisjoint(rewrite.no_names)
            and (chemicals if rewrite.chemical else names).issuperset(rewrite.names)
        }

    def _names(self, texts: set[str], mention_type: str | None) -> set[str]:
        if not texts or not routing.serving(self._linker.indexes.each, mention_type):
            return set()
        listed = list(texts)
        are_names = self._linker.are_names(listed, [mention_type] * len(listed))
        return {text for text, is_name in zip(listed, are_names.tolist(), strict=True) if is_name}


def _steps(with_status: Mapping[str, CellRewrite], in_text: bool, habitats: bool) -> Sequence[Step]:
    """In the order in which they are tried."""

    def by_status(text: str) -> list[CellRewrite]:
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
