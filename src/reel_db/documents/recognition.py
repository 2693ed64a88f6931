"""Which files hold documents, and in which format."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from reel_db import files
from reel_db.documents import refusals
from reel_db.documents.papers import table as paper_table
from reel_db.documents.source import HEAD, Source, extension, sibling
from reel_db.documents.tables.reading import find_header
from reel_db.errors import InputError

log = logging.getLogger(__name__)

_BY_EXTENSION = {
    **dict.fromkeys((".json", ".biocjson"), "json"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".a1", ".a2"), "bionlp"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx"),
    **{".csv": "csv", ".ann": "brat", ".pubtator": "pubtator"},
}
_BY_CONTENT = (".txt", ".xml", ".bioc", ".biocxml")
_PAPERS = (".nbib", ".medline", ".nxml", ".ris", ".enw", ".ciw", ".pdf")  # in a folder, only `annotate` reads these
_SIDECAR = re.compile(r"(readme|licen[cs]e|copying|changelog|notice)([-_.].*)?|.*\.(dtd|key|copyright|conf|input)")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*([{\[\]]|"(?:[^"\\\n]|\\.)*"\s*[,\]]))')  # not [3H]dopamine or {2-[...
_XML_ROOT = re.compile(
    r"(?:\s*(?:<!--.*?-->|<\?.*?>|<!\w[^[>]*(?:\[.*?\]\s*)?>))*+\s*<(?:\w+:)?([\w.-]+)[\s/>]", re.DOTALL
)
_XML_FORMATS = {
    "collection": "bioc-xml",
    "annotations": "knowtator",
    **dict.fromkeys(("PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle", "PubmedBookArticle"), "pubmed-xml"),
    **dict.fromkeys(("pmc-articleset", "articles", "article", "OAI-PMH"), "jats"),
    "xml": "endnote-xml",
}
_TAGGED = {  # a line that starts a record. Some databases put a few lines of their own above it.
    "ris": re.compile(r"TY\s{1,2}[-–]\s+\w"),
    "medline": re.compile(r"PMID[-–]\s*[0-9]|PMC - PMC"),
    "endnote": re.compile(r"%0 [A-Z]"),
    "wos": re.compile(r"FN (Clarivate|Thomson|ISI)|PT [JBSPC]\s*$"),
}
_OPENING_LINES = 20  # a file's first record starts within these
_CITATION = re.compile(r"\s*+(.++\s++)??.*\. [12][0-9]{3}\b|\s*+(.++\s++){1,12}?(In: |Author information:)")
_PUBTATOR = re.compile(r'[^|\t,;<"]+\|[taTA]\|')
_STANDOFF = re.compile(r"\s*T\d+\t\S+ \d+ \d+[\t;]")
_PROSE_WORDS = 9  # a line, on average: lists of mentions have under 4, and text wrapped at 80 columns has 12


class RunningText(InputError):
    """Prose, where mentions were expected."""


def find_files(paths: Iterable[Path], format: str | None, raw_text: bool = False) -> dict[Path, bool]:
    """Each file to read, once, and whether it was found in a folder. A missing path is refused before any is read."""
    paths = list(paths)
    endings = (*_BY_EXTENSION, *_BY_CONTENT, *(_PAPERS if raw_text else ()))
    found: dict[Path, bool] = {}
    for path in paths:
        if path == files.STDIN:
            found[path] = False
        elif not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise InputError(f"{path} does not exist: check the path.")
        elif path.is_dir():
            if not (inside := [_main_file(file, format) for file in _walk(path, endings)]):
                raise InputError(f"The folder {path} holds no documents: check the path, or name its files.")
            found |= dict.fromkeys(inside, True)
        elif len(paths) > 1 and _SIDECAR.fullmatch(path.name.lower()):  # as the shell expands folder/*
            log.info("%s is passed over: it is no document.", path)
        else:
            found[_main_file(path, format)] = False
    return found


def _walk(folder: Path, endings: tuple[str, ...]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX", "~$")):  # the last is Excel's lock file
            continue
        if path.is_dir():
            yield from () if path.is_symlink() else _walk(path, endings)
        elif extension(path) in endings and not _SIDECAR.fullmatch(path.name.lower()):
            yield path


def _main_file(path: Path, format: str | None) -> Path:
    """Any of a standoff document's files stands for the one with its entities."""
    if format in (None, "brat", "bionlp") and extension(path) in (".txt", ".a2"):
        return (sibling(path, ".ann") if extension(path) == ".txt" else None) or sibling(path, ".a1") or path
    return path


def recognise(source: Source) -> str:
    """The format's name. What a file holds counts for more than its extension, wherever it is unmistakable."""
    if source.format in ("xlsx", "pdf", *_XML_FORMATS.values()):
        return source.format
    start, ending = source.raw.peek(HEAD), extension(source.path)
    if start.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if _BY_EXTENSION.get(ending) == "xlsx" or (not ending and start.startswith(b"PK\3\4")):
        return "xlsx"
    # XML declares its own encoding, and its tags are ASCII under any of them.
    tags = start.replace(b"\0", b"").decode("ascii", "ignore")
    root = match[1] if (match := _XML_ROOT.match(tags)) else ""
    if root in _XML_FORMATS and not source.format and (root != "article" or "front" in tags):  # HTML has articles too
        return _XML_FORMATS[root]
    refusals.check_bytes(start, ending)
    head = source.head()
    if "\0" in head[:16]:  # binary files have one this early
        raise InputError(files.NOT_TEXT)
    lines = re.findall(r"[^\r\n]+", head)
    if format := source.format or _marked_format(head, lines, ending):
        return format
    as_prose = source.raw_text and not source.column
    if as_prose and paper_table.holds_papers(lines):
        return "tsv"
    refusals.check_text(head, ending, root, as_prose)
    return _plain_format(source, [line for line in lines if line.strip()])


def _marked_format(head: str, lines: list[str], ending: str) -> str | None:
    if any(map(_PUBTATOR.match, lines[:_OPENING_LINES])) and not head.lstrip().startswith("<"):
        return "pubtator"
    if ending in _BY_EXTENSION:
        return _BY_EXTENSION[ending]
    if _JSON.match(head):
        return "json"
    for line in lines[:_OPENING_LINES]:
        if format := next((format for format, opening in _TAGGED.items() if opening.match(line)), None):
            return format
    if _CITATION.match(head) and any(line.startswith(("PMID: ", "Author information:")) for line in lines):
        return "pubmed-abstracts"
    return "brat" if _STANDOFF.match(head) else None


def _plain_format(source: Source, lines: list[str]) -> str:
    if source.column:
        return "tsv"
    if source.raw_text:
        return "text"
    header = find_header(lines, None)
    prose = sum(len(line.split()) for line in lines if "\t" not in line) > _PROSE_WORDS * len(lines)
    if header and (header.line == 1 or (len(header.cells) > 1 and not prose)):
        return "tsv"
    if prose:
        raise RunningText(
            "This is running text: use annotate to find its mentions, or --input-format lines for a list."
        )
    return "lines"
