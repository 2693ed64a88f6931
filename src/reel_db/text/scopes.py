"""What each cue denies, doubts or gives to a relative. The patterns read the codes of word_classes.txt.

A cue governs a list of noun phrases. It reaches through "evidence of", and not through "change in". It leaves out
whatever only describes another noun ("no cisplatin-induced damage") or hangs on a preposition ("no rash in lupus").
"""

import re
from collections.abc import Callable, Iterator

from reel_db.text.word_classes import CUES

NEGATED, UNCERTAIN, FAMILY = "negated", "uncertain", "family"

# Where mentions that a cue governs may stand.
Scope = list[tuple[int, int]]

_CUE = re.compile(f"[{CUES}?]")
_BRACKET = r"\([^().]*(?:\)|(?=\.))"
_EXAMPLES = r"\([wmtji,&|]*(?:\)|(?=\.))"
# A participle is an adjective at the start of a noun phrase, and a verb after a noun.
_NOUN_PHRASE = re.compile(rf"[aj+dvL]*+(?:[wmtqoahcj+FR]|(?<=j)v(?=[wm])|(?<=t)d|(?<=[wmtqo)]){_EXAMPLES})*+")
_DESCRIBING = re.compile(rf".*m(?:{_BRACKET})?(?:c|w?[oh]+(?![wmtc(]))")
_EMPTY_HEAD = re.compile(rf"[oh](?:{_BRACKET})?$")
_THROUGH = re.compile(r"(?<=[tvF])(?:v|p[awjqto]+)?[fU](?::|x*[VH]*)|,?i[,:]?|(?:x*v|Wx*)?[iyU]:?")
_THROUGH_TEST = re.compile(r"(?<=q)f")
_TAIL = re.compile(rf"(?:v?[pf]|V|{_BRACKET})(?:[wtqoacj+pf&]|(?<=[pfa])d|{_BRACKET})*+(?=[,|])")
_CONNECTOR = re.compile(r"[,&|]++")
# What follows "and" or a comma, and is no further item: "no rash and a mild cough", "no rash, developed a cough".
_NEW_CLAUSE = re.compile(r"[+hav]|da|(?<=&)d")
_OR_AHEAD = re.compile(r"(?!v|da)(?:[wmtqj+ad,]|(?<=t)f)*\|")
# What follows a doubt that has been settled: "the workup for tuberculosis was negative".
_SETTLED = re.compile(r"(?:p[awjqto]+)?[xH]++(?:[GBg]|nx*v)(?![awmjtq])")
_OWN_VERB = re.compile(r"[xHde]|v[awmj+]|[nBGLQ](?![awmjt])")
_FOUND = re.compile(r"[xH]*+v(?![awmjt+])")
_HAVING = re.compile(r"(?:[xHks]|(?<=k)a?h)*(?:[HvV](?![xkV])|(?<=[ks])xp?)|[xHk]*+(?=[yU])")
_THAT_THEY_HAVE = re.compile(r":|W?s?x?[VH]+")
_WHETHER_THEY_HAVE = re.compile(r":|(?:s|a?h|a)[Hx]")
_SEARCH_AS_SUBJECT = re.compile(r"[wmj,&|]+[xH]+[GBg]")
_VERB_NEXT = re.compile(r"[,)]?[xHdevV]")
_ACTING = re.compile(r"[deo][^xHvV]*$")
_TESTED = re.compile(r"[mw]+q")
_UNTIL_NEW_SUBJECT = re.compile(r"[^.s]*")
_TO_RELATIVES = re.compile(r"x*[fV]?:?")
_RELATIVES = re.compile(r"R(?:[,&|]+[ajw]*R)*")
_SUBJECT_WORDS = re.compile(rf"(?:[wmtqoahcj+pf,&|RK]|(?<=[haj])d|{_BRACKET})*+")
# These two read backwards from a cue.
_AUXILIARIES = re.compile(r"[xHe:(]*+,?")
_SUBJECT = re.compile(r"(?:[wmtqoahcj+pf,&|FR]|[dv](?=[aj.,&])|\)[^().]*\()*+")
_TELLING_LINK = re.compile(r"(?:,[dwaj]+(?=,))?[(,]?W?(?:[xH]*(?:[Vvp:H]|df)|(?=m))")
# A subject, or a list's verb, is sought no further back than this many codes.
_REACH = 60


def scopes(codes: str) -> Iterator[tuple[str, Scope]]:
    """A status and a scope for each cue."""
    for cue in _CUE.finditer(codes):
        status, rule = _RULES[cue[0]]
        if scope := rule(codes, cue.start()):
            yield NEGATED if status == UNCERTAIN and _SETTLED.match(codes, scope[-1][1]) else status, scope


