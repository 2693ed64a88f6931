"""How well status is marked: on model-labelled sentences, and against BioScope's scopes of negation and speculation.

python -m benchmarks.status [--split train|test] [--errors]
"""

import argparse
import gzip
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import reel_db
from benchmarks import datasets
from benchmarks.harness import print_table
from reel_db.data import STATUSES, Document, Mention
from reel_db.text import status
from reel_db.text.tokens import Text

SENTENCES = Path(__file__).parent.parent / "tests" / "text"
# Every third abstract of BioScope is only reported on.
TEST_SHARE = 3

_MARKED = re.compile(r"\[([-?^]?)([^\]]+)\]")
_STATUS_OF = {"": None, "-": "negated", "?": "uncertain", "^": "family"}
_OF_CUE = {"negation": "negated", "speculation": "uncertain"}

Labelled = tuple[Document, list[str | None]]  # with the right status of each mention
Scopes = list[tuple[int, int, str]]


def labelled_sentences(split: str) -> Iterator[Labelled]:
    for line in (SENTENCES / f"sentences_{split}.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            marks = list(_MARKED.finditer(line))
            starts = [len(_MARKED.sub(r"\2", line[: mark.start()])) for mark in marks]
            mentions = [Mention(m[2], None, n, n + len(m[2])) for m, n in zip(marks, starts, strict=True)]
            yield Document(mentions, text=_MARKED.sub(r"\2", line)), [_STATUS_OF[mark[1]] for mark in marks]


def one_at_a_time(labelled: Sequence[Labelled]) -> Iterator[Labelled]:
    """As where a user asks about one condition, and the others are words like any other."""
    for document, wanted in labelled:
        for mention, right in zip(document.mentions, wanted, strict=True):
            yield replace(document, mentions=[replace(mention)]), [right]


def bioscope(split: str) -> list[Labelled]:
    """BioScope marks no mentions. These are the diseases and chemicals that `annotate` finds in its sentences."""
    with gzip.open(datasets.data_folder() / "corpora" / "bioscope" / "abstracts.xml.gz") as file:
        abstracts = list(ElementTree.parse(file).iter("Document"))
    chosen = [abstract for n, abstract in enumerate(abstracts) if (n % TEST_SHARE == 0) == (split == "test")]
    sentences = [sentence for abstract in chosen for sentence in abstract.iter("sentence")]
    vocabularies = [datasets.vocabulary(name) for name in ("cdr-disease", "cdr-chemical")]
    with reel_db.connect(ontology_file=vocabularies) as db:
        found = db.annotate_all(({"text": "".join(s.itertext())} for s in sentences), relations=False)
        return [(d, _in_scopes(d, list(_scopes(s, 0)))) for d, s in zip(found, sentences, strict=True)]


def _scopes(element: ElementTree.Element, start: int) -> Iterator[tuple[int, int, str]]:
    if element.tag == "xcope":
        for cue in element.iter("cue"):
            if cue.get("ref") == element.get("id"):
                yield start, start + len("".join(element.itertext())), _OF_CUE[cue.attrib["type"]]
    start += len(element.text or "")
    for child in element:
        yield from _scopes(child, start)
        start += len("".join(child.itertext())) + len(child.tail or "")


def _in_scopes(document: Document, scopes: Scopes) -> list[str | None]:
    """Negation wins where a mention stands in scopes of both kinds."""
    held = ([kind for start, end, kind in scopes if start <= (m.start or 0) < end] for m in document.mentions)
    return [min(kinds, default=None) for kinds in held]


def rows(name: str, labelled: Sequence[Labelled], errors: bool) -> Iterator[Sequence[object]]:
    documents = [replace(d, mentions=[replace(m, status=None) for m in d.mentions]) for d, _ in labelled]
    status.mark(documents)
    counts = Counter[tuple[str | None, str | None]]()
    for document, (_, wanted) in zip(documents, labelled, strict=True):
        for mention, right in zip(document.mentions, wanted, strict=True):
            counts[mention.status, right] += 1
            if errors and mention.status != right:
                print(f"{mention.text!r} is {right}, not {mention.status}: {document.text}")
    for kind in STATUSES:
        marked, wanted_count = (sum(n for pair, n in counts.items() if pair[side] == kind) for side in (0, 1))
        if wanted_count:
            shares = (counts[kind, kind] / max(n, 1) for n in (marked, wanted_count, (marked + wanted_count) / 2))
            yield name, kind, wanted_count, marked, *(f"{100 * share:.1f}" for share in shares)


def speed() -> Sequence[object]:
    """CPU time, as the best of five runs over BC5CDR's training abstracts with their gold mentions."""
    documents = datasets.corpus("cdr-disease", "train")
    times = []
    for _ in range(5):
        began = time.process_time()
        text = Text([document.text for document in documents])
        sentences = len(text.sentences.first)
        read = time.process_time()
        status.mark(documents, text)
        times.append((read - began, time.process_time() - read))
    mentions = [mention for document in documents for mention in document.mentions]
    costs = (f"{1000 * min(column) / len(documents):.3f}" for column in zip(*times, strict=True))
    return sentences, len(mentions), sum(m.status is not None for m in mentions), *costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--errors", action="store_true", help="print each mention that is marked wrongly")
    options = parser.parse_args()
    sentences = list(labelled_sentences(options.split))
    sets = {
        "Sentences, all conditions given": sentences,
        "Sentences, one condition given": list(one_at_a_time(sentences)),
        "BioScope": bioscope(options.split),
    }
    table = [row for name, labelled in sets.items() for row in rows(name, labelled, options.errors)]
    print_table(("Set", "Status", "Labelled", "Marked", "Precision", "Recall", "F1"), table)
    print_table(("Sentences", "Mentions", "With a status", "Tokenising, ms an abstract", "Status, ms"), [speed()])


if __name__ == "__main__":
    main()
