"""The one-word name of a substance's level, which is often the only one that an ontology lists.

"Decreased serum bilirubin" is "hypobilirubinemia", and "increased urinary glycine" is "hyperglycinuria".
With no fluid named it is the blood: "low sodium" is "hyponatremia".
"""

import re

_PREFIXES = {"hyper": "increased|elevated|raised|high|excess", "hypo": "decreased|reduced|lowered|low|diminished"}
_SUFFIXES = {"emia": "serum|plasma|blood|circulating", "uria": "urine|urinary"}
_STEMS = {"sodium": "natr", "potassium": "kal", "glucose": "glyc", "sugar": "glyc", "uric acid": "uric"}
_DIRECTION = "|".join(f"(?P<{prefix}>{words})" for prefix, words in _PREFIXES.items())
_FLUID = "|".join(f"(?P<{suffix}>{words})" for suffix, words in _SUFFIXES.items())
_SUBSTANCE = rf"(?P<latin>{'|'.join(_STEMS)})|(?P<stem>[a-z]{{4,}}?)(?:ium|e|s)?"
_LEVEL = re.compile(
    rf"(?:{_DIRECTION}) (?:(?:{_FLUID}) )?(?:{_SUBSTANCE})(?: levels?| concentrations?)?", re.IGNORECASE
)


def one_word(text: str) -> str:
    """Empty for a text that is no such phrase."""
    if not (match := _LEVEL.fullmatch(text)):
        return ""
    prefix, suffix = next(filter(match.group, _PREFIXES)), next(filter(match.group, _SUFFIXES), "emia")
    return prefix + (match["stem"] or _STEMS[match["latin"].lower()]).lower() + suffix