def status_of(codes: str) -> str | None:
    """The status that the first cue among the codes gives."""
    cue = _CUE.search(codes)
    return _RULES[cue[0]][0] if cue else None


def _listed(codes: str, start: int, subject: bool = False, tests: bool = False) -> Scope:
    """The list of noun phrases from `start`. If it is a `subject`, the verb after it belongs to all its items."""
    scope: Scope = []
    at, connector = start, ""
    while (end := _end(_NOUN_PHRASE, codes, at)) > at or not connector:
        alike = codes[at] == codes[start] == "a" or "|" in connector
        if connector and not alike and _NEW_CLAUSE.match(codes, at) and not _OR_AHEAD.match(codes, at):
            break
        if connector[-1:] in (",", *"&" * (not subject)) and _OWN_VERB.match(codes, end):
            break
        describing = _DESCRIBING.match(codes, at, end)
        scope.append((describing.end() if describing else at, end))
        # In "no change in pain or nausea" both are there. In "denies change in diet or nausea" neither is.
        if _EMPTY_HEAD.search(codes, at, end) and codes[end] in "pfiy" and not connector and codes[start - 1] != "B":
            break
        if through := _THROUGH.match(codes, end) or (tests and _THROUGH_TEST.match(codes, end)):
            at, connector = through.end(), ""
        elif joined := _CONNECTOR.match(codes, _end(_TAIL, codes, end)):
            at, connector = joined.end(), joined[0]
        else:
            break
    return scope


def _end(pattern: re.Pattern[str], codes: str, start: int) -> int:
    match = pattern.match(codes, start)
    return match.end() if match else start


def _has_object(codes: str, start: int) -> bool:
    return codes[start] in "awmjtqo+dFi"


def _subject(codes: str, cue: int, tests: bool = False) -> Scope:
    """The subject of the verb that the cue belongs to."""
    backwards = codes[max(0, cue - _REACH) : cue][::-1] + "."
    verb = _end(_AUXILIARIES, backwards, 0)
    size = _end(_SUBJECT, backwards, verb)
    subject = codes[cue - size : cue - verb]
    # After another clause or an opening phrase, the subject starts where that ends.
    if backwards[size] not in ".W(I" and not (backwards[size] == ":" and not re.search("[,&]", subject)):
        subject = subject[(subject.rfind("&") + 1 or subject.find(",") + 1 or len(subject) * (verb > 0)) :]
    elif subject[:1] in ("p", "f", ","):
        subject = subject[subject.find(",") + 1 or len(subject) :]
    if backwards[0] == "(":  # "headache, cough (-)"
        subject = subject.rpartition(",")[2]
    origin = cue - verb - len(subject)
    return [(origin + start, origin + end) for start, end in _listed(subject + ".", 0, True, tests)]


def _following(codes: str, cue: int) -> Scope:
    return _listed(codes, _end(_THAT_THEY_HAVE, codes, cue + 1))


def _no(codes: str, cue: int) -> Scope:
    """ "No rash was seen", "no patient had a rash", "neither drug helped", and "rash: no"."""
    if codes[cue + 1] in ".,)" and codes[cue - 1] in ":(m":
        return _subject(codes, cue)
    is_subject = codes[cue - 1] in ".,&W:I"
    verb = _end(_SUBJECT_WORDS, codes, cue + 1)
    if is_subject or codes[cue] == "E":
        agent = codes[cue] == "E" or codes[cue + 1] in "fxHvVK" or codes[_end(_NOUN_PHRASE, codes, cue + 1) - 1] in "ho"
        if agent and (having := _HAVING.match(codes, verb)) and _has_object(codes, having.end()):
            return _listed(codes, having.end())
        if codes[cue] == "E" and is_subject and codes[verb] != "." and not _FOUND.match(codes, verb):
            return []
    if codes[cue] == "E" and not is_subject and not _is_about_being(codes, cue):
        return []
    return _listed(codes, cue + 1 + (codes[cue + 1] == ":"), is_subject)


def _not(codes: str, cue: int) -> Scope:
    """ "Did not have a rash", "a rash was not seen" and "acne, not a rash", but not "did not cure the rash"."""
    if codes[cue - 1] == ":" and codes[cue + 1] in ".,":
        return _subject(codes, cue)
    if having := _HAVING.match(codes, cue + 1):
        end = having.end() + (codes[having.end()] in "yU")
        if _has_object(codes, end):
            return _listed(codes, end)
        return _subject(codes, cue) if codes[end - 1] == "v" else []
    start = (
        cue + 1 + (codes[cue + 1] == "x" or (codes[cue - 1 : cue + 2] == "xnp" and codes[cue - 2] in "sh"))
    )  # "she is not in pain"
    if not codes.startswith((*"majt", "w|", "d|"), start) or not _is_about_being(codes, cue):
        return []
    scope = _listed(codes, start)
    # In "aspirin, but not codeine, eased it" the codeine was given too.
    return [] if codes[cue - 1] != "x" and any(_VERB_NEXT.match(codes, end) for _, end in scope) else scope


