"""The OBO flat file format, versions 1.0 to 1.4.

Strict parsers refuse whole releases of ChEBI and the Disease Ontology over a space in an xref. This one reads the
tags that linking needs, and skips a line that it cannot make sense of.
"""

import re
from collections.abc import Callable

from reel_db.loaders.draft import SCOPES, Draft, Tags, is_structure, new_tags
from reel_db.loaders.reading import Lines

SIGNATURE = re.compile(r"(?:^|\r)[ \t]*(format-version:|\[Term\][ \t]*[\r\n])", re.MULTILINE | re.IGNORECASE)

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

# Nearly every line of a published file takes one of these plain forms, which need no further look. They are matched
# a block of text at a time. Any other line is "odd", and is read on its own.
_ID = r"[\w.-]++:[\w.-]++"
_LINE = re.compile(
    rf"""(?:
      \[Term\]\nid:[ ](?P<id>{_ID})\nname:[ ](?P<name>[^\s!\\][^\n!\\=]*+(?<=\S))
    | (?P<tag>is_a|alt_id|xref):[ ](?P<target>{_ID})(?:[ ]![ ].*+|[ ]\{{\w+=".*+)?
    | synonym:[ ]"(?P<synonym>[^\s"\\][^\n"\\]*+(?<=\S))"[ ](?P<scope>EXACT|RELATED)[ ](?:IUPAC.NAME[ ])?\[.*+
    | relationship:[ ](?P<relationship>(?!is_a[ ])[\w:]++[ ]{_ID})(?:[ ]![ ].*+)?
    | (?:subset|namespace|comment|property_value(?!:[ ]owl:versionInfo)):.*+
    | (?P<odd>.*+)
    )\n++""",
    re.VERBOSE,
)


def read_obo(lines: Lines, draft: Draft) -> None:
    stanza = _Stanza(draft)
    for number, block in lines.blocks():
        block = (block.replace("\r\n", "\n").replace("\r", "\n") if "\r" in block else block) + "\n"
        counted = 0
        for match in _LINE.finditer(block):
            form = match.lastgroup
            if form == "name":
                tags = stanza.start("term")
                tags["id"], tags["name"] = [match["id"]], [match["name"]]
            elif form == "target":
                stanza.tags[match["tag"]].append(match["target"])
            elif form == "scope":
                stanza.tags[match["scope"]].append(match["synonym"])
            elif form == "relationship":
                stanza.tags[form].append(match[form])
            elif form == "odd":
                number += block.count("\n", counted, counted := match.start())
                stanza.read(match[form].strip(), number)
    stanza.start("end")


class _Stanza:
    """The stanza being read."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.kind, self.line, self.tags = "header", 0, new_tags()

    def start(self, kind: str, line: int = 0) -> Tags:
        """Hand over the stanza so far, and begin the next."""
        tags = self.tags
        if self.kind == "term" and "id" in tags:
            self.draft.add(tags["id"][0], tags)
        elif self.kind == "term":
            self.draft.faults.skip(self.line, "starts a term that has no id")
        elif self.kind == "typedef" and "id" in tags and "name" in tags:
            self.draft.relation_names[tags["id"][0]] = tags["name"][0]
        elif self.kind == "header":
            _read_header(tags, self.draft)
        self.kind, self.line, self.tags = kind, line, new_tags()
        return self.tags

    def read(self, line: str, number: int) -> None:
        if not line or line[0] in "!#":
            return
        if line[0] == "[":
            opening = _STANZA.fullmatch(line)
            if opening:
                self.start(opening[1].lower(), number)
            else:
                self.draft.faults.skip(number, "is not the start of a stanza, such as [Term]")
            return
        tag, colon, value = line.partition(":")
        tag = tag.rstrip().lower()
        if tag == "id" and ("id" in self.tags or self.kind == "header"):
            # The line that opens this stanza is damaged or missing. Its tags must not be given to the term above.
            self.start("typedef" if self.kind == "typedef" else "term", number)
        if not colon or not _TAG.fullmatch(tag):
            self.draft.faults.skip(number, 'is not "tag: value"')
        elif not _READERS.get(tag, _verbatim)(tag, value.lstrip(), self.tags):
            self.draft.faults.skip(number, f"is not a well-formed {tag}")


def _read_header(tags: Tags, draft: Draft) -> None:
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
}
