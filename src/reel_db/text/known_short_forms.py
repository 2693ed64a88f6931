"""Short forms that the field uses without defining them: HTN, NSCLC, DMSO."""

from pathlib import Path

# A shorter form in another letter case is too often another thing: "ms", "all", "Cap".
_MIN_CASELESS = 4
# As people type them in a cell. None is a word or a unit.
_ALSO_LOWER = "htn ckd chf dvt uti ibs ibd aml cml cll sle hcc crc t1d t2d dm1 dm2 bph aki cva mdd ocd osa hld tb dm"
# In lower case these are words.
_WORDS = "aids mash pots mods sirs mets camp mops"


def _read() -> dict[str, tuple[str, ...]]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    entries = (line.split(": ") for line in lines if line and not line.startswith("#"))
    return {short: tuple(listed.split(" | ")) for short, listed in entries}


KNOWN_SHORT_FORMS = _read()
_CASELESS = {
    short.lower(): listed
    for short, listed in KNOWN_SHORT_FORMS.items()
    if (len(short) >= _MIN_CASELESS or short.lower() in _ALSO_LOWER.split()) and short.lower() not in _WORDS.split()
}


def long_forms(text: str) -> tuple[str, ...]:
    """What a well-known short form or its plural stands for, likeliest first. Any other text has none."""
    known = KNOWN_SHORT_FORMS.get(text) or KNOWN_SHORT_FORMS.get(text.removesuffix("s"))
    return known or _CASELESS.get(text.lower(), ())
