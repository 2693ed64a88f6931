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
from reel_db.data import Document, Link, Mention, Span
from reel_db.documents import annotated, limits, text
from reel_db.documents.annotated import one_line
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
from reel_db.documents.source import LineError, Original, Record, Source, extension, sibling, uncompressed
from reel_db.identity import document_id

log = logging.getLogger(__name__)

Files = dict[str, str]  # one document's contents, by extension

_ENTITY = re.compile(r"(T\S+)\s+(\S+) +(\d+ +\d+(?: *; *\d+ +\d+)*)[\t ](.*)")
_BRAT_CONCEPT = re.compile(r"N\S+\s+\S+ (T\S+) (\S+)")
_BIONLP_CONCEPT = re.compile(r"N\S+\s+(\S+) Annotation:(T\S+) Referent:(\S+)")
_RELATION = re.compile(r"R\S+\s+(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)")
_CURATED = re.compile(r"A\S+\s+Curated (T\S+)")
_OUR_ATTRIBUTE = re.compile(rf"A\S+\s+(?:Curated|link_(?:{'|'.join(annotated.NOTES)})) (T\S+)")
_LOCAL = re.compile(r"local(?:_\w+)?:(?=.)")  # before an id that has no prefix of its own
_OTHER = re.compile(r"[REAM#*]\S*\s|#|\s*$")  # events, attributes, notes and equivalences pass through
_CONCEPT_AS_TYPE = re.compile(r"[A-Za-z]+[_:](\d{3,}|[CD]\d{6,})")  # CRAFT's CHEBI_50845
_SECTIONS = ("Title", "Paragraph")  # the Bacteria Biotope task's spans that are no mentions
_RESOURCES = {"OBT": "OntoBiotope", "NCBITaxon": "NCBI_Taxonomy"}
_DISPLACED = ".input"  # added to an extension: the file of the input's lines that our answers replaced
_ANSWERED = "# Linked by reel-db:"  # that file's first line, which lists the T ids whose concepts are no gold ids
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
        kept.append(line.rstrip("\r\n"))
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
    concepts |= _input_concepts(original.lines)
    for mention, identifier in original.mentions:
        if concepts[identifier] and mention.gold is None:
            mention.gold = gold_ids(concepts[identifier])
        document.mentions.append(mention)
    gold = {identifier: mention.gold or () for mention, identifier in original.mentions}
    for kind, source, target in relations:
        document.relations += relations_between(gold.get(source, ()), gold.get(target, ()), kind)
    return document


def _input_concepts(files: dict[str, list[str]]) -> dict[str, list[str]]:
    """The ids that the corpus gave to each entity that we have linked, unless only a curator gave one."""
    held: dict[str, list[str]] = {}
    for line in (line for ending, lines in files.items() if ending.endswith(_DISPLACED) for line in lines):
        if line.startswith(_ANSWERED):
            held |= {identifier: [] for identifier in line.removeprefix(_ANSWERED).split()}
        elif concept := _concept(line):
            held.setdefault(concept[0], []).append(concept[1])
    curated = (
        {match[1] for lines in files.values() for line in lines if (match := _CURATED.match(line))} if held else ()
    )
    return {identifier: ids for identifier, ids in held.items() if ids or identifier not in curated}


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
    if not (match := _BRAT_CONCEPT.match(line)):
        return None
    return match[1], unquote(match[2][local.end() :]) if (local := _LOCAL.match(match[2])) else match[2]


def write_brat(documents: Iterable[Document]) -> Iterator[tuple[str, Files]]:
    return _write(documents, "brat", ".ann", ".ann")


def write_bionlp(documents: Iterable[Document]) -> Iterator[tuple[str, Files]]:
    return _write(documents, "bionlp", ".a1", ".a2")


