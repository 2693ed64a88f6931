"""Which files hold documents, and in which format."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from reel_db import files
from reel_db.documents import table
from reel_db.documents.source import Source, extension, sibling
from reel_db.errors import InputError

log = logging.getLogger(__name__)

_BY_EXTENSION = {
    **dict.fromkeys((".json", ".biocjson"), "json"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".a1", ".a2"), "bionlp"),
    **{".csv": "csv", ".ann": "brat", ".pubtator": "pubtator"},
}
_BY_CONTENT = (".txt", ".xml", ".bioc", ".biocxml")
_SIDECAR = re.compile(r"(readme|licen[cs]e|copying|changelog|notice)([-_.].*)?|.*\.(dtd|key|copyright|conf|input)")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*([{\[\]]|"(?:[^"\\\n]|\\.)*"\s*[,\]]))')  # not [3H]dopamine or {2-[...
_XML_ROOT = re.compile(r"\s*(?:<[?!].*?>\s*)?<([\w:]+)[\s/>]", re.DOTALL)
_XML_FORMATS = {"collection": "bioc-xml", "annotations": "knowtator"}
_PUBTATOR = re.compile(r'[^|\t,;<"]+\|[taTA]\|')
_STANDOFF = re.compile(r"\s*T\d+\t\S+ \d+ \d+[\t;]")
_PROSE_WORDS = 9  # a line, on average: lists of mentions have under 4, and text wrapped at 80 columns has 12


class RunningText(InputError):
    """Prose, where mentions were expected."""


def find_files(paths: Iterable[Path], format: str | None) -> dict[Path, bool]:
    """Each file to read, once, and whether it was found in a folder. A missing path is refused before any is read."""
    paths = list(paths)
    found: dict[Path, bool] = {}
    for path in paths:
        if path == files.STDIN:
            found[path] = False
        elif not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise InputError(f"{path} does not exist: check the path.")
        elif path.is_dir():
            if not (inside := [_main_file(file, format) for file in _walk(path)]):
                raise InputError(f"The folder {path} holds no documents: check the path, or name its files.")
            found |= dict.fromkeys(inside, True)
        elif len(paths) > 1 and _SIDECAR.fullmatch(path.name.lower()):  # as the shell expands folder/*
            log.info("%s is passed over: it is no document.", path)
        else:
            found[_main_file(path, format)] = False
    return found


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir():
            yield from () if path.is_symlink() else _walk(path)
        elif extension(path) in (*_BY_EXTENSION, *_BY_CONTENT) and not _SIDECAR.fullmatch(path.name.lower()):
            yield path


def _main_file(path: Path, format: str | None) -> Path:
    """Any of a standoff document's files stands for the one with its entities."""
    if format in (None, "brat", "bionlp") and extension(path) in (".txt", ".a2"):
        return (sibling(path, ".ann") if extension(path) == ".txt" else None) or sibling(path, ".a1") or path
    return path


def recognise(source: Source) -> str:
    head, ending = source.head(), extension(source.path)
    if "\0" in head[:16] and ending != ".xml":  # binary files have one this early
        raise InputError(files.NOT_TEXT)
    if source.format:
        return source.format
    lines = re.findall(r"[^\r\n]+", head)
    if any(map(_PUBTATOR.match, lines[:20])) and not head.lstrip().startswith("<"):
        return "pubtator"
    if ending in _BY_EXTENSION:
        return _BY_EXTENSION[ending]
    if _JSON.match(head):
        return "json"
    root = _XML_ROOT.match(head.replace("\0", "").lstrip("\ufffd"))
    if root and root[1] in _XML_FORMATS:
        return _XML_FORMATS[root[1]]
    if ending == ".xml" or head.lstrip().startswith("<?xml"):
        raise InputError("This is neither BioC nor Knowtator XML: convert it to BioC.")
    if _STANDOFF.match(head):
        return "brat"
    return _plain_format(source, [line for line in lines if line.strip()])


def _plain_format(source: Source, lines: list[str]) -> str:
    if source.column:
        return "tsv"
    if source.raw_text:
        return "text"
    header = table.find_header(lines, None)
    prose = sum(len(line.split()) for line in lines if "\t" not in line) > _PROSE_WORDS * len(lines)
    if header and (header.line == 1 or (len(header.cells) > 1 and not prose)):
        return "tsv"
    if prose:
        raise RunningText(
            "This is running text: use annotate to find its mentions, or --input-format lines for a list."
        )
    return "lines"
