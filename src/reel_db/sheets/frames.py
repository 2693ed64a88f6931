"""A DataFrame in, a DataFrame out."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from reel_db.data import Document, Mention
from reel_db.documents import limits
from reel_db.documents.tables import layout, link_columns
from reel_db.documents.tables.layout import LinkedColumn
from reel_db.documents.tables.output import LinkCells
from reel_db.documents.tables.reading import identify
from reel_db.errors import InputError, require
from reel_db.options import several
from reel_db.sheets.linked import LinkAll, link_distinct

if TYPE_CHECKING:
    from pandas import DataFrame

# A column's label, a list of labels, or each label's ontologies.
FrameColumns = Hashable | list[Hashable] | Mapping[Hashable, str | Sequence[str]]


def link_table(
    link_all: LinkAll,
    frame: "DataFrame",
    column: FrameColumns,
    document_column: Hashable | None = None,
    type_column: Hashable | None = None,
) -> "DataFrame":
    """A copy of the frame, with the columns that linking adds to a CSV file."""
    if not isinstance(frame, require("pandas", "pandas").DataFrame):
        raise InputError(f"`link_table` takes a pandas DataFrame, not a {type(frame).__name__}: convert it first.")
    headings = [str(label) for label in frame.columns]
    chosen = column if isinstance(column, Mapping) else dict.fromkeys(column if isinstance(column, list) else [column])
    linked = [LinkedColumn(_position(frame, name), str(name), several(to or ())) for name, to in chosen.items()]
    head = frame.head(layout.SAMPLE_ROWS)
    earlier = layout.earlier_columns(
        headings, list(zip(*(_cells(head, at) for at in range(len(headings))), strict=True))
    )
    layout.place_links(headings, linked, earlier)
    ours = {at for old in earlier for at in (old.group or {}).values()}
    given = [at for at in range(len(headings)) if at not in ours] if document_column is not None else []
    texts = {at: _cells(frame, at) for at in {*given, *(each.position for each in linked)}}
    identifiers = [at for at in given if headings[at] == "mention_id"]
    document_ids, types = (
        [""] * len(frame) if name is None else _cells(frame, _position(frame, name))
        for name in (document_column, type_column)
    )
    documents: dict[object, Document] = {}
    places: dict[LinkedColumn, list[tuple[Document, int]]] = {each: [] for each in linked}
    for row, (document_id, mention_type) in enumerate(zip(document_ids, types, strict=True)):
        for each in linked:
            mention = Mention(texts[each.position][row], type=mention_type or None, ontologies=each.ontologies)
            mention.id = next((texts[at][row] for at in identifiers), "") or None
            rest = [texts[at][row] for at in given if at != each.position] if document_id else []
            identify(mention, rest, each.heading if len(linked) > 1 else "")
            document = Document(id=document_id or None)
            if mention.text:
                document = documents.setdefault(document_id or id(document), document)
            places[each].append((document, len(document.mentions)))
            document.mentions.append(mention)
    for document in documents.values():
        limits.check(document)
    link_distinct(list(documents.values()), link_all)
    return _with_links(frame, {each: [d.mentions[at] for d, at in cells] for each, cells in places.items()})


def _position(frame: "DataFrame", column: Hashable) -> int:
    labels = list(frame.columns)
    if (count := labels.count(column)) != 1:
        raise InputError(
            f"The table has {count or 'no'} columns named {column!r}: name one of {', '.join(map(repr, labels)):.300}."
        )
    return labels.index(column)


def _cells(frame: "DataFrame", position: int) -> list[str]:
    """A column as text, empty where a value is missing."""
    # A column of PubMed ids with a gap is read as floats.
    values = frame.iloc[:, position].convert_dtypes().astype("string")
    return [value.strip() for value in values.fillna("").tolist()]


def _with_links(frame: "DataFrame", mentions: dict[LinkedColumn, list[Mention]]) -> "DataFrame":
    import pandas as pd

    links, result = LinkCells(), frame.copy()
    for column, linked in mentions.items():
        group = column.group or {}
        old = {field: _cells(frame, at) for field, at in group.items()}
        made: dict[int, dict[str, str]] = {}
        rows = []
        for row, mention in enumerate(linked):
            cells = {field: values[row] for field, values in old.items()}
            if cells or id(mention) not in made:
                made[id(mention)] = links.fields(column, mention, cells) or cells
            rows.append(made[id(mention)])
        for field in link_columns.in_order({*link_columns.ALWAYS, *(f for row in made.values() for f in row), *group}):
            values = [row.get(field, "") for row in rows]
            if field == "score":
                array = pd.array([link_columns.score(value) for value in values], "float64")
            elif field == "curated":
                array = pd.array([value.lower() == "true" for value in values], "bool")
            else:
                array = pd.array([value or None for value in values], "string")
            label = frame.columns[group[field]] if field in group else link_columns.heading(column.prefix, field)
            result[label] = array
    links.report()
    return result
