"""The OBO flat file format, versions 1.0 to 1.4.

Strict parsers refuse whole releases of ChEBI and the Disease Ontology over a space in an xref. This one reads the
tags that linking needs, and skips a line that it cannot make sense of.
"""

import re
from collections.abc import Callable, Iterable

from reel_db.loaders.draft import SCOPES, Draft, Tags, is_structure, new_tags

SIGNATURE = re.compile(r"(?:^|\r)[ \t]*(format-version:|\[Term\]\s*$)", re.MULTILINE | re.IGNORECASE)

_QUOTED = r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"'
_DEFINITION = re.compile(_QUOTED)
_SYNONYM = re.compile(_QUOTED + r"(?:\s+([A-Za-z]+)(?:\s+([^\s\[{!]+))?)?\s*(?:[\[{!]|$)")
_STANZA = re.compile(r"\[(\w+)\]\s*(!.*)?")
_TAG = re.compile(r"[\w-]+")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED_SPACES = frozenset("ntW")
# Both need a space before them, and a qualifier its quoted value: chemical names are full of braces.
_TRAILER = re.compile(r'\s(?:!(?:\s|$)|\{[\w:/#.-]+=")')
_XREF_DESCRIPTION = re.compile(r'\s"')
_VERSION_INFO = re.compile(r'owl:versionInfo\s+"([^"]*)"')
_DATE = re.compile(r"(\d\d):(\d\d):(\d{4})")


def read_obo(lines: Iterable[str], draft: Draft) -> None:
    kind, start, tags = "header", 0, new_tags()
    for number, line in enumerate(lines, 1):
        tag, colon, value = line.partition(":")
        reader = _READERS.get(tag)
        if reader is None:
            line = line.strip()
            if not line or tag in _UNUSED or line[0] in "!#":
                continue
            if stanza := _STANZA.fullmatch(line):
                _close(kind, start, tags, draft)
                kind, start, tags = stanza[1].lower(), number, new_tags()
                continue
            tag = tag.strip().lower()
            if not colon or not _TAG.fullmatch(tag):
                draft.faults.skip(number, 'is not "tag: value"')
                continue
            reader = _READERS.get(tag, _verbatim)
        if tag == "id" and ("id" in tags or kind == "header"):
            # The line that opens this stanza is damaged. Its tags must not be given to the term above.
            _close(kind, start, tags, draft)
            kind, start, tags = "term", number, new_tags()
        if not reader(tag, value.strip(), tags):
            draft.faults.skip(number, f"is not a well-formed {tag}")
    _close(kind, start, tags, draft)


def _close(kind: str, line: int, tags: Tags, draft: Draft) -> None:
    if kind == "term" and "id" in tags:
        draft.add(tags["id"][0], tags)
    elif kind == "term":
        draft.faults.skip(line, "starts a term that has no id")
    elif kind == "typedef" and "id" in tags and "name" in tags:
        draft.relation_names[tags["id"][0]] = tags["name"][0]
    elif kind == "header":
        draft.title = next(iter(tags["ontology"] + tags["default-namespace"]), "")
        stated = [match[1] for match in map(_VERSION_INFO.match, tags["property_value"]) if match]
        dates = [match.expand(r"\3-\2-\1") for match in map(_DATE.match, tags["date"]) if match]
        draft.version = next(iter(tags["data-version"] + stated + dates), "")


def _unescape(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(lambda match: " " if match[1] in _ESCAPED_SPACES else match[1], text)
    return text.strip()


def _bare(value: str) -> str:
    """A value without its trailing qualifiers and comment."""
    return _TRAILER.split(value, 1)[0] if "!" in value or "{" in value else value


# Each reader files one line's value under `tags`, and says whether it was well formed.


def _verbatim(tag: str, value: str, tags: Tags) -> bool:
    tags[tag].append(value)
    return True


def _text(tag: str, value: str, tags: Tags) -> bool:
    if text := _unescape(_bare(value)):
        tags[tag].append(text)
    return bool(text)


def _words(value: str) -> list[str]:
    return value.partition("!")[0].partition("{")[0].split()


def _identifier(tag: str, value: str, tags: Tags) -> bool:
    words = _words(value)
    if len(words) != 1 or words[0].endswith(":"):
        return False
    tags[tag].append(_unescape(words[0]))
    return True


def _relationship(tag: str, value: str, tags: Tags) -> bool:
    words = _words(value)
    if len(words) != 2:
        return False
    if words[0] == "is_a":
        tags["is_a"].append(_unescape(words[1]))
    else:
        tags[tag].append(_unescape(" ".join(words)))
    return True


def _definition(tag: str, value: str, tags: Tags) -> bool:
    if match := _DEFINITION.match(value):
        tags[tag].append(_unescape(match[1]))
    return bool(match)


def _synonym(tag: str, value: str, tags: Tags) -> bool:
    match = _SYNONYM.match(value)
    if not match:
        return False
    text, scope, kind = match.groups("")
    if scope not in SCOPES:
        scope, kind = (scope.upper(), kind) if scope.upper() in SCOPES else (_DEFAULT_SCOPES[tag], scope)
    if not is_structure(kind):
        tags[scope].append(_unescape(text))
    return True


def _xref(tag: str, value: str, tags: Tags) -> bool:
    return _text("xref", _XREF_DESCRIPTION.split(value, 1)[0] if '"' in value else value, tags)


# OBO 1.0 put the scope in the tag.
_DEFAULT_SCOPES = {"synonym": "RELATED"} | {f"{scope.lower()}_synonym": scope for scope in SCOPES}
_READERS: dict[str, Callable[[str, str, Tags], bool]] = {
    **dict.fromkeys(("id", "is_a", "alt_id", "replaced_by", "is_obsolete"), _identifier),
    **dict.fromkeys(("name", "ontology", "data-version"), _text),
    **dict.fromkeys(_DEFAULT_SCOPES, _synonym),
    **dict.fromkeys(("xref", "xref_analog"), _xref),
    "def": _definition,
    "relationship": _relationship,
    "property_value": _verbatim,
}
_UNUSED = frozenset({"subset", "namespace", "comment", "created_by", "creation_date"})  # common enough to pass quickly
