"""Pairs of related concepts, from a table, the original REEL's JSON, BO-LSTM's output or annotated documents."""

import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import dropwhile, product
from pathlib import Path
from typing import TextIO

import msgspec

from reel_db.data import Relation
from reel_db.documents import delimited
from reel_db.documents.cells import unguarded
from reel_db.errors import InputError
from reel_db.files import STDIN, read_text
from reel_db.identity import curie, document_id
from reel_db.loaders.reading import BLOCK, Faults, Lines, whole

logger = logging.getLogger(__name__)

# Headings of the two ends, best first. They go in pairs: beside "subject" and "object", "source" is no end.
_END_HEADINGS = [
    *(("subject id", "object id"), ("source id", "target id"), ("chemical id", "disease id")),
    *(("subject", "object"), ("source", "target"), ("from", "to"), ("chemical", "disease")),
    *(("id1", "id2"), ("concept1", "concept2"), ("entity1", "entity2"), ("arg1", "arg2")),
]
_ENTITY_HEADINGS = list(product(("entity id", "entity"), ("concept id", "concept")))
_DETAILS = {
    "type": ("relation", "relation type", "relationship", "predicate", "predicate id", "pred class"),
    "document": ("document id", "doc id", "doc", "pmid"),
    "sentence": ("evidence",),
}
_NEGATIVE = re.compile(r"no[ _-]?relation\W*", re.IGNORECASE)  # how classifiers list the pairs that they reject
_ENTITY = re.compile(r"(\S+)\.s\d+\.e\d+")  # BO-LSTM's: document, sentence, entity
_CONCEPT = re.compile(r"[A-Za-z][\w.-]*:\S+")
# The first key with a value, and that value. REEL's documents have the same shape, with mentions for values.
_REEL_JSON = re.compile(r'\s*\{(?:\s*"[^"]*"\s*:\s*\[\s*\]\s*,)*\s*"([^"]*)"\s*:\s*\[\s*"([^"]*)"')


def read_relations(path: Path, entities: Path | None = None) -> list[Relation]:
    """The distinct pairs in a file or folder, in order. `entities` is a table from BO-LSTM's entity ids to concepts."""
    relations = None if path.is_dir() else _read_pairs(path, entities)
    if relations is None:
        relations = _read_documents(path)
    if not relations:
        raise InputError(
            f'{path} holds no relations: give a table with "source" and "target" columns of ids, '
            "{id: [ids]} as JSON, or documents with annotated relations."
        )
    return list(dict.fromkeys(relations))


def _read_pairs(path: Path, entities: Path | None) -> list[Relation] | None:
    """None if the file is in none of the formats that hold only relations."""
    with read_text(path) as stream:
        head = stream.read(BLOCK)
        if (match := _REEL_JSON.match(head)) and all(map(_is_id, match.groups())):
            return _read_reel(whole(head, stream, path), path)
        rows = _read_table(head, stream, path, _END_HEADINGS)
        if rows is None:
            return None
        pairs = [pair for pair in rows if not _NEGATIVE.fullmatch(pair.type)]
    return _with_concepts(pairs, path, entities)


def _read_documents(path: Path) -> list[Relation]:
    from reel_db.documents import read_documents

    if path == STDIN or path.is_fifo():  # its start has been read, to look for pairs
        raise InputError("Only a table of pairs or {id: [ids]} can come through a pipe: give the documents as a file.")
    try:
        return [
            relation if relation.document else relation._replace(document=document_id(document))
            for document in read_documents([path])
            for relation in document.relations
        ]
    except InputError as error:
        raise InputError(f"Found no table of id pairs, and no readable documents either: {error}") from error


def _read_reel(data: bytearray, path: Path) -> list[Relation]:
    try:
        partners = msgspec.json.decode(data, type=dict[str, list[str]])
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not whole JSON of the form {{id: [ids]}} ({error}): correct it.") from error
    # REEL lists each pair under both ends, and relates a concept to itself where two mentions share it.
    pairs = (sorted((curie(source), curie(target))) for source, targets in partners.items() for target in targets)
    return sorted(Relation(first, second) for first, second in pairs if first and first != second)


