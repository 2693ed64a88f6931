"""Conditions that a drug caused. Vocabularies give some a concept of their own, but a mention leaves the cause out.

In "levodopa-induced dyskinesia" the mention is "dyskinesia", and the concept is "Dyskinesia, Drug-Induced".
"""

import re
from collections.abc import Iterable, Mapping

_NAME = re.compile(r"drug[- ](?:induced )?(.+)|(.+), drug(?:[- ]induced)?")
_BEFORE = re.compile(r"(?<!\S)(\S+)[- ](?:induced|associated) (?:\w+ )?\Z")
_AFTER = re.compile(r"s? (?:\S+ )?(?:(?:induced|caused) by|due to|associated with) (\S+(?: \S+){0,2})")
_OTHER_CAUSES = (
    *("virus", "viral", "hbv", "hcv", "hiv", "bacteri", "infect", "immun"),
    *("radiat", "exercis", "stress", "alcohol", "ethanol", "diet", "pregnan"),
)
_SIDE_EFFECTS = ("toxic", "adverse", "side effect", "side-effect", "-induced")
_WINDOW = 60  # characters on each side of the mention
_OPENING = 3_000  # characters that say what a document is about: an abstract
_MAX_OCCURRENCES = 50


def caused_names(names: Iterable[str]) -> list[str]:
    return [name for name in names if "rug" in name and _NAME.fullmatch(name.lower())]


def by_condition(names: Iterable[str]) -> dict[str, str]:
    """Those names, by the `condition` that is left without the cause."""
    return {condition(match[1] or match[2]): name for name in names if (match := _NAME.fullmatch(name.lower()))}


def condition(text: str) -> str:
    return text.lower().removesuffix("s")


def as_effect(text: str, names: Mapping[str, str]) -> str:
    """The text as a drug's effect, if `by_condition` found a name for it or for its last word."""
    key = condition(text)
    return names.get(key) or (f"drug-induced {text}" if key.rpartition(" ")[2] in names else "")


def is_about_side_effects(context: str) -> bool:
    lowered = context[:_OPENING].lower()
    return any(cue in lowered for cue in _SIDE_EFFECTS) and not _names_other_cause(lowered)


def is_caused(text: str, context: str) -> bool:
    """Whether the document says anywhere that something caused it, and names no cause that is clearly no drug."""
    lowered, key, causes, end = context.lower(), condition(text), [], 0
    for _ in range(_MAX_OCCURRENCES):
        if (start := lowered.find(key, end)) < 0:
            break
        end = start + len(key)
        found = _BEFORE.search(lowered, max(0, start - _WINDOW), start), _AFTER.match(lowered, end, end + _WINDOW)
        causes += [cause[1] for cause in found if cause]
    return bool(causes) and not _names_other_cause(" ".join(causes))


def _names_other_cause(text: str) -> bool:
    return any(cause in text for cause in _OTHER_CAUSES)
