"""Knowtator XML, as CRAFT ships it: one file of annotations for each article, whose text is elsewhere."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PureWindowsPath

from lxml.etree import _Element as Element

from reel_db.data import Document, Mention
from reel_db.documents import standoff, text, xml_input
from reel_db.documents.mentions import offset, place
from reel_db.documents.source import Original, Record, Source

log = logging.getLogger(__name__)

_GAP = " ... "  # between the parts of a discontinuous mention


def read(source: Source) -> Iterator[Record]:
    for line, root in xml_input.elements(source, "annotations"):
        yield line, partial(_parse, root, source.path)


def _parse(root: Element, path: Path) -> Document:
    classes = {
        each.get("id"): concept.get("id", "")
        for each in root.iter("classMention")
        for concept in each.iter("mentionClass")
    }
    mentions = []
    for annotation in root.iter("annotation"):
        spans = sorted((offset(span.get("start")), offset(span.get("end"))) for span in annotation.iter("span"))
        if spans:
            words = annotation.findtext("spannedText", "")
            identifier = next((each.get("id") for each in annotation.iter("mention")), None)
            mention = place(Mention(words.replace(_GAP, " ") if len(spans) > 1 else words, identifier), spans)
            mentions.append(standoff.classify(mention, classes.get(identifier, "")))
    mentions.sort(key=lambda mention: (mention.start, mention.end))
    # Only the name is taken, so that a file cannot have any other path read.
    name = PureWindowsPath(root.get("textSource") or path.name.partition(".")[0]).name.removesuffix(".txt")
    return Document(mentions, name, _article(path, f"{name}.txt"), original=Original("knowtator"))


def _article(path: Path, name: str) -> str:
    folders = path.resolve().parents
    for folder in (folders[0], *(above / "articles" / "txt" for above in folders)):
        if (folder / name).is_file():
            return text.of_file(folder / name)
    log.warning("%s is read without its text: put %s beside it, or in articles/txt of a folder above.", path, name)
    return ""
