"""Linking the columns of tables, and the corrections made in them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reel_db.api.linking import LinkMethods
from reel_db.backends import Files, select
from reel_db.data import Document
from reel_db.documents import cells, read_documents, write_documents
from reel_db.errors import NotFoundError
from reel_db.options import FilePath, LinkKeywords, LinkOptions, several, takes_link_options
from reel_db.running.stream import OnError
from reel_db.sheets.corrections import COLUMNS, Correction, Revision, Stored

if TYPE_CHECKING:
    from pandas import DataFrame

    from reel_db.documents.source import ColumnChoice
    from reel_db.sheets.frames import FrameColumns
    from reel_db.sheets.linked import LinkedSheet
    from reel_db.sheets.loading import CorrectionReport
    from reel_db.sheets.preview import SheetInfo

_READING_SHARE = 0.1  # of the time that `link_sheet` takes, for its progress


class SheetMethods(LinkMethods):
    @takes_link_options
    def link_table(
        self,
        frame: "DataFrame",
        column: "FrameColumns",
        document_column: Hashable | None = None,
        type_column: Hashable | None = None,
        **options: Unpack[LinkKeywords],
    ) -> "DataFrame":
        """A copy of a pandas DataFrame, with each row's link in new columns.

        Args:
            frame: The table.
            column: The column of mentions, a list of such columns, or a dict that gives each its ontologies.
            document_column: Rows that have the same value here are one document, and help to disambiguate each other.
            type_column: The column that gives each mention's type, such as Chemical.
        """
        from reel_db.sheets.frames import link_table

        return link_table(partial(self.link_all, **options), frame, column, document_column, type_column)

    def sheets(self, path: FilePath) -> list["SheetInfo"]:
        """The sheets of a workbook, or the one of a CSV file, each with its columns and some of their values.

        Args:
            path: The file.
        """
        from reel_db.sheets.preview import preview

        return preview(Path(path))

    @takes_link_options
    def link_sheet(
        self,
        path: FilePath,
        columns: "ColumnChoice" = None,
        sheet: str | None = None,
        advance: Callable[[float], None] | None = None,
        on_error: OnError | None = None,
        **options: Unpack[LinkKeywords],
    ) -> "LinkedSheet":
        """Link a workbook or a CSV file. The result lists its distinct values, takes corrections, and saves the table.

        Args:
            path: The file.
            columns: A heading, several, or a dict that gives each its ontologies. Default: the column of mentions.
            sheet: The name of a workbook's sheet. Default: the first that has the columns.
            advance: Is told each further fraction of the work that is done.
            on_error: Is given each row that cannot be read or stored, while the others go on. Default: raise.
        """
        from reel_db.documents.tables.link_columns import RUNNERS_UP
        from reel_db.sheets.linked import CorrectionStore, LinkedSheet, held

        chosen, advance = LinkOptions(**options), advance or (lambda _: None)
        documents = held(read_documents([Path(path)], column=columns, sheet=sheet, on_error=on_error))
        advance(_READING_SHARE)
        options["candidates"] = chosen.candidates or RUNNERS_UP + 1
        link_all = partial(self.link_all, on_error=on_error, **options)
        offline = isinstance(self._backend.location, Files)
        corrections = CorrectionStore(
            partial(self.indexes, chosen.ontology),
            dict if offline else self._read_corrections,
            self._revise_corrections,
        )
        linked = LinkedSheet(Path(path), documents, link_all, corrections, bool(chosen.candidates))
        linked.link(lambda fraction: advance((1 - _READING_SHARE) * fraction))
        return linked

    def corrections(self, ontology: str | Sequence[str] = ()) -> list[Correction]:
        """The stored corrections, by their text.

        Args:
            ontology: Only those that hold where this ontology, or one of these, is in use. Default: all.
        """
        stored, names = self._read_corrections(), self._ontology_names(ontology)
        return [each for text in sorted(stored) for each in _concerning(stored[text], names)]

    def load_corrections(
        self,
        path: FilePath,
        column: str | None = None,
        sheet: str | None = None,
        ontology: str | Sequence[str] = (),
        replace: bool = False,
        source: str | None = None,
    ) -> "CorrectionReport":
        """Store the edited link_id cells of a linked table, or all of a plain table of mention and link_id.

        A row that names no concept, or contradicts another, is not stored: the report's `problems` say why.

        Args:
            path: A workbook, or a CSV or TSV file.
            column: The heading of the texts, where the table does not tell.
            sheet: Read only this sheet of a workbook. Default: all that have link_id cells.
            ontology: Look ids and names up only in this ontology, or these. Default: all.
            replace: Also overwrite the corrections that someone has made since the table was linked.
            source: What to record as the corrections' origin. Default: the file's full path.
        """
        from reel_db.sheets.edits import read_edits
        from reel_db.sheets.loading import load

        edits = read_edits(Path(path), sheet, column)
        source = str(Path(path).resolve()) if source is None else source
        return load(edits, self.indexes(ontology), self._revise_corrections, source, replace)

    def remove_corrections(self, text: str | Iterable[str], ontology: str | Sequence[str] = ()) -> list[Correction]:
        """Remove the corrections of a text, so that it is linked automatically again. Returns those removed.

        Args:
            text: A text or several, in any case or spacing. If one has no correction, none is removed.
            ontology: Only those that hold where this ontology, or one of these, is in use. Default: all.
        """
        texts = {cells.folded(each): each for each in ([text] if isinstance(text, str) else text)}
        revision, names = Revision([], []), self._ontology_names(ontology)

        def plan(stored: Stored) -> Revision:
            found = {each: _concerning(stored.get(key, ()), names) for key, each in texts.items()}
            if missing := [each for each in found if not found[each]]:
                raise NotFoundError(f"{missing[0]!r} has no correction: `reel-db corrections list` shows them all.")
            revision.removed[:] = [correction for each in found.values() for correction in each]
            return revision

        self._revise_corrections(texts.values(), plan)
        return revision.removed

    def save_corrections(self, path: FilePath, ontology: str | Sequence[str] = (), format: str | None = None) -> None:
        """Write the corrections as SSSOM, or as a table that `load_corrections` reads.

        Args:
            path: The file, whose extension gives the format: .sssom.tsv, .csv, .tsv, .xlsx or another of documents.
            ontology: Only those that hold where this ontology, or one of these, is in use. Default: all.
            format: The format, where the extension does not give it.
        """
        from reel_db.documents.tables.rows import TABLE_SUFFIXES, write_rows

        path, corrections = Path(path), self.corrections(ontology)
        table = format.lower() if format else TABLE_SUFFIXES.get(path.suffix.lower())
        if table in TABLE_SUFFIXES.values() and (format or not path.stem.lower().endswith(".sssom")):
            write_rows(path, COLUMNS, map(Correction.row, corrections), "Corrections", table)
        else:
            write_documents(map(Correction.document, corrections), path, format)

    def correction_documents(self) -> list[Document]:
        """Each correction as a document with one curated mention, as `train` learns from them."""
        return [correction.document() for correction in self.corrections()]

    def _read_corrections(self) -> Stored:
        from reel_db.cypher.corrections import read_corrections

        return read_corrections(self._stored.connection.run)

    def _revise_corrections(self, texts: Iterable[str], plan: Callable[[Stored], Revision]) -> None:
        from reel_db.cypher.corrections import revise

        revise(self._stored.connection, texts, plan)

    def _ontology_names(self, ontology: str | Sequence[str]) -> list[str]:
        return [info.name for info in select(self._backend.catalog(), several(ontology))] if ontology else []


def _concerning(corrections: Iterable[Correction], names: list[str]) -> list[Correction]:
    found = [each for each in corrections if each.ontology in ("", *names) or not names]
    return sorted(found, key=lambda each: each.ontology)