def _is_about_being(codes: str, cue: int) -> bool:
    """Whether the sentence's last verb before the cue, if any, says that something is there."""
    before = codes[max(0, cue - _REACH) : cue].rstrip(".,(").rpartition(".")[2]
    return not _ACTING.search(before)


def _following_or_subject(codes: str, cue: int) -> Scope:
    if _THAT_THEY_HAVE.match(codes, cue + 1) or _has_object(codes, cue + 1):
        return _following(codes, cue)
    return _subject(codes, cue)


def _negative(codes: str, cue: int) -> Scope:
    """ "HIV negative", "the test for HIV was negative" and "a negative HIV test", but not "culture negative sepsis"."""
    if tested := _TESTED.match(codes, cue + 1):
        return [tested.span()]
    if codes.startswith(("i", ",i"), cue + 1):
        return _listed(codes, cue + 1)
    if codes[cue + 1] == "m" and codes[cue - 1] in ".,:&|":
        return _listed(codes, cue + 1)[:1]
    return [] if codes[cue + 1] in "wmtoj" else _subject(codes, cue, tests=True)


def _attached(codes: str, cue: int) -> Scope:
    start = cue
    while codes[start - 1] == "m":
        start -= 1
    return [(start, cue)]


def _doubted(codes: str, cue: int) -> Scope:
    """In "possible heparin-induced bleeding" only the cause is in doubt."""
    scope = _listed(codes, _end(_WHETHER_THEY_HAVE, codes, cue + 1), bool(_SEARCH_AS_SUBJECT.match(codes, cue + 1)))
    return [(start, end) for start, end in scope if "c" not in codes[start - 1 : end]]


def _possible(codes: str, cue: int) -> Scope:
    if _has_object(codes, cue + 1):
        scope = _doubted(codes, cue)
        listed = next((n for n, (_, end) in enumerate(scope, 1) if codes[end] in ",&"), len(scope))
        return scope[:listed]  # an adjective does not reach the next item: "possible gout, asthma"
    ends_clause = codes[cue + 1] in ".,)&" or (codes[cue - 1] == "x" and codes[cue + 1] == "p")
    return _subject(codes, cue) if codes[cue] == "L" and ends_clause else []


def _supposed(codes: str, cue: int) -> Scope:
    """ "If a rash develops", but not "if the rash spreads"."""
    scope = _listed(codes, cue + 1, subject=True)
    return scope if _FOUND.match(codes, scope[-1][1]) else []


def _family_history(codes: str, cue: int) -> Scope:
    if codes[cue + 1] == ":":
        return [(cue, _end(_UNTIL_NEW_SUBJECT, codes, cue))]
    start = _end(_TO_RELATIVES, codes, cue + 1)
    return _listed(codes, start) if _has_object(codes, start) else _subject(codes, cue - (codes[cue - 1] == "p"))


def _relative(codes: str, cue: int) -> Scope:
    """ "Her aunt had gout" and "gout in her aunt", but not "brought by her aunt with a fever"."""
    before = codes[max(0, cue - _REACH) : cue].rstrip("ajw")
    if before.endswith(("mp", "m(")):
        return _attached(codes, cue - len(codes[max(0, cue - _REACH) : cue]) + len(before) - 1)
    link = _TELLING_LINK.match(codes, _end(_RELATIVES, codes, cue))
    return _listed(codes, link.end()) if link and (not before.endswith("p") or "W" in link[0]) else []


_RULES: dict[str, tuple[str, Callable[[str, int], Scope]]] = {
    "N": (NEGATED, _following),
    "O": (NEGATED, _no),
    "E": (NEGATED, _no),
    "n": (NEGATED, _not),
    "B": (NEGATED, _following_or_subject),
    "G": (NEGATED, _negative),
    "Z": (NEGATED, _attached),
    "U": (UNCERTAIN, _doubted),
    "L": (UNCERTAIN, _possible),
    "l": (UNCERTAIN, _possible),
    "?": (UNCERTAIN, _possible),
    "Q": (UNCERTAIN, _subject),
    "I": (UNCERTAIN, _supposed),
    "F": (FAMILY, _family_history),
    "K": (FAMILY, _subject),
    "R": (FAMILY, _relative),
}
