"""brat standoff (.txt, .ann) and BioNLP-ST (.txt, .a1, .a2): a few files for each document."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

from reel_db import files
from reel_db.data import Document, Link, Mention
from reel_db.documents import annotated, limits, text
from reel_db.documents.annotated import Types, one_line
from reel_db.documents.mentions import (
    curie,
    gold_ids,
    pair,
    parse_spans,
    place,
    relations_between,
    spans_of,
    spans_text,
)
from reel_db.documents.source import LineError, Original, Record, Source, extension, sibling, uncompressed, valid
from reel_db.identity import document_id

log = logging.getLogger(__name__)

Files = dict[str, str]  # one document's contents, by extension

_ENTITY = re.compile(r"(T\S+)\s+(\S+) +(\d+ +\d+(?: *; *\d+ +\d+)*)[\t ](.*)")
_BRAT_CONCEPT = re.compile(r"N\S+\s+\S+ (T\S+) (\S+)")
_BIONLP_CONCEPT = re.compile(r"N\S+\s+(\S+) Annotation:(T\S+) Referent:(\S+)")
_RELATION = re.compile(r"R\S+\s+(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)")
_CURATED = re.compile(r"A\S+\s+Curated (T\S+)")
_OTHER = re.compile(r"[REAM#*]\S*\s|#|\s*$")  # events, attributes, notes and equivalences pass through
_CONCEPT_AS_TYPE = re.compile(r"[A-Za-z]+[_:](\d{3,}|[CD]\d{6,})")  # CRAFT's CHEBI_50845
_SECTIONS = ("Title", "Paragraph")  # the Bacteria Biotope task's spans that are no mentions
_RESOURCES = {"OBT": "OntoBiotope", "NCBITaxon": "NCBI_Taxonomy"}
_DISPLACED = ".input"  # added to an extension: the file of the concept lines whose place links took
_MAX_NAME = 200  # characters of a file's stem; file systems allow 255 bytes


@dataclass(slots=True)
class Standoff(Original):
    lines: dict[str, list[str]]  # by extension
    mentions: list[tuple[Mention, str]] = field(default_factory=list)  # each with its T id

    def line_of(self, mention: Mention) -> int | None:
        numbered = (entry for lines in self.lines.values() for entry in enumerate(lines, 1))
        return next((number for number, line in numbered if line.split()[:1] == [mention.id]), None)


def read(source: Source) -> Iterator[Record]:
    bionlp = extension(source.path) in (".a1", ".a2")
    lines = {extension(source.path) if bionlp else ".ann": _lines(source.lines())}
    yield 1, partial(_parse, source.path, Standoff("bionlp" if bionlp else "brat", lines))


def _lines(lines: Iterable[str]) -> list[str]:
    kept: list[str] = []
    size = 0
    for line in lines:
        size += len(line)
        if size > limits.MAX_RECORD or len(kept) > limits.MAX_LINES:
            raise limits.too_large()
        kept.append(valid(line).rstrip("\r\n"))
    return kept


def _parse(path: Path, original: Standoff) -> Document:
    document = Document(original=original)
    if path != files.STDIN:
        document.id = unquote(uncompressed(path).stem)
        for ending in (".a2", ".a2" + _DISPLACED) if original.format == "bionlp" else (".ann" + _DISPLACED,):
            if ending not in original.lines and (other := sibling(path, ending)):
                with files.read_text(other) as stream:
                    original.lines[ending] = _lines(stream)
        if article := sibling(path, ".txt"):
            document.text = text.of_file(article)
        else:
            log.warning("%s is read without its text: put the .txt file of the same name beside it.", path)
    concepts: defaultdict[str, list[str]] = defaultdict(list)
    relations = []
    for ending in (ending for ending in original.lines if not ending.endswith(_DISPLACED)):
        for number, line in enumerate(original.lines[ending], 1):
            if entity := _ENTITY.fullmatch(line):
                if entity[2] not in _SECTIONS:
                    original.mentions.append((_mention(entity), entity[1]))
            elif concept := _concept(line):
                concepts[concept[0]].append(concept[1])
            elif relation := _RELATION.match(line):
                relations.append(relation.groups())
            elif not _OTHER.match(line):
                raise LineError(f"{line!r:.60} in the {ending} file is no standoff annotation: correct it.", number)
    for mention, identifier in original.mentions:
        if identifier in concepts and mention.gold is None:
            mention.gold = gold_ids(concepts[identifier])
        document.mentions.append(mention)
    gold = {identifier: mention.gold or () for mention, identifier in original.mentions}
    for kind, source, target in relations:
        document.relations += relations_between(gold.get(source, ()), gold.get(target, ()), kind)
    return document


def _mention(entity: re.Match[str]) -> Mention:
    return classify(place(Mention(entity[4].strip(), entity[1]), parse_spans(entity[3])), entity[2])


def classify(mention: Mention, label: str) -> Mention:
    """An annotation's class is a mention type or, in CRAFT, a concept."""
    if _CONCEPT_AS_TYPE.fullmatch(label):
        mention.gold = (curie(label),)
    else:
        mention.type = label or None
    return mention


