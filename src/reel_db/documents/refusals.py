"""What users bring that no reader knows, with what to do about each. Markup must never be annotated as prose."""

import re

from reel_db import files
from reel_db.errors import InputError

_AS_TEXT = "save it as plain text or as a PDF"
_AS_RIS = "export the papers as RIS"
_OR_TEXT = ", or give --input-format text if it is plain text"
_MAX_NULS = 0.02  # of the characters: a text may be padded with a few, and a binary file has many

_BY_BYTES = [
    (
        rb"PK\x03\x04.{26}(\[Content_Types|_rels/|word/|docProps/|mimetype)|\xd0\xcf\x11\xe0",
        f"This is an office document: {_AS_TEXT}.",
    ),
    (rb"PK\x03\x04|.{257}ustar|Rar!|7z\xbc", "This is an archive: unpack it, and name the folder."),
    (rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8", "This is an image: run OCR on it first."),
]
_MARKUP = [
    (r"\A\s*\{\\rtf", f"This is RTF: {_AS_TEXT}"),
    (r"^ *\\(documentclass|begin\{document\}|section\{)", f"This is LaTeX: {_AS_TEXT}"),
    (r"^@\w+ ?\{[^\n]*,\s*\w+\s*=", f"This is BibTeX: {_AS_RIS}"),
]
_NO_PROSE = [
    (
        r"\A\s*1: (.+\n){0,20}?.*\bPMID:\s[0-9]",
        "This is PubMed's Summary format, which has no abstracts: save the search in the format PubMed",
    ),
    (
        r"\A(\s*+[0-9]{1,9}+(?=\s|\Z))++\s*+\Z",
        "This is a list of PMIDs, with no text: save the search in the format PubMed",
    ),
    (
        r"\AScopus\s+EXPORT DATE|^RECORD 1\s+TITLE|\ARecord #1 of|^RT [A-Z].*\n[A-Z][A-Z0-9] |^<1>\s*\n",
        f"This is a database's own text format: {_AS_RIS}",
    ),
    (r"(^[A-Z][A-Z0-9]  - .*\n(.*\n){0,20}?){4}", f"These are tagged records of an unknown kind: {_AS_RIS}"),
    (r"(</[A-Za-z][\w:-]*>[^\0]{0,2000}?){4}", f"This text has HTML or XML tags: {_AS_TEXT}"),
]


def check_bytes(start: bytes, ending: str) -> None:
    for pattern, message in _BY_BYTES:
        if re.match(pattern, start, re.DOTALL):
            raise InputError(message)
    if ending == ".pdf":
        raise InputError("This is no PDF, and may be a publisher's login page: download it again.")


def check_text(head: str, ending: str, root: str, as_prose: bool) -> None:
    """`root` is the first XML or HTML tag, where the text starts with one."""
    if not head.strip() and ending in (".xml", ".nxml"):
        raise InputError("The file is empty: export it again.")
    if root.lower() == "html" or ending in (".html", ".htm") or head.lstrip()[:14].lower() == "<!doctype html":
        raise InputError(f"This is a web page: {_AS_TEXT}.")
    if ending in (".xml", ".nxml") or head.lstrip().startswith("<?xml") or (root and as_prose and f"</{root}" in head):
        raise InputError(
            f"No reader knows this XML{f', whose root is <{root:.40}>' if root else ''}: "
            "give PubMed XML, JATS, EndNote XML, BioC or Knowtator."
        )
    if ending in (".ris", ".nbib", ".enw", ".ciw") and head.strip():
        raise InputError(f"No record starts as the extension {ending} promises: export the papers again.")
    if as_prose and head.count("\0") > _MAX_NULS * len(head):
        raise InputError(files.NOT_TEXT)
    lines = head.replace("\r\n", "\n").replace("\r", "\n")
    for pattern, message in (*_MARKUP, *(_NO_PROSE if as_prose else ())):
        if re.search(pattern, lines, re.MULTILINE):
            raise InputError(f"{message}{_OR_TEXT * as_prose}.")
