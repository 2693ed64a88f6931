"""What PubTator, BioC and brat share: each needs offsets into a text, and has one place for a mention's concept."""

import re
from dataclasses import replace

from reel_db.data import Document, Link, Mention, Relation
from reel_db.documents import limits
from reel_db.documents.mentions import spans_of
from reel_db.identity import document_id

UNTYPED = "Entity"  # these formats need a type; no ontology serves this one by name, so it tries them all
NO_LINK = "-1"
INPUT_ID = "input_id"  # where the id that the input held goes, when a link takes its place
NOTES = ("status", "about", "match", "xrefs")
_BREAKS = re.compile(r"[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def one_line(text: str) -> str:
    """Tabs and line breaks as spaces, which keeps every offset."""
    return _BREAKS.sub(" ", text)


def is_answered(mention: Mention) -> bool:
    """Whether our answer, even "no link", takes the place of the input's id.

    A gene keeps its id when diseases are linked. An unlinked disease must not, or a scorer would count its gold id
    as our answer.
    """
    return mention.attempted or mention.curated or bool(mention.links or mention.about)


def notes(mention: Mention) -> dict[str, list[str]]:
    """What an answer says besides its concepts, by the names in `NOTES`. A match is left out where all are exact."""
    matches = [link.match for link in mention.links]
    said = (
        [mention.status] if mention.status else [],
        [link.id for link in mention.about],
        matches if any(match != "exact" for match in matches) else [],
        [xref for link in mention.links for xref in link.xrefs],
    )
    return {name: values for name, values in zip(NOTES, said, strict=True) if values}


def note_texts(said: dict[str, list[str]]) -> list[str]:
    return [one_line(f"{name}={','.join(values)}") for name, values in said.items()]


def input_relations(document: Document) -> list[Relation]:
    """None after `annotate`, where a reader would take them for extracted ones."""
    return [] if document.annotated else document.relations


def link_ids(mention: Mention) -> str:
    return "|".join([link.id for link in mention.links]) or NO_LINK


def local_prefix(link: Link) -> str:
    """A prefix for a lab's own ids, in the formats that need one."""
    return re.sub(r"\W", "_", f"local_{link.ontology}", flags=re.ASCII).rstrip("_")


def gold_text(mention: Mention) -> str:
    return "" if mention.gold is None else "|".join(mention.gold) or NO_LINK


def anchored(document: Document) -> Document:
    """A copy with an id, a text, and offsets on every mention. A mention that the text lacks is added to its end."""
    text = document.text or _text_from_offsets(document.mentions)
    resume: dict[str, int] = {}
    added: list[str] = []
    length = len(text)
    mentions = []
    for mention in document.mentions:
        if not spans_of(mention):
            start = text.find(mention.text, resume.get(mention.text, 0))
            start = start if start >= 0 else text.find(mention.text)
            if start < 0:
                added.append(f"\n{mention.text}" if length else mention.text)
                length += len(added[-1])
                start = length - len(mention.text)
            resume[mention.text] = start + len(mention.text)
            mention = replace(mention, start=start, end=start + len(mention.text))
        mentions.append(mention)
    return replace(document, id=document_id(document), text=text + "".join(added), mentions=mentions)


def _text_from_offsets(mentions: list[Mention]) -> str:
    """For a document that has offsets but no text: its mentions in their places, and spaces between."""
    characters: list[str] = []
    for mention in mentions:
        position = 0
        for start, end in spans_of(mention):
            if 0 <= start <= end <= limits.MAX_TEXT:
                part = mention.text[position : position + end - start]
                characters.extend(" " * (start + len(part) - len(characters)))
                characters[start : start + len(part)] = part
            position += end - start + 1
    return "".join(characters)
