"""Linking with a CONTES model: the nearest concept, by cosine, to the mention's image under the map."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reel_db.arrays import Bools, Floats, Ints, matches
from reel_db.errors import InputError
from reel_db.index.concepts import Index
from reel_db.learning.model import Model
from reel_db.linker.contes import concepts
from reel_db.linker.contes.projection import Ridge, TermMap, blocks, cosines
from reel_db.linker.contes.stored import Fitted
from reel_db.linker.contes.terms import NameTerms, embed
from reel_db.linker.graph import EdgeKind
from reel_db.linker.method import Candidates, Surfaces
from reel_db.text import abbreviations
from reel_db.text.normalise import normal_forms

# Candidates kept for each mention: more than a curator reads.
NEAREST = 20
DECIMALS = 4
# Only a name of the concept scores 1.
MAX_COSINE = 1 - 10**-DECIMALS


@dataclass
class _Proposal:
    nodes: Candidates

    def rank(self, coherence: Floats) -> tuple[Candidates, Floats]:
        return self.nodes, self.nodes.similarity


class Contes:
    """Each mention is linked on its own: there is no disambiguation graph."""

    edges = EdgeKind(0)
    min_score = 0.0
    exact_stands_alone = False

    def __init__(self, index: Index, allowed: Bools | None, model: Model | None) -> None:
        if model is None or model.method != "contes":
            raise InputError(
                f"CONTES has no model of its own for {index.info.name}: make one with `reel-db train --method contes` "
                "and give it with --model, or leave that ontology out with --ontology."
            )
        self._index = index
        self._fitted = fitted = Fitted.read(model)
        self._allowed = concepts.live_concepts(index) & (True if allowed is None else allowed)
        self._names = names = NameTerms(index, fitted.words, fitted.head)
        self._projection = TermMap(
            Ridge(fitted.gram + (names.gram() if fitted.labels else 0)).inverse(fitted.regularisation),
            names.terms.summed(concepts.name_targets(index)) if fitted.labels else None,
            fitted.taught,
            concepts.id_targets(index, [[identifier] for identifier in fitted.taught_ids]),
        )
        self._space: concepts.Space
        if fitted.space_ids or fitted.decay is None:
            self._space = concepts.stored_space(index, fitted.space_ids, fitted.space)
        else:
            self._space = concepts.ancestry_space(index, fitted.decay)

    def propose(self, surfaces: Surfaces) -> _Proposal:
        texts = written_out(surfaces.texts, surfaces.document.tolist(), surfaces.contexts)
        number = {text: n for n, text in enumerate(dict.fromkeys(texts))}
        found = Candidates.join(list(self._candidates(list(number))))
        surface, rows = matches(found.surface, np.array([number[text] for text in texts], int))
        return _Proposal(found.take(rows)._replace(surface=surface))

    def _candidates(self, texts: list[str]) -> Iterator[Candidates]:
        forms = normal_forms(texts)
        terms = embed(forms, self._fitted.words, self._fitted.head)
        for block in blocks(len(texts), len(self._index)):
            scores = cosines(self._space, self._projection.mixtures(terms.dense(block)), self._allowed)
            # Rounded before the nearest are chosen, so that ties go to the id on every machine.
            for n, row in enumerate(np.minimum(scores.round(DECIMALS), MAX_COSINE, order="C"), block.start):
                name = self._exact_name(texts[n], forms[n], row) if self._fitted.exact_names else -1
                if name >= 0:
                    row[self._index.name_concept[name]] = 1
                best = _nearest(row)
                surface, part = np.full(len(best), n), np.zeros(len(best), int)
                yield Candidates(surface, best, np.where(row[best] == 1, name, -1), np.maximum(row[best], 0), part)

    def _exact_name(self, text: str, form: list[str], scores: Floats) -> int:
        """The name with the mention's words, or -1. Of several: the same spelling, a label, the nearest concept."""
        index = self._index

        def rank(name: int) -> tuple[bool, bool, int, float]:
            spelling, concept = index.names[name], index.name_concept[name]
            return spelling.casefold() != text.casefold(), spelling != text, index.name_kind[name], -scores[concept]

        names = self._names.by_form.find([" ".join(form)] if form else [])[1]
        return min(names[self._allowed[index.name_concept[names]]].tolist(), key=rank, default=-1)


def written_out(texts: Sequence[str], documents: Sequence[int], contexts: Sequence[str]) -> list[str]:
    """The mentions, with the abbreviations that their documents define in full."""
    defined = {n: abbreviations.definitions(contexts[n]) for n in set(documents)}
    return [abbreviations.expand(text, defined[n]) for text, n in zip(texts, documents, strict=True)]


def _nearest(scores: Floats) -> Ints:
    cut = np.partition(scores, -min(NEAREST, len(scores)))[-min(NEAREST, len(scores))]
    close = np.flatnonzero((scores >= cut) & np.isfinite(scores))
    return close[np.argsort(-scores[close], kind="stable")[:NEAREST]]
