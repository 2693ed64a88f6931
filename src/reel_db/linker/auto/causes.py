"""Conditions that a drug caused. Vocabularies give some a concept of their own, but a mention leaves the cause out.

In "levodopa-induced dyskinesia" the mention is "dyskinesia", and the concept is "Dyskinesia, Drug-Induced".
"""

import re
from collections.abc import Iterable

_NAME = re.compile(r"drug[- ](?:induced )?(.+)|(.+), drug(?:[- ]induced)?")
_BEFORE = re.compile(r"(\S+)[- ](?:induced|associated) (?:\w+ )?\Z")
_AFTER = re.compile(r"s? (?:\S+ )?(?:(?:induced|caused) by|due to|associated with) (\S+(?: \S+){0,2})")
_OTHER_CAUSE = re.compile(r"vir|bacteri|infect|radiat|exercis|stress|alcohol|ethanol|immun|diet|pregnan|\bh[a-e]v\b")
_WINDOW = 60  # characters on each side of the mention


def caused_names(names: Iterable[str]) -> list[str]:
    return [name for name in names if "rug" in name and _NAME.fullmatch(name.lower())]


def by_condition(names: Iterable[str]) -> dict[str, str]:
    """Those names, by the `condition` that is left without the cause."""
    return {condition(match[1] or match[2]): name for name in names if (match := _NAME.fullmatch(name.lower()))}


def condition(text: str) -> str:
    return text.lower().removesuffix("s")


def is_caused(text: str, context: str) -> bool:
    """Whether the document says anywhere that something caused it, and names no cause that is clearly no drug."""
    lowered, causes = context.lower(), []
    for match in re.finditer(re.escape(condition(text)), lowered):
        start, end = match.span()
        found = _BEFORE.search(lowered, max(0, start - _WINDOW), start), _AFTER.match(lowered, end, end + _WINDOW)
        causes += [cause[1] for cause in found if cause]
    return bool(causes) and not any(map(_OTHER_CAUSE.search, causes))
