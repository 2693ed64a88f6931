"""Cells that name nothing: "N/A", "none", "healthy control"."""

import re

# The letters are matched as written, since Na and NO are chemicals.
_PLACEHOLDER = re.compile(r"\W*+(?:(?i:n[/.]a|n[/.]d|nan|null|nil|none|nk|tbd|unk|yes|wnl)|NA|na|[Nn]o|nd|ND)?\W*")
_NO_CONDITION = frozenset(
    """healthy health normal control ctrl ctl hc unaffected unknown missing other negative positive none unremarkable
    unspecified undetermined unavailable pending blank empty baseline reference mock untreated vehicle sham wild type
    wildtype wt volunteer donor subject individual adult sample tissue group age matched adjacent apparently otherwise
    known reported not no applicable available stated specified recorded provided collected done data
    diagnosis""".split()  # noqa: SIM905
)
_WORD = re.compile(r"(?:tumou?r.(?=adjacent))?(\w+)")


def is_placeholder(text: str) -> bool:
    """Whether it stands for an empty cell, even where an ontology has a name that is spelt the same."""
    return bool(_PLACEHOLDER.fullmatch(text))


def names_nothing(text: str) -> bool:
    """Whether it is a placeholder, or only says that there is no condition."""
    words = _WORD.findall(text.lower())
    none = all(word in _NO_CONDITION or word.removesuffix("s") in _NO_CONDITION for word in words)
    return (none and text != "NO") or is_placeholder(text)