def _concept(line: str) -> tuple[str, str] | None:
    """The T id and the concept id of a normalisation line."""
    if match := _BIONLP_CONCEPT.match(line):
        return match[2], f"NCBITaxon:{match[3]}" if match[1] == "NCBI_Taxonomy" and match[3].isdigit() else match[3]
    return (match[1], match[2]) if (match := _BRAT_CONCEPT.match(line)) else None


def write_brat(documents: Iterable[Document]) -> Iterator[tuple[str, Files]]:
    return _write(documents, "brat", ".ann", ".ann")


def write_bionlp(documents: Iterable[Document]) -> Iterator[tuple[str, Files]]:
    return _write(documents, "bionlp", ".a1", ".a2")


def _write(documents: Iterable[Document], format: str, entities: str, concepts: str) -> Iterator[tuple[str, Files]]:
    """Each document's stem and files. `entities` and `concepts` are the extensions that those lines go under."""
    repeats: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    taken = set()
    for document, linked in annotated.with_linked_types(documents):
        stem = name = _file_stem(document_id(document))
        while name.casefold() in taken:  # macOS and Windows don't tell names apart by case
            name = f"{stem}.{next(repeats[stem])}"
        taken.add(name.casefold())
        yield name, _Writer(document, format, entities, concepts).files(linked)


def _file_stem(identifier: str) -> str:
    """An id with all that could leave the folder, hide the file or name a Windows device percent-encoded."""
    stem = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|%]', lambda match: quote(match[0], safe=""), identifier)
    if re.match(r"\.|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", stem, re.IGNORECASE):
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    return stem.encode()[:_MAX_NAME].decode(errors="ignore")


class _Writer:
    def __init__(self, document: Document, format: str, entities: str, concepts: str) -> None:
        original = document.original
        self.same_format = isinstance(original, Standoff) and original.format == format
        self.document = document if self.same_format else annotated.anchored(document)
        self.format, self.entities, self.concepts = format, entities, concepts
        self.read: list[tuple[Mention, str]] = original.mentions if self.same_format else []
        self.lines: dict[str, list[str]] = {entities: [], concepts: []}
        if self.same_format:
            self.lines |= {ending: list(lines) for ending, lines in original.lines.items()}
        self.numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self.taken: set[str] = set()

    def files(self, linked: Types) -> Files:
        mentions = self.document.mentions
        known = pair(mentions, self.read)
        decided = {t: m for m, t in zip(mentions, known, strict=True) if t and annotated.is_decided(m, linked)}
        self.displace(decided)
        self.taken = {word for lines in self.lines.values() for line in lines for word in line.split(maxsplit=1)[:1]}
        bearers: dict[str, str] = {}
        for mention, identifier in zip(mentions, known, strict=True):
            gold = [] if identifier else [Link(concept, "", "", 0) for concept in mention.gold or ()]
            identifier = identifier or self.add_entity(mention)
            links = mention.links if annotated.is_decided(mention, linked) else gold
            for link in links:
                self.add(self.concepts, "N", self.concept_line(identifier, link))
                bearers.setdefault(link.id, identifier)
            for link in gold if gold and [g.id for g in gold] != [link.id for link in links] else ():
                self.add(self.concepts + _DISPLACED, "N", self.concept_line(identifier, link))
            if mention.curated:
                self.add(self.concepts, "A", f"Curated {identifier}")
        for source, target, kind, *_ in () if self.same_format else self.document.relations:
            if source in bearers and target in bearers:
                self.add(
                    self.concepts, "R", f"{_word(kind or 'Related')} Arg1:{bearers[source]} Arg2:{bearers[target]}"
                )
        contents = {ending: "".join(f"{line}\n" for line in lines) for ending, lines in self.lines.items()}
        return contents | ({".txt": self.document.text} if self.document.text or not self.same_format else {})

    def displace(self, decided: dict[str, Mention]) -> None:
        """Take out the lines that our answers replace, and keep those that said something else."""
        kept = []
        for line in self.lines[self.concepts]:
            if (concept := _concept(line)) and concept[0] in decided:
                if curie(concept[1]) not in [link.id for link in decided[concept[0]].links]:
                    self.lines.setdefault(self.concepts + _DISPLACED, []).append(line)
            elif not ((curated := _CURATED.match(line)) and curated[1] in decided):
                kept.append(line)
        self.lines[self.concepts] = kept

    def add(self, ending: str, letter: str, rest: str) -> str:
        identifier = next(name for number in self.numbers[letter] if (name := f"{letter}{number}") not in self.taken)
        self.lines.setdefault(ending, []).append(f"{identifier}\t{rest}")
        return identifier

    def add_entity(self, mention: Mention) -> str:
        spans = spans_text((max(start, 0), max(end, 0)) for start, end in spans_of(mention))
        return self.add(
            self.entities, "T", f"{_word(mention.type or annotated.UNTYPED)} {spans}\t{one_line(mention.text)}"
        )

    def concept_line(self, identifier: str, link: Link) -> str:
        concept = _word(link.id)
        if self.format == "brat":
            return f"Reference {identifier} {concept}\t{one_line(link.name)}"
        prefix = concept.partition(":")[0]
        return f"{_RESOURCES.get(prefix, prefix)} Annotation:{identifier} Referent:{concept.removeprefix('NCBITaxon:')}"


def _word(text: str) -> str:
    return re.sub(r"\s", "_", text)
