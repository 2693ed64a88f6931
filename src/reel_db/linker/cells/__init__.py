"""Mentions as people type them in a spreadsheet: "h/o MI; no diabetes", "aspirin 81 mg PO", "MESH:D003924".

Each is cut into pieces that the linker can match, and gets the links of those that it affirms.
"""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reel_db.arrays import Bools
from reel_db.data import Document, Link, Mention
from reel_db.index.concepts import Index
from reel_db.linker.cells.pieces import Piece
from reel_db.linker.cells.reader import CellReader
from reel_db.linker.denials import affirmed_words
from reel_db.linker.explain import Candidate, Explanation, explain
from reel_db.linker.pipeline import Linker
from reel_db.text.scopes import NEGATED

log = logging.getLogger(__name__)

# A mention with no offsets is sought among this many of its document's characters, which hold the longest articles.
_MAX_SEARCHED = 200_000
# A large sheet has incomplete lists in every batch, and one line says enough.
_SECONDS_BETWEEN_WARNINGS = 60

_Cut = tuple[Mention, list[tuple[Piece, Mention]]]


class Cells:
    def __init__(self, linker: Linker, allowed: Mapping[Index, Bools | None]) -> None:
        """`allowed` marks the concepts of each ontology that an id may stand for, where not all may."""
        self._linker = linker
        self._reader = CellReader(linker, allowed)
        self._quiet_until = 0.0

    def link(self, documents: Sequence[Document], min_score: float | None = None, candidates: int = 0) -> None:
        """As `Linker.link`, and set `about`, `incomplete` and the `status` that a mention's own words give it."""
        for document in documents:
            for mention in document.mentions:
                if mention.status or mention.about or mention.incomplete:  # from an earlier run
                    mention.status, mention.about, mention.incomplete = None, [], False
        in_pieces, cuts = self._cut(documents)
        self._linker.link(in_pieces, min_score, candidates)
        _drop_denied([pieces for _, pieces in cuts])
        for mention, pieces in cuts:
            _gather(mention, pieces, candidates)
        # A cell with some links looks done, so nobody would look for what it lacks.
        lost = next((mention.text for mention, _ in cuts if mention.incomplete), None)
        if lost and time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_WARNINGS
            log.warning("Some mentions list a thing that got no concept, and are linked only in part: %.80r.", lost)

    def explain(self, document: Document, min_score: float | None = None) -> list[Explanation]:
        """As `explain`. A mention that was cut has its pieces as its long form, and the candidates of them all."""
        in_pieces, cuts = self._cut([replace(document, mentions=[replace(m) for m in document.mentions])])
        self._linker.link(in_pieces, min_score)
        _drop_denied([pieces for _, pieces in cuts])
        explanations = (found for each in reversed(in_pieces) for found in explain(self._linker, each, min_score))
        explained = {(found.mention, found.type): found for found in explanations}
        merged = {(mention.text, mention.type): _merged(mention, pieces, explained) for mention, pieces in cuts}
        keys = dict.fromkeys((mention.text, mention.type) for mention in document.mentions)
        return [found for key in keys if (found := merged.get(key) or explained.get(key))]

    def _cut(self, documents: Sequence[Document]) -> tuple[list[Document], list[_Cut]]:
        """What a document denies is put in one of its own, so that it is no evidence for what it affirms."""
        keys = [[(m.text, m.type, bool(m.start) or _stands_in(m, d.text)) for m in d.mentions] for d in documents]
        pieces_of = self._reader.read({key for of_document in keys for key in of_document})
        in_pieces, cuts = list(documents), []
        for n, (document, of_document) in enumerate(zip(documents, keys, strict=True)):
            if not pieces_of.keys().isdisjoint(of_document):
                mentions: list[Mention] = []
                denied: list[Mention] = []
                for mention, key in zip(document.mentions, of_document, strict=True):
                    if key in pieces_of:
                        cuts.append((mention, [(p, Mention(p.text, type=mention.type)) for p in pieces_of[key]]))
                        for piece, part in cuts[-1][1]:
                            if piece.identified is None:
                                (denied if piece.status == NEGATED else mentions).append(part)
                    else:
                        mentions.append(mention)
                in_pieces[n] = replace(document, mentions=mentions)
                in_pieces += [replace(document, mentions=denied)] if denied else []
        return in_pieces, cuts


def _stands_in(mention: Mention, text: str) -> bool:
    return len(text) > len(mention.text) and text.find(mention.text, 0, _MAX_SEARCHED) >= 0


def _drop_denied(cells: list[list[tuple[Piece, Mention]]]) -> None:
    """No piece keeps a concept whose label has what its cell denies: "dwarfism without cataract" loses "... with"."""
    mixed = [cell for cell in cells if {None, NEGATED} <= {piece.status for piece, _ in cell}]
    texts = {text for cell in mixed for _, part in cell for text in (part.text, *(link.name for link in part.links))}
    words = affirmed_words(list(texts)) if texts else {}
    for cell in mixed:
        denials = [words[part.text] for piece, part in cell if piece.status == NEGATED]
        for part in (part for piece, part in cell if not piece.status):
            telling = [denial for denial in denials if not denial <= words[part.text]]
            part.links = [link for link in part.links if not any(denial <= words[link.name] for denial in telling)]


def _links(piece: Piece, linked: Mention) -> list[Link]:
    links = linked.links if piece.identified is None else list(piece.identified[: len(piece.identified) == 1])
    return [link._replace(match="broader") for link in links] if piece.narrower else links


def _distinct(links: list[Link]) -> list[Link]:
    first = {link[:3]: link for link in reversed(links)}
    return [link for link in dict.fromkeys(links) if first[link[:3]] == link]


def _gather(mention: Mention, pieces: list[tuple[Piece, Mention]], candidates: int) -> None:
    affirmed = [(piece, part) for piece, part in pieces if not piece.status]
    others = [(piece, part) for piece, part in pieces if piece.status]
    mention.links = _distinct([link for pair in affirmed for link in _links(*pair)])
    mention.about = _distinct([link for pair in others for link in _links(*pair)])
    mention.incomplete = bool(mention.links) and not all(_links(*pair) for pair in affirmed)
    if others and not affirmed:
        mention.status = next((piece for piece, part in others if _links(piece, part)), others[0][0]).status
    listed = [link for piece, part in affirmed for link in piece.identified or part.candidates or ()]
    listed.sort(key=lambda link: -link.score)
    mention.candidates = _distinct(listed)[:candidates] if candidates else None
    mention.curated = False


def _merged(
    mention: Mention, pieces: list[tuple[Piece, Mention]], explained: Mapping[tuple[str, str | None], Explanation]
) -> Explanation:
    candidates: list[Candidate] = []
    for place, (piece, part) in enumerate(pieces):
        if piece.identified is not None:
            found = [
                Candidate(*link[:4], len(piece.identified) == 1, piece.text, 1.0, 0.0, 0, [])
                for link in piece.identified
            ]
        else:
            found = explained[key].candidates if (key := (piece.text, mention.type)) in explained else []
        linked = set() if piece.status else {(link.ontology, link.id) for link in _links(piece, part)}
        candidates += [replace(c, linked=(c.ontology, c.id) in linked, part=c.part + place) for c in found]
    read_as = "; ".join(f"{piece.text} ({piece.status})" if piece.status else piece.text for piece, _ in pieces)
    return Explanation(mention.text, mention.type, read_as, sorted(candidates, key=lambda c: -c.score))
