"""The formats, and the module of each. A module is imported when its format is first used."""

import importlib
from typing import Any, NamedTuple

from reel_db.errors import InputError


class Format(NamedTuple):
    reader: str | None  # module.function
    writer: str | None
    extensions: tuple[str, ...] = ()  # of output; the first format that lists one is its default
    several_files: bool = False  # its writer yields each document's files, not bytes


REGISTRY = {
    "json": Format("json_input.read", "reel_json.write", (".json",)),
    "jsonl": Format("json_input.read", "reel_json.write_lines", (".jsonl", ".ndjson")),
    "pubtator": Format("pubtator.read", "pubtator.write", (".pubtator", ".txt", ".pubtator.txt")),
    "bioc-xml": Format("bioc_xml.read", "bioc_xml.write", (".xml", ".bioc", ".biocxml")),
    "bioc-json": Format("json_input.read", "bioc.write", (".json", ".bioc.json", ".biocjson")),
    "brat": Format("standoff.read", "standoff.write_brat", ("", ".ann"), several_files=True),
    "bionlp": Format("standoff.read", "standoff.write_bionlp", ("", ".a1", ".a2"), several_files=True),
    "csv": Format("tables.reading.read", "tables.output.write_csv", (".csv",)),
    "tsv": Format("tables.reading.read", "tables.output.write_tsv", (".tsv", ".tab", ".txt")),
    "xlsx": Format("tables.reading.read", "tables.output.write_xlsx", (".xlsx", ".xlsm")),
    "lines": Format("text.read_lines", "text.write_lines", (".txt",)),
    "text": Format("text.read_whole", None),
    "knowtator": Format("knowtator.read", None),
    "pubmed-xml": Format("papers.pubmed_xml.read", None),
    "medline": Format("papers.medline.read", None),
    "pubmed-abstracts": Format("papers.pubmed_abstracts.read", None),
    "jats": Format("papers.jats.read", None),
    "ris": Format("papers.ris.read", None),
    "endnote": Format("papers.endnote.read_tagged", None),
    "endnote-xml": Format("papers.endnote.read_xml", None),
    "wos": Format("papers.web_of_science.read", None),
    "pdf": Format("papers.pdf.read", None),
    "sssom": Format(None, "sssom.write", (".sssom.tsv", ".sssom")),
}
FORMATS = tuple(REGISTRY)
_ALIASES = {
    "bioc": "bioc-xml",
    "biocxml": "bioc-xml",
    "biocjson": "bioc-json",
    "bionlp-st": "bionlp",
    "nbib": "medline",
    "pubmed": "medline",
    "pmc": "jats",
    "nxml": "jats",
}


def canonical(format: str) -> str:
    """A format's name as users may type it: BioC, bioc_json, BioNLP-ST."""
    name = format.lower().replace("_", "-")
    return _ALIASES.get(name, name)


def find(format: str, role: str) -> Any:
    """A format's "reader" or "writer"."""
    able = {name: getattr(entry, role) for name, entry in REGISTRY.items() if getattr(entry, role)}
    if format not in able:
        raise InputError(f"There is no {role} for the format {format!r}: choose one of {', '.join(able)}.")
    module, function = able[format].rsplit(".", 1)
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)
