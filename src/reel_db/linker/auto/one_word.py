"""One word in place of several, which is often the only name that an ontology lists.

"Decreased serum bilirubin" is "hypobilirubinemia", and "low sodium" is "hyponatremia". "Impaired fertility" is
"infertility". "By-product" is "byproduct", though the normal form drops a "by" that stands apart.
"""

import re

from reel_db.text.normalise import STOP_WORDS

DIRECTIONS = {"hyper": "increased|elevated|raised|high|excess", "hypo": "decreased|reduced|lowered|low|diminished"}
_SUFFIXES = {"emia": "serum|plasma|blood|circulating", "uria": "urine|urinary"}
_STEMS = {"sodium": "natr", "potassium": "kal", "glucose": "glyc", "sugar": "glyc", "uric acid": "uric"}
_DIRECTION = "|".join(f"(?P<{prefix}>{words})" for prefix, words in DIRECTIONS.items())
_FLUID = "|".join(f"(?P<{suffix}>{words})" for suffix, words in _SUFFIXES.items())
_SUBSTANCE = rf"(?P<latin>{'|'.join(_STEMS)})|(?P<stem>[a-z]{{4,}}?)(?:ium|e|s)?"
_LEVEL = re.compile(
    rf"(?:{_DIRECTION}) (?:(?:{_FLUID}) )?(?:{_SUBSTANCE})(?: levels?| concentrations?)?", re.IGNORECASE
)
_IMPAIRED = re.compile(r"(?i)(?:impaired|poor|defective|loss of) ((?:[a-z]+ ){0,2})([a-z]{6,})")
_FAULTY = ("in", "im", "mal", "dys")
_COMPOUND = re.compile(rf"(?i)({'|'.join(sorted(STOP_WORDS))})[- ]([a-z]+)")


def spellings(text: str) -> tuple[str, ...]:
    """The ways to write such a phrase. Most are no words, so they count only where an ontology has them."""
    if match := _COMPOUND.fullmatch(text):
        return (match[1] + match[2],)
    if match := _IMPAIRED.fullmatch(text):
        return tuple(match[1] + prefix + match[2] for prefix in _FAULTY)
    if match := _LEVEL.fullmatch(text):
        prefix, suffix = next(filter(match.group, DIRECTIONS)), next(filter(match.group, _SUFFIXES), "emia")
        return (prefix + (match["stem"] or _STEMS[match["latin"].lower()]).lower() + suffix,)
    return ()