def _read_table(
    head: str, stream: TextIO, path: Path, headings: Sequence[tuple[str, str]]
) -> Iterator[Relation] | None:
    if head.lstrip().startswith(("{", "[", "<")):
        return None
    first_lines = io.StringIO(head, newline="").readlines()[: delimited.HEADER_LINES]
    lines = Lines(head, stream, path)
    start, delimiter, above = _first_pair(first_lines)
    for source, target in (*headings, *above):
        if delimited.find_header(first_lines[: start or None], {source: (), target: ()}, (source, target)):
            columns = {source: (), target: (), **_DETAILS}
            table = delimited.read_table(lines, columns, (source, target), path)
            rows = (row._replace(cells=[table.cell(row, name) for name in columns]) for row in table.rows)
            return _pairs(rows, path, _is_word)
    if not start:
        return None
    below_titles = dropwhile(lambda row: not any(map(_is_id, row.cells[:2])), delimited.split_rows(lines, delimiter))
    return _pairs(below_titles, path, _is_id)


def _first_pair(lines: Sequence[str]) -> tuple[int, str, list[tuple[str, str]]]:
    """The line and delimiter of the first row that starts with two ids, and the headings above those, if any."""
    delimiters = delimited.declared_delimiter(lines) or delimited.DELIMITERS + " "
    previous: dict[str, list[str]] = {}
    for (number, line), delimiter in product(enumerate(lines, 1), delimiters):
        for row in delimited.split_rows([line], delimiter):
            if len(row.cells) > 1 and _is_id(row.cells[0]) and _is_id(row.cells[1]):
                above = previous.get(delimiter, [])
                headed = delimiter != " " and len(above) == len(row.cells) and all(above[:2])
                return number, delimiter, [(above[0], above[1])] if headed else []
            if not any(map(_is_id, row.cells[:2])) and not line.startswith("#"):
                previous[delimiter] = row.cells
    return 0, "", []


def _pairs(rows: Iterable[delimited.Row], path: Path, is_end: Callable[[str], bool]) -> Iterator[Relation]:
    faults = Faults(path)
    for row in rows:
        cells = [cell.strip() for cell in row.cells[: len(Relation._fields)]]
        if cells[0].startswith("#"):
            continue
        if row.fault or len(cells) == 1 or not (is_end(cells[0]) and is_end(cells[1])):
            faults.skip(row.line, row.fault or "does not hold two ids")
        else:
            yield Relation(curie(cells[0]), curie(cells[1]), *map(unguarded, cells[2:]))
    faults.summarise()


def _is_word(text: str) -> bool:
    """Under a header, a lab's own ids may have any form."""
    return len(text.split()) == 1


def _is_id(text: str) -> bool:
    return bool(_CONCEPT.fullmatch(curie(text)) or _ENTITY.fullmatch(text.strip()))


def _with_concepts(pairs: list[Relation], path: Path, entities: Path | None) -> list[Relation]:
    """Put concepts in the place of a classifier's entity ids."""
    if entities is None:
        if entity := next((pair.source for pair in pairs if _ENTITY.fullmatch(pair.source)), None):
            raise InputError(
                f"{path} relates BO-LSTM's entities, such as {entity}, and not concepts: give --entities a table "
                'with the columns "entity" and "concept".'
            )
        return pairs
    concepts = _read_entities(entities)
    relations, unknown = [], 0
    for pair in pairs:
        if pair.source not in concepts or pair.target not in concepts:
            unknown += 1
            continue
        entity_id = _ENTITY.fullmatch(pair.source)
        document = pair.document or (entity_id[1] if entity_id else "")
        ends = product(concepts[pair.source], concepts[pair.target])
        relations += [Relation(*end, pair.type, document, pair.sentence) for end in ends if end[0] != end[1]]
    if pairs and unknown == len(pairs):
        raise InputError(f"{entities} has the entities of no pair in {path}: give the table made for that file.")
    if unknown:
        logger.warning(
            "%s: left out %d of %d pairs, whose entities are not in %s.", path, unknown, len(pairs), entities
        )
    return relations


def _read_entities(path: Path) -> dict[str, list[str]]:
    concepts: dict[str, list[str]] = {}
    with read_text(path) as stream:
        for pair in _read_table(stream.read(BLOCK), stream, path, _ENTITY_HEADINGS) or ():
            concepts.setdefault(pair.source, []).append(pair.target)
    if not concepts:
        raise InputError(f'{path} maps no entity to a concept: give it the columns "entity" and "concept".')
    return concepts