def _write(documents: Iterable[Document], format: str, entities: str, concepts: str) -> Iterator[tuple[str, Files]]:
    """Each document's stem and files. `entities` and `concepts` are the extensions that those lines go under."""
    repeats: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    taken = set()
    for document in documents:
        stem = name = _file_stem(document_id(document))
        while name.casefold() in taken:  # macOS and Windows don't tell names apart by case
            name = f"{stem}.{next(repeats[stem])}"
        taken.add(name.casefold())
        yield name, _Writer(document, format, entities, concepts).files()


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
        self.format, self.entities, self.concepts, self.aside = format, entities, concepts, concepts + _DISPLACED
        self.read: list[tuple[Mention, str]] = original.mentions if self.same_format else []
        self.lines: dict[str, list[str]] = {entities: [], concepts: []}
        if self.same_format:
            self.lines |= {ending: list(lines) for ending, lines in original.lines.items()}
        self.taken: set[str] = set()
        self.numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self.answered = dict.fromkeys(_input_concepts(self.lines))

    def files(self) -> Files:
        mentions = self.document.mentions
        if self.document.annotated:
            self.displace_all()
        known = pair(mentions, self.read)
        self.displace({t for m, t in zip(mentions, known, strict=True) if t and annotated.is_answered(m)})
        self.taken = {word for lines in self.lines.values() for line in lines for word in line.split(maxsplit=1)[:1]}
        bearers: dict[str | Span, str] = {}  # the entity that stands for a concept, or lies at a span
        for mention, read_as in zip(mentions, known, strict=True):
            identifier, answered = read_as or self.add_entity(mention), annotated.is_answered(mention)
            gold = [] if read_as else [Link(concept, "", "", 0) for concept in mention.gold or ()]
            for link in gold:
                self.add(self.aside if answered else self.concepts, "N", self.concept_line(identifier, link))
            if answered:
                self.add_answer(identifier, mention)
            bearers.setdefault((mention.start or 0, mention.end or 0), identifier)
            for link in mention.links if answered else gold:
                bearers.setdefault(link.id, identifier)
        self.add_relations(bearers)
        if self.answered:
            kept = [line for line in self.lines.get(self.aside, ()) if not line.startswith(_ANSWERED)]
            self.lines[self.aside] = [" ".join([_ANSWERED, *self.answered]), *kept]
        contents = {ending: "".join(f"{line}\n" for line in lines) for ending, lines in self.lines.items()}
        return contents | ({".txt": self.document.text} if self.document.text or not self.same_format else {})

    def displace(self, answered: set[str]) -> None:
        """Take out the lines that our answers replace. The input's own are kept aside, and earlier answers dropped."""
        kept = []
        for line in self.lines[self.concepts]:
            if (concept := _concept(line)) and concept[0] in answered:
                if concept[0] not in self.answered:
                    self.lines.setdefault(self.aside, []).append(line)
            elif not ((attribute := _OUR_ATTRIBUTE.match(line)) and attribute[1] in answered):
                kept.append(line)
        self.lines[self.concepts] = kept

    def displace_all(self) -> None:
        """Make room for the mentions that `annotate` found. The entities that the input held are kept aside."""
        found_earlier = {identifier for identifier, ids in _input_concepts(self.lines).items() if not ids}
        for ending in dict.fromkeys((self.entities, self.concepts)):
            lines, self.lines[ending] = self.lines[ending], []
            for line in lines:
                if (entity := _ENTITY.fullmatch(line)) and entity[2] in _SECTIONS:
                    self.lines[ending].append(line)
                elif found_earlier.isdisjoint(re.split(r"[\s:]", line)):
                    self.lines.setdefault(self.aside, []).append(line)
        self.read, self.answered = [], {}

    def add_answer(self, identifier: str, mention: Mention) -> None:
        self.answered[identifier] = None
        for link in mention.links:
            self.add(self.concepts, "N", self.concept_line(identifier, link))
        for name, values in annotated.notes(mention).items():
            self.add(self.concepts, "A", f"link_{name} {identifier} {_word('|'.join(values))}")
        if mention.curated:
            self.add(self.concepts, "A", f"Curated {identifier}")

    def add_relations(self, bearers: dict[str | Span, str]) -> None:
        given = [] if self.same_format else annotated.input_relations(self.document)
        relations: list[tuple[str, str | Span, str | Span]] = [(r.type or "Related", r.source, r.target) for r in given]
        relations += [(found.type, found.source_span, found.target_span) for found in self.document.evidence or ()]
        for kind, source, target in relations:
            if source in bearers and target in bearers:
                self.add(self.concepts, "R", f"{_word(kind)} Arg1:{bearers[source]} Arg2:{bearers[target]}")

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
        prefixed = ":" in concept[1:-1]
        if self.format == "brat":  # which needs DB:ID
            concept = concept if prefixed else f"{annotated.local_prefix(link)}:{quote(link.id, safe='')}"
            return f"Reference {identifier} {concept}\t{one_line(link.name)}"
        prefix = concept.partition(":")[0] if prefixed else annotated.local_prefix(link)
        return f"{_RESOURCES.get(prefix, prefix)} Annotation:{identifier} Referent:{concept.removeprefix('NCBITaxon:')}"


def _word(text: str) -> str:
    return re.sub(r"\s", "_", text)
