"""The one-word name for a phrase, which is often the only one that an ontology lists.

"Decreased serum bilirubin" is "hypobilirubinemia", and "increased urinary glycine" is "hyperglycinuria".
With no fluid named it is the blood: "low sodium" is "hyponatremia". And "by-product" is "byproduct", though the normal
form drops a "by" that stands apart.
"""

import re

from reel_db.text.normalise import STOP_WORDS

_PREFIXES = {"hyper": "increased|elevated|raised|high|excess", "hypo": "decreased|reduced|lowered|low|diminished"}
_SUFFIXES = {"emia": "serum|plasma|blood|circulating", "uria": "urine|urinary"}
_STEMS = {"sodium": "natr", "potassium": "kal", "glucose": "glyc", "sugar": "glyc", "uric acid": "uric"}
_DIRECTION = "|".join(f"(?P<{prefix}>{words})" for prefix, words in _PREFIXES.items())
_FLUID = "|".join(f"(?P<{suffix}>{words})" for suffix, words in _SUFFIXES.items())
_SUBSTANCE = rf"(?P<latin>{'|'.join(_STEMS)})|(?P<stem>[a-z]{{4,}}?)(?:ium|e|s)?"
_LEVEL = re.compile(
    rf"(?:{_DIRECTION}) (?:(?:{_FLUID}) )?(?:{_SUBSTANCE})(?: levels?| concentrations?)?", re.IGNORECASE
)
_COMPOUND = re.compile(rf"(?i)({'|'.join(sorted(STOP_WORDS))})[- ]([a-z]+)")


def one_word(text: str) -> str:
    """Empty for a text that is no such phrase."""
    if match := _COMPOUND.fullmatch(text):
        return match[1] + match[2]
    if not (match := _LEVEL.fullmatch(text)):
        return ""
    prefix, suffix = next(filter(match.group, _PREFIXES)), next(filter(match.group, _SUFFIXES), "emia")
    return prefix + (match["stem"] or _STEMS[match["latin"].lower()]).lower() + suffix
