"""Whether commas, slashes and "and" part several concepts ("gout, asthma") or the words of one ("anemia, severe")."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress

from reel_db.data import Document, Link, Mention
from reel_db.linker import composites
from reel_db.linker.cells.pieces import Piece
from reel_db.linker.denials import affirmed_words
from reel_db.linker.pipeline import Linker
from reel_db.text.known_short_forms import long_forms

_SEPARATOR = re.compile(
    r"(?:\s*(?:,(?!\d|\w['′]?[-,]|(?<=\b\w,) \w['′]?-)|(?<!-)\n|&)\s*(?:and )?"
    r"| (?:and/or|and|or|nor|plus|with) | [/-] |(?<=\w{4})\. |(?<=\w[^\W\d])/(?=[^\W\d]\w))"
    r"(?![^()]{0,60}\))| \((?=[^()]*\)$)",
    re.IGNORECASE,
)
# A part that ends like this only describes the one before it, unless it is a name.
_DESCRIBES = re.compile(
    r"(?:al|ic|ous|ar|ary|ive|ed|ent|oid|ile|ian|acute|severe|mild|moderate|left|right|type \w+|-)$"
)
# What follows these may only qualify what stands before.
_QUALIFYING = re.compile(r"[,(\n]| with | - |\. ")
_SLASH = re.compile(r"\w/\w")
# A whole that scores this much for a concept that none of its parts has is that concept: "cancer, breast (female)".
_SURE_WHOLE = 0.8
# An exact match with this score is a misspelt name, whatever its parts are: "Nephropathy, Minimal Cange".
_CERTAIN_WHOLE = 0.97


def may_be_list(text: str) -> bool:
    return bool(_SEPARATOR.search(text))


def as_lists(texts: Sequence[str], linker: Linker, mention_type: str | None) -> dict[str, list[Piece]]:
    """The parts of each text that reads better as a list than as a whole."""
    ways = {text: _ways(text) for text in texts}
    tried = list({way for parts in ways.values() for options in parts for way in (*options, *_as_site(options[0]))})
    names = {
        way for way, is_name in zip(tried, linker.are_names(tried, [mention_type] * len(tried)), strict=True) if is_name
    }
    parts_of = {text: parts for text in texts if len(parts := _parts(ways[text], names)) > 1}
    alone = [
        Mention(text, type=mention_type) for text in sorted({*parts_of, *(p for v in parts_of.values() for p in v)})
    ]
    linker.link([Document([mention]) for mention in alone])
    links = {mention.text: mention.links for mention in alone}
    found = {}
    for text, parts in parts_of.items():
        linked = [links[part] for part in parts]
        named = sum(part in names or bool(long_forms(part)) for part in parts)
        # A slash may join two words of one phrase, so that each side is a fragment: "normal CSF/serum albumin ratio".
        if _SLASH.search(text) and not named and not all(linked):
            continue
        if _is_list(links[text], linked, sum(part in names for part in parts), not _QUALIFYING.search(text)):
            # Beside a single concept, the other parts most likely qualify it: "gout (left foot)".
            found[text] = [Piece(part, narrower=sum(map(bool, linked)) == 1) for part in parts]
    for text in _misread({text: parts_of[text] for text in found}, links, linker, mention_type):
        del found[text]
    return found


def _misread(
    lists: Mapping[str, list[str]], links: Mapping[str, list[Link]], linker: Linker, mention_type: str | None
) -> set[str]:
    """The texts whose other words speak against a part's concept: "spastic paraplegia 26, autosomal dominant".

    A part is linked without them, so its concept may be the recessive one.
    """
    linked = [(text, part, link) for text, parts in lists.items() for part in parts for link in links[part]]
    if not linked:
        return set()
    words = affirmed_words(list({each for text, part, link in linked for each in (text, part, link.name)}))
    misread, doubted = set(), []
    for text, part, link in linked:
        whole, label = words[text], words[link.name]
        if len(label - whole) == 1 == len(whole - label):  # the text is the label but for one word
            if (label & whole) - words[part]:
                misread.add(text)
            doubted.append((text, text, link))
        elif label - words[part] and (qualifiers := [other for other in lists[text] if not links[other]]):
            doubted.append((text, " ".join([part, *qualifiers]), link))
    opposed = linker.contradict([said for _, said, _ in doubted], [link for _, _, link in doubted], mention_type)
    return misread | {text for text, _, _ in compress(doubted, opposed)}


def _ways(text: str) -> list[list[str]]:
    """Each part, and then the ways to complete it with words of the others: "lung and kidney cancer"."""
    parts = [part for piece in _SEPARATOR.split(text) if (part := _unbracketed(piece.strip()))]
    completions = composites.parts(" and ".join(parts))
    if len(completions) != len(parts):
        return [[part] for part in parts]
    return [[part, *sorted(ways, key=len, reverse=True)] for part, ways in zip(parts, completions, strict=True)]


def _as_site(part: str) -> tuple[str, ...]:
    """If one of these is a name, the part is a site, and says where the one before it is: "carcinoma, lung"."""
    return f"{part} neoplasm", f"{part} cancer"


def _unbracketed(part: str) -> str:
    return part if "(" in part else part.removesuffix(")")


def _parts(ways: list[list[str]], names: set[str]) -> list[str]:
    parts: list[str] = []
    for options in ways:
        part = options[0] if long_forms(options[0]) else next((way for way in options if way in names), options[0])
        if part in names or not (_DESCRIBES.search(part.lower()) or names.intersection(_as_site(part))):
            parts.append(part)
        elif parts:
            parts[-1] += f", {part}"
        else:  # it describes a later word, and the linker's own splitting reads that better
            return []
    return parts


def _is_list(whole: list[Link], parts: list[list[Link]], names: int, of_equals: bool) -> bool:
    concepts = {link.id for links in parts for link in links}
    if len(whole) == 1 and names < len(parts):
        [link] = whole
        certain = link.match == "exact" and link.score >= _CERTAIN_WHOLE
        if certain or (link.id not in concepts and link.score >= _SURE_WHOLE):
            return False
    return len(concepts) > 1 or (len(concepts) == 1 and (not whole or (of_equals and not all(parts))))
