"""PubTator: a title line, an abstract line, then a line of tab-separated cells for each mention and relation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from reel_db.data import Document, Mention, Relation
from reel_db.documents import annotated, limits
from reel_db.documents.annotated import INPUT_ID, NO_LINK, one_line
from reel_db.documents.mentions import misplaced, offset, pair, relation_end, relations_between, split_ids
from reel_db.documents.source import LineError, Original, Record, Source
from reel_db.errors import InputError

PASSAGE = re.compile(r"([^|\t]+)\|([taTA])\|")
_TITLE_END = re.compile(r"(?:\n|(?<=[.?!]) )(?=.)", re.DOTALL)
_ID = 5  # the cell of the concept ids; the next is BC5CDR's for the parts of a composite mention
_CURATED = "curated"
_NOTES = "; "
_OUR_NOTE = re.compile(rf"{_CURATED}$|({'|'.join((INPUT_ID, *annotated.NOTES))})=")


@dataclass(slots=True)
class Block(Original):
    lines: dict[int, str]  # by number
    mentions: list[tuple[Mention, int]]  # each with its line's number

    def line_of(self, mention: Mention) -> int | None:
        return next((number for read, number in self.mentions if read is mention), None)


def read(source: Source) -> Iterator[Record]:
    """A document starts at its title, or at another id after an empty line."""
    block: dict[int, str] = {}
    prefixes, size, gap = ("", ""), 0, False
    for number, line in enumerate(source.lines(), 1):
        if line.isspace() or (line.startswith("#") and "\t" not in line and not PASSAGE.match(line)):
            gap = True
            continue
        passage = PASSAGE.match(line)
        if block and ((passage and passage[2] in "tT") or ((gap or passage) and not line.startswith(prefixes))):
            yield next(iter(block)), partial(_parse, block, size)
            block, size = {}, 0
        if not block:
            identifier = passage[1] if passage else line.partition("\t")[0]
            prefixes = (f"{identifier}|", f"{identifier}\t")
        size, gap = size + len(line), False
        if size <= limits.MAX_RECORD and len(block) <= limits.MAX_LINES:
            block[number] = line.rstrip("\r\n")
    if block:
        yield next(iter(block)), partial(_parse, block, size)


def _parse(lines: dict[int, str], size: int) -> Document:
    if size > limits.MAX_RECORD or len(lines) > limits.MAX_LINES:
        raise limits.too_large()
    block = Block("pubtator", lines, [])
    document = Document(original=block)
    passages = []
    for number, line in lines.items():
        if passage := PASSAGE.match(line):
            document.id = passage[1].strip()
            passages.append(line[passage.end() :])
            continue
        try:
            _parse_cells(line.split("\t"), document, block, number)
        except InputError as error:
            raise LineError(str(error), number) from None
    document.text = " ".join(passages if any(passages[1:]) else passages[:1])
    if passages and passages[0][-1:].isspace() and any(misplaced(document)):  # an editor's spaces, not the title's own
        trimmed = replace(document, text=" ".join(passage.rstrip() for passage in passages).rstrip())
        return document if any(misplaced(trimmed)) else trimmed
    return document


def _parse_cells(cells: list[str], document: Document, block: Block, number: int) -> None:
    if len(cells) < 4:
        raise InputError("This is no PubTator line: write ID|t|title, ID|a|abstract, or cells with tabs between.")
    document.id = document.id or cells[0].strip()
    if cells[0].strip() != document.id:
        raise InputError(f"A line of document {cells[0]!r:.40} is under document {document.id!r}: move it.")
    if not any(cells[_ID:]) and cells[1].strip()[:1].isalpha():  # BioRED's relations have a fifth cell, none a sixth
        document.relations += relations_between(relation_end(cells[2]), relation_end(cells[3]), cells[1].strip())
        return
    mention = Mention(cells[3], start=offset(cells[1]), end=offset(cells[2]))
    if len(cells) > 4:
        mention.type = cells[4].strip() or None
    if held := _input_id(cells):
        mention.gold = split_ids(held)
    document.mentions.append(mention)
    block.mentions.append((mention, number))


def _input_id(cells: list[str]) -> str:
    """The id that the corpus gave. On a line that we have linked, it is in a note, unless only a curator gave one."""
    held, seventh = [*cells[_ID : _ID + 2], "", ""][:2]
    notes = seventh.split(_NOTES)
    for note in notes:
        if note.startswith(f"{INPUT_ID}="):
            return note.partition("=")[2].strip() or (held.strip() if _CURATED in notes else "")
    return held.strip()


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    for document in documents:
        lines = _rewritten(document, block) if isinstance(block := document.original, Block) else _written(document)
        yield "\n".join([*lines, "", ""]).encode()


def _rewritten(document: Document, block: Block) -> list[str]:
    identifier = document.id or ""
    passages = {number: line for number, line in block.lines.items() if PASSAGE.match(line)}
    lines, read = (passages, []) if document.annotated else (dict(block.lines), block.mentions)
    added = []
    for mention, number in zip(document.mentions, pair(document.mentions, read), strict=True):
        if number is None:
            added.append(_mention_line(identifier, document.text, mention))
        elif annotated.is_answered(mention):
            lines[number] = _with_links(lines[number].split("\t"), mention)
    # Added mentions go after the text and the other mentions, before the relations.
    last = max([*passages, *(number for _, number in read), 0])
    before, after = [lines[n] for n in lines if n <= last], [lines[n] for n in lines if n > last]
    return [*before, *added, *after, *_relation_lines(identifier, document, [])]


def _written(document: Document) -> list[str]:
    document = annotated.anchored(document)
    identifier, text = one_line(document.id or "").replace("|", "_").strip() or "_", document.text
    cut = _TITLE_END.search(text, len(document.title) if document.title and text.startswith(document.title) else 0)
    title, abstract = (text[: cut.start()], text[cut.end() :]) if cut else (text, "")
    return [
        f"{identifier}|t|{one_line(title)}",
        f"{identifier}|a|{one_line(abstract)}",
        *(_mention_line(identifier, text, mention) for mention in document.mentions),
        *_relation_lines(identifier, document, annotated.input_relations(document)),
    ]


def _relation_lines(identifier: str, document: Document, given: list[Relation]) -> list[str]:
    rows = [(relation.type or "Association", relation.source, relation.target) for relation in given]
    rows += [(found.type, found.source.id, found.target.id) for found in document.evidence or ()]
    return ["\t".join(map(one_line, (identifier, *row))) for row in rows]


def _mention_line(identifier: str, text: str, mention: Mention) -> str:
    """PubTator has no discontinuous mentions, so one is written as all that lies between its ends."""
    shown = text[mention.start : mention.end] if mention.spans else mention.text
    cells = [identifier, str(mention.start), str(mention.end), shown, mention.type or annotated.UNTYPED]
    cells, gold = [*map(one_line, cells)], one_line(annotated.gold_text(mention))
    return (
        _with_links([*cells, gold], mention) if annotated.is_answered(mention) else "\t".join([*cells, gold or NO_LINK])
    )


def _with_links(cells: list[str], mention: Mention) -> str:
    """Parsers take seven cells at most, and pair the seventh's pipes with the sixth's, so notes share the seventh.

    The note of the input's id is written even when it is empty: it marks the sixth cell as ours, and no gold id.
    """
    ids = one_line(annotated.link_ids(mention))
    kept = [note for note in "".join(cells[_ID + 1 : _ID + 2]).split(_NOTES) if note and not _OUR_NOTE.match(note)]
    ours = {INPUT_ID: _input_id(cells).split("|")} | annotated.notes(mention)
    notes = annotated.note_texts(ours)
    seventh = _NOTES.join([*kept, *notes, *[_CURATED] * mention.curated])
    if ids.count("|") not in (0, seventh.count("|")):
        seventh = seventh.replace("|", " / ")
    return "\t".join([*[*cells, ""][:_ID], ids, seventh, *cells[_ID + 2 :]]).rstrip("\t")
