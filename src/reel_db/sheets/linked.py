"""A linked table in memory: its distinct values to review, and the file to save."""

import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from reel_db import files
from reel_db.data import Document, Link
from reel_db.documents import write_documents
from reel_db.documents.cells import folded
from reel_db.documents.tables import link_columns
from reel_db.documents.tables.output import output_rows, write_xlsx
from reel_db.documents.tables.reading import Rows
from reel_db.documents.tables.rows import check_suffix, is_workbook
from reel_db.documents.tables.values import DistinctValue, distinct_values
from reel_db.errors import ConflictError, InputError, NotFoundError
from reel_db.index.concepts import Index
from reel_db.index.search import identified
from reel_db.sheets.corrections import Correction, Revise, Revision, Stored, in_force, new_corrections, serving_names

LinkAll = Callable[[list[Document]], Iterable[Document]]

MAX_LINKED_CELLS = 1_048_576  # a sheet of Excel has no more rows


class Value(NamedTuple):
    """One of a column's distinct values, whatever its case or spacing."""

    column: str
    text: str
    count: int  # type: ignore[assignment]
    links: list[Link]
    status: str | None
    about: list[Link]
    runners_up: list[Link]
    doubtful: bool
    curated: bool
    version: str  # of its correction; empty where it has none


class Choice(NamedTuple):
    """A reviewer's answer for a value."""

    column: str
    text: str
    concepts: (
        Sequence[tuple[str, str]] | None
    )  # each an (ontology, id); empty for no link; None to remove the correction
    version: str | None = None  # the `Value.version` that she saw; None to overwrite whatever is stored


class StaleValues(ConflictError):
    """Someone else has corrected these values since they were read. `values` is how they stand now."""

    def __init__(self, values: list[Value]) -> None:
        more = f" and {len(values) - 1:,} more were" if len(values) > 1 else " was"
        super().__init__(f"{values[0].text!r}{more} corrected by someone else meanwhile: look again, and then decide.")
        self.values = values


class CorrectionStore(NamedTuple):
    """How a sheet reaches the stored corrections, and the ontologies that it is linked to."""

    indexes: Callable[[], list[Index]]
    read: Callable[[], Stored]
    revise: Revise


class LinkedSheet:
    """What `ReelDB.link_sheet` gives. It follows the stored corrections, and threads may share it."""

    def __init__(
        self, path: Path, documents: list[Document], link_all: LinkAll, corrections: CorrectionStore, candidates: bool
    ) -> None:
        self._documents, self._link_all, self._corrections = documents, link_all, corrections
        self._candidates = candidates
        self._lock = threading.RLock()
        self._stored: Stored | None = None
        self._values: dict[tuple[str, str], DistinctValue] | None = None
        original = documents[0].original if documents else None
        kind = f".{original.format}" if isinstance(original, Rows) else ".csv"
        self.suffix = ".xlsm" if path.suffix.lower() == ".xlsm" else kind

    def link(self, advance: Callable[[float], None] | None = None) -> None:
        """Link the table, or those of its values whose corrections have changed since."""
        with self._lock:
            stored, old = self._corrections.read(), self._stored
            waiting = self._documents
            if old is not None:
                changed = {text for text in {*old, *stored} if old.get(text) != stored.get(text)}
                texts = {value for value in self._texts() if folded(value) in changed} if changed else set()
                waiting = [d for d in waiting if any(m.text in texts for m in d.mentions)] if texts else []
            if waiting:
                self._values = None
                link_distinct(waiting, self._link_all, advance)
            self._stored = stored

    def values(self) -> list[Value]:
        """Each column's distinct values: the doubtful first, and then the most frequent."""
        with self._lock:
            self.link()
            return self._described(self._distinct().values())

    def correct(self, choices: Iterable[Choice]) -> list[Value]:
        """Store all the choices as corrections, or none of them. Returns their values as they are now."""
        with self._lock:
            indexes = self._corrections.indexes()
            chosen = [(choice, self._value(choice)) for choice in (Choice(*each) for each in choices)]
            serving = serving_names(indexes)
            stale: list[Choice] = []

            def plan(stored: Stored) -> Revision:
                revision = Revision([], [])
                stale.clear()
                for choice, (column, mention, *_) in chosen:
                    names = serving(mention.ontologies, mention.type)
                    old = in_force(stored, choice.text, names)
                    links = _links(choice, mention.links, [index for index in indexes if index.info.name in names])
                    if _stands(old, links):
                        continue
                    if choice.version not in (None, old.version if old else ""):
                        stale.append(choice)
                    elif links is not None:
                        rejected_in = column.ontologies or sorted({link.ontology for link in mention.links}) or names
                        revision.saved.extend(new_corrections(mention.text, links, rejected_in))
                    else:
                        known = stored[folded(choice.text)]
                        revision.removed.extend(each for each in known if each.ontology in ("", *names))
                return Revision([], []) if stale else revision

            self._corrections.revise([choice.text for choice, _ in chosen], plan)
            self.link()
            if stale:
                raise StaleValues(self._described(map(self._value, stale)))
            return self._described(self._value(choice) for choice, _ in chosen)

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Write the table with its links, in `format` or that of the path's extension. A workbook keeps all else."""
        path = Path(path)
        with self._lock:
            if not self._documents:  # an empty file must not take a workbook's place
                raise InputError("The table has no rows below its header: check the file, and which sheet is meant.")
            self.link()
            if path == files.STDIN or not is_workbook(path, format):
                write_documents(self._documents, path, format)
                return
            check_suffix(path, self.suffix)
            files.check_writable(path)
            with files.replacing(path) as scratch, scratch.open("wb") as stream:
                stream.writelines(write_xlsx(self._documents, self._candidates))

    def _texts(self) -> set[str]:
        return {mention.text for document in self._documents for mention in document.mentions}

    def _distinct(self) -> dict[tuple[str, str], DistinctValue]:
        if self._values is None:
            values = distinct_values(cell for row in output_rows(self._documents) for cell in row.mentions)
            self._values = {(value.column.heading, folded(value.mention.text)): value for value in values}
        return self._values

    def _value(self, choice: Choice) -> DistinctValue:
        if not (value := self._distinct().get((choice.column, folded(choice.text)))):
            raise NotFoundError(f"The column {choice.column!r} has no value {choice.text!r}: give one that it holds.")
        return value

    def _described(self, values: Iterable[DistinctValue]) -> list[Value]:
        serving, found = serving_names(self._corrections.indexes()), []
        for column, m, times, doubtful in values:
            correction = in_force(self._stored, m.text, serving(m.ontologies, m.type)) if self._stored else None
            answer = (m.links, m.status, m.about, link_columns.runners_up(m))
            found.append(
                Value(
                    column.heading,
                    m.text,
                    times,
                    *answer,
                    doubtful,
                    m.curated,
                    correction.version if correction else "",
                )
            )
        return found


