"""From a table's edited rows to stored corrections. What is unclear is reported by row, and never guessed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from reel_db.data import Link
from reel_db.documents import limits
from reel_db.documents.cells import folded
from reel_db.documents.tables.link_columns import NO_LINK
from reel_db.errors import InputError, ReelError
from reel_db.index.concepts import Index
from reel_db.index.search import Hit, UnknownConcept, find_concept, identified
from reel_db.sheets.corrections import (
    Correction,
    Revise,
    Revision,
    Stored,
    in_force,
    new_corrections,
    serving_names,
)
from reel_db.sheets.edits import EditedRow, Edits

SHOWN_ROWS = 5  # of those that one message is about
_NAME_AND_ID = re.compile(r".*[\[(]\s*(\S*\d\S*)\s*[\])]", re.DOTALL)  # as link_runners_up has them


class CorrectionReport(NamedTuple):
    added: int
    changed: int
    unchanged: int  # were stored already
    problems: list[str]  # a sentence for each row, or group of rows, that was not stored
    notes: list[str]  # what else the user may want to know


class _Answer(NamedTuple):
    row: EditedRow
    links: list[Link]
    answered: list[Link] | None  # what reel-db had said; None in a plain table

    @property
    def ontologies(self) -> list[str]:
        """Those that the answer is about. Only "no link" may be about several, or about none in particular."""
        if self.links:
            return [self.links[0].ontology]
        named = [link.ontology for link in self.answered or ()] or self.row.ontology.split("|")
        return sorted(set(self.row.ontologies or named) - NO_LINK)


def load(edits: Edits, indexes: Sequence[Index], revise: Revise, source: str, replace: bool) -> CorrectionReport:
    resolver = _Resolver(indexes, edits)
    faults: dict[str, list[EditedRow]] = defaultdict(list)
    by_text: dict[str, list[_Answer]] = defaultdict(list)
    for row in edits.rows:
        try:
            if answer := resolver.answer(row):
                by_text[folded(row.text)].append(answer)
        except ReelError as error:
            faults[str(error)].append(row)
    for row in edits.untouched:
        if resolver.renamed(row):
            faults[f"link_name was changed to {row.name!r} and link_id was not: put the name in link_id."].append(row)
    problems = [f"{_places(rows)}: {fault}" for fault, rows in faults.items()]
    agreed = [answer for answers in by_text.values() for answer in _agreed(answers, problems.append)]
    reports = []

    def plan(stored: Stored) -> Revision:
        saved: list[Correction] = []
        counts, stale = [0, 0, 0], []
        for answer in agreed:
            new = new_corrections(answer.row.text, answer.links, answer.ontologies, source)
            scope = answer.row.ontologies or [*answer.ontologies, *(k.ontology for k in answer.answered or ())]
            old = in_force(stored, answer.row.text, scope or resolver.names)
            if old and old.concepts == new[0].concepts and old.ontology in ("", *(each.ontology for each in new)):
                counts[2] += 1
            elif old and not replace and _is_stale(answer, old, source):
                stale.append(
                    f"{_places([answer.row])}: {answer.row.text!r} was corrected to {_said(old.links)} "
                    f"({old.source or 'on the page'}, {old.decided[:10]}) after this sheet was linked, and here to "
                    f"{_said(answer.links)}: give --replace to store this answer instead."
                )
            else:
                counts[bool(old)] += 1
                saved += new
        undone = list(_undone(edits, by_text, stored, source, resolver))
        reports.append(CorrectionReport(counts[0], counts[1], counts[2], problems + stale, undone))
        return Revision(saved, [])

    revise((row.text for row in (*edits.rows, *edits.untouched)), plan)
    return reports[-1]


def _is_stale(answer: _Answer, old: Correction, source: str) -> bool:
    """Whether the edit would overwrite a correction that its author has not seen."""
    if answer.answered is None or (source and old.source == source):
        return False
    return old.concepts != {(link.ontology, link.id) for link in answer.answered}


def _undone(
    edits: Edits, edited: dict[str, list[_Answer]], stored: Stored, source: str, resolver: "_Resolver"
) -> Iterator[str]:
    """An edit that was loaded, and then undone in the sheet, looks like no edit."""
    texts = {folded(row.text): row for row in edits.untouched}
    for text, row in texts.items():
        old = in_force(stored, row.text, row.ontologies or resolver.names) if text not in edited else None
        if old and old.source == source and old.concepts != {(k.ontology, k.id) for k in resolver.answered(row)}:
            yield (
                f"{row.text!r} is not edited in this file now, and keeps its correction to {_said(old.links)}: "
                "`reel-db corrections remove` takes that back."
            )


def _agreed(answers: list[_Answer], report: Callable[[str], None]) -> Iterator[_Answer]:
    """One of each distinct answer for a text, but for those that contradict another."""
    same: dict[object, list[_Answer]] = defaultdict(list)
    for answer in answers:
        same[frozenset(answer.links), *answer.ontologies].append(answer)
    settings = {key: set(map(_setting, group)) for key, group in same.items()}

    def clash(a: object, b: object) -> bool:
        first, second = same[a][0], same[b][0]
        shared = settings[a] & settings[b] or set(first.ontologies) & set(second.ontologies)
        return set(first.links) != set(second.links) and bool(shared)

    clashing = [key for key in same if any(clash(key, other) for other in same)]
    if clashing:
        listed = "; ".join(
            f"{_said(same[key][0].links)} in {_places([each.row for each in same[key]])}"
            for key in clashing[:SHOWN_ROWS]
        )
        report(f"{answers[0].row.text!r} has different answers: {listed}. Make them agree.")
    yield from (group[0] for key, group in same.items() if key not in clashing)


def _setting(answer: _Answer) -> tuple[str, str | None, str]:
    """A text may mean one thing in each column and type, and in each ontology that a plain table names."""
    return answer.row.column, answer.row.type, answer.row.ontology if answer.answered is None else ""


def _said(links: list[Link]) -> str:
    return " and ".join(f"{link.id} ({link.name})" for link in links) or "no link"


def _places(rows: list[EditedRow]) -> str:
    places = list(dict.fromkeys(row.place for row in rows))
    more = f" and {len(places) - SHOWN_ROWS:,} more" if len(places) > SHOWN_ROWS else ""
    return ", ".join(places[:SHOWN_ROWS]) + more


class _Resolver:
    """Finds the concepts that link_id cells name."""

    def __init__(self, indexes: Sequence[Index], edits: Edits) -> None:
        self._indexes = {index.info.name: index for index in indexes}
        self.names = list(self._indexes)
        self._serving = serving_names(indexes)
        self._used: dict[str, list[str]] = defaultdict(list)
        for (column, ontology), _ in edits.ontologies.most_common():
            self._used[column].append(ontology)
        self._concept, self._identified = cache(self._find), cache(self._by_id)

    def answer(self, row: EditedRow) -> _Answer | None:
        if row.fault:
            raise InputError(f"The row {row.fault}: correct it.")
        if not folded(row.text):
            if row.typed in NO_LINK:
                return None
            raise InputError(f"There is no text for {row.typed!r} to correct: fill in {row.column!r}.")
        if len(row.text) > limits.MAX_MENTION:
            raise InputError(f"The text has more than {limits.MAX_MENTION:,} characters: shorten it.")
        # In a linked table, link_match speaks of reel-db's answer, and holds only for the concepts that she kept.
        described = (row.answered or row.typed).split("|")
        matches = zip(described, row.match.lower().split("|"), strict=False)
        broader = {part.strip() for part, match in matches if match.strip() == "broader"}
        links: list[Link] = []
        for part in self._parts(row.typed):
            preferred = (*(link.ontology for link in links), *row.ontology.split("|"), *self._used[row.column])
            found = self._concept(part, tuple(self._serving(row.ontologies, row.type)), preferred)
            if isinstance(found, str):
                raise InputError(found)
            match = "broader" if broader & {part, found.id} else "exact"
            links.append(Link(found.id, found.name, found.ontology, 1.0, match))
        if len({link.ontology for link in links}) > 1:
            raise InputError(f"{row.typed!r} names concepts of several ontologies: choose from one.")
        return _Answer(row, list(dict.fromkeys(links)), None if row.answered is None else self.answered(row))

    def _parts(self, typed: str) -> list[str]:
        """Names are full of commas and semicolons, so these part only ids and pasted runners-up."""
        if typed in NO_LINK:
            return []
        ids = [part.strip() for part in re.split(r"[|;,+]", typed)]
        if all(self._identified(part, "") for part in ids):
            return ids
        return list(filter(None, map(str.strip, re.split(r"\||(?<=\]);", typed))))

    def answered(self, row: EditedRow) -> list[Link]:
        """The concepts in link_auto, as today's release has them."""
        found = (
            self._identified(part.strip(), row.ontology.partition("|")[0]) for part in (row.answered or "").split("|")
        )
        return [Link(hit.id, hit.name, hit.ontology, 1.0) for hits in found for hit in hits[:1]]

    def renamed(self, row: EditedRow) -> bool:
        """Whether link_name was edited instead of link_id. A name that a new release changed is no edit."""
        answered = self.answered(row)
        if row.name in NO_LINK or "|" in row.name or folded(row.name) in (folded(link.name) for link in answered):
            return False
        found = self._concept(row.name, tuple(self._serving(row.ontologies, row.type)), (row.ontology,))
        return row.typed in NO_LINK or (not isinstance(found, str) and found.id not in (link.id for link in answered))

    def _by_id(self, identifier: str, ontology: str) -> list[Hit]:
        indexes = [self._indexes[ontology]] if ontology in self._indexes else list(self._indexes.values())
        return identified(indexes, identifier) if identifier else []

    def _find(self, typed: str, names: tuple[str, ...], preferred: tuple[str, ...]) -> Hit | str:
        """The concept, or why there is none. Where several ontologies have it, the column's own come first."""
        if (both := _NAME_AND_ID.fullmatch(typed)) and self._by_id(both[1], ""):
            typed = both[1]
        if not names:
            return f"No ontology that this row was linked to is loaded, so {typed!r} is unknown: load it."
        for choice in [*([name] for name in dict.fromkeys(preferred) if name in names and len(names) > 1), names]:
            indexes = [self._indexes[name] for name in choice]
            try:
                hit = hits[0] if len(hits := identified(indexes, typed)) == 1 else find_concept(indexes, typed)
            except UnknownConcept as error:
                failure = str(error)
            except InputError as error:
                return str(error)
            else:
                return f"{hit.id} is obsolete: choose another concept." if self._is_obsolete(hit) else hit
        if elsewhere := [hit.ontology for hit in self._by_id(typed, "") if hit.ontology not in names]:
            return (
                f"{typed!r} belongs to {elsewhere[0]}, and this row is linked to {', '.join(names)}: choose from that."
            )
        return failure

    def _is_obsolete(self, hit: Hit) -> bool:
        """An index holds the names of live concepts only."""
        index = self._indexes[hit.ontology]
        [number] = index.numbers([hit.id])
        first, last = index.name_concept.searchsorted(np.array([number, number + 1], index.name_concept.dtype))
        return bool(hit.name and first == last)
