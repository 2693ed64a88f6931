"""Labelled sentences, drawn from grammar.txt."""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import count
from random import Random

from reel_db.data import Document, Link, Mention, Relation

_LABELS = {"+": "CAUSES", "-": "TREATS", "~": "ASSOCIATED", "!": "DENIED"}
_RULE = re.compile(r"^(\w+) =(.*(?:\n .*)*)", re.MULTILINE)
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_USE = re.compile(r"<(\w+)([^<>]*)>")
_VARIABLE = re.compile(r"\b[CXBY]\b")
_LABEL = re.compile(r"(c\d+)([-+~!])(x\d+)")
_MENTION = re.compile(r"[cx]\d+")
# Real sentences hold more than the grammar says, so this share of the words is followed by one of these.
NOISE = 0.04
_ASIDES = ("of _", "in _", "and _", ", _ ,", "with _", "to _", "for _", "on _", "as _", "effect", "patients", "this")


def sentences(number: int, seed: int = 0) -> Iterator[Document]:
    """Each is a document of one sentence, with linked mentions and its `relations`."""
    random, names = Random(seed), count()
    source = files(__package__).joinpath("grammar.txt").read_text("utf-8")
    rules = {name: choices.split("|") for name, choices in _RULE.findall(source)}

    def expand(rule: str, given: str) -> str:
        line = _CHOICE.sub(lambda choice: random.choice(choice[1].split("/")), random.choice(rules[rule]))
        values = {variable: f"{kind}{next(names)}" for variable, kind in zip("CXBY", "cxcx", strict=True)}
        values |= {name[0].upper(): name for name in given.split()}
        line = _VARIABLE.sub(lambda variable: values[variable[0]], line)
        return _USE.sub(lambda use: expand(use[1], use[2]), line)

    for _ in range(number):
        yield _document(expand("sentence", ""), random)


def _document(line: str, random: Random) -> Document:
    document = Document(relations=[Relation(c, x, _LABELS[sign]) for c, sign, x in _LABEL.findall(line)])
    for word in _LABEL.sub("", line).split():
        if _MENTION.fullmatch(word):
            kind, start = "Chemical" if word[0] == "c" else "Disease", len(document.text)
            links = [Link(word, word, "", 1.0)]
            document.mentions.append(Mention(kind, start=start, end=start + len(kind), type=kind, links=links))
            word = kind
        noise = f" {random.choice(_ASIDES)}" if random.random() < NOISE else ""
        document.text += f"{word}{noise} ".replace("_", "qq")
    return document