def held(documents: Iterable[Document]) -> list[Document]:
    """A table's documents, unless they are too many to review in memory."""
    kept, cells = [], 0
    first: dict[object, Document] = {}
    for document in documents:
        twin = first.setdefault(_identity(document), document)
        if twin is not document and isinstance(document.original, Rows):  # which halves the memory
            document.original.mentions = [(twin.mentions[0], document.original.mentions[0][1])]
            document.mentions, document.relations, document.sections = twin.mentions, twin.relations, twin.sections
        kept.append(document)
        if (cells := cells + len(document.mentions)) > MAX_LINKED_CELLS:
            raise InputError(
                f"The table has over {MAX_LINKED_CELLS:,} cells to link, which is too many for a workbook to review: "
                "link it to a CSV file with `reel-db link`, or split it."
            )
    return kept


def link_distinct(documents: list[Document], link_all: LinkAll, advance: Callable[[float], None] | None = None) -> None:
    """Link the documents in place. Cells that stand alone and are equal are linked once, and share their mention."""
    first: dict[object, Document] = {}
    twins = [first.setdefault(_identity(document), document) for document in documents]
    for _ in link_all(list(first.values())):
        if advance:
            advance(1 / len(first))
    for document, twin in zip(documents, twins, strict=True):
        document.mentions = twin.mentions


def _identity(document: Document) -> object:
    if document.id or document.text or len(document.mentions) != 1:
        return id(document)
    [m] = document.mentions
    return m.text, m.type, m.ontologies, m.id, m.start, m.end, m.spans, m.gold, m.extra and str(m.extra)


def _stands(old: Correction | None, links: list[Link] | None) -> bool:
    if old is None or links is None:
        return old is None and links is None
    return old.concepts == {(link.ontology, link.id) for link in links}


def _links(choice: Choice, shown: list[Link], indexes: list[Index]) -> list[Link] | None:
    """The chosen concepts. To accept a broader link is not to call it exact."""
    if choice.concepts is None:
        return None
    links = []
    for ontology, identifier in dict.fromkeys(map(tuple, choice.concepts)):
        hits = identified([index for index in indexes if index.info.name == ontology], identifier)
        if len(hits) != 1:
            names = ", ".join(index.info.name for index in indexes)
            raise NotFoundError(f"{ontology} {identifier} is no concept of {names}: choose one that is.")
        match = next((link.match for link in shown if (link.ontology, link.id) == hits[0].key), "exact")
        links.append(Link(hits[0].id, hits[0].name, ontology, 1.0, match))
    if len({link.ontology for link in links}) > 1:
        raise InputError(f"The concepts for {choice.text!r} are of several ontologies: choose from one.")
    return links
