"""What the graph adds to `--method auto` on the development mentions where it can decide.

    python -m benchmarks.linker_graph

The context network is fitted anew without the graph's features. Extracted relations are those of the training splits.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks import datasets
from benchmarks.accuracy import DEVELOPMENT, index_of, link
from benchmarks.harness import print_table
from benchmarks.linker_examples import undefined
from benchmarks.weights import refit_context
from reel_db.data import Document, Mention, RelatedEdge, RelationSet
from reel_db.index.concepts import Index, Indexes
from reel_db.index.related import relate
from reel_db.linker.auto import Auto
from reel_db.linker.auto.lexicon import Lexicon
from reel_db.linker.auto.readings import main_readings
from reel_db.linker.auto.weights import ALL_PARTS, Part, Weights, default_vectors, default_weights
from reel_db.linker.graph import LocalGraph
from reel_db.linker.pipeline import Linker
from reel_db.text import abbreviations
from reel_db.text.phrases import Phrases

SHARED, SHORT, INEXACT, PLAIN = "Names that concepts share", "Undefined short forms", "No exact name", "One exact name"
TABLE = "Short forms, with the text and long forms taken away"
BOTH = "The same in BC5CDR, with chemicals and diseases linked together"


def kinds(index: Index, document: Document) -> list[str]:
    """Of each mention, once its abbreviations are written out."""
    long = main_readings([mention.text for mention in document.mentions], document.text)
    texts = [long[mention.text] for mention in document.mentions]
    text, name = Lexicon.of(index, default_vectors()).exact(Phrases(texts))
    concepts = np.bincount(np.unique(text << 32 | index.name_concept[name]) >> 32, minlength=len(texts))
    return [
        SHORT if abbreviations.is_acronym(text) and " " not in text else (INEXACT, PLAIN, SHARED)[min(count, 2)]
        for text, count in zip(texts, concepts.tolist(), strict=True)
    ]


def outcomes(index: Index, documents: Sequence[Document], linked: Sequence[Document]) -> Iterator[tuple[str, bool]]:
    for document, answered in zip(documents, linked, strict=True):
        gold = index.resolve(identifier for mention in document.mentions for identifier in mention.gold or ())
        for kind, mention, answer in zip(kinds(index, document), document.mentions, answered.mentions, strict=True):
            if right := {index.ids[n] for identifier in mention.gold or () for n in gold.get(identifier, ())}:
                yield kind, any(each.id in right for each in answer.links[:1])


def both_vocabularies(weights: Weights, related: Sequence[RelatedEdge]) -> Iterator[tuple[str, bool]]:
    """BC5CDR's chemicals and diseases in one document, where an extracted relation joins two mentions directly."""
    chemicals, diseases = index_of("cdr-chemical"), index_of("cdr-disease")
    indexes, tables = Indexes([chemicals, diseases]), undefined(datasets.corpus("cdr-disease", "dev"))
    linked = [replace(d, mentions=[Mention(m.text, type=m.type) for m in d.mentions]) for d in tables]
    Linker(indexes, LocalGraph(indexes, related), lambda index, _: Auto(index, None, None, weights)).link(linked, 0)
    for index in (chemicals, diseases):
        yield from ((BOTH, right) for kind, right in outcomes(index, tables, linked) if kind == SHORT)


def measure(weights: Weights, extracted: bool) -> Counter[tuple[str, bool]]:
    relations = [
        r for name in ("cdr-disease", "biored-disease") for d in datasets.training_splits()[name] for r in d.relations
    ]
    counts = Counter[tuple[str, bool]]()
    for name, splits in DEVELOPMENT.items():
        index, documents = index_of(name), datasets.documents(name, *splits)
        related = relate([RelationSet("", (), tuple(relations))], [index]) if extracted else []
        counts.update(outcomes(index, documents, link(index, documents, weights=weights, related=related)))
        tables = undefined(documents)
        found = outcomes(index, tables, link(index, tables, weights=weights, related=related))
        counts.update((TABLE, right) for kind, right in found if kind == SHORT)
    both = [index_of("cdr-chemical"), index_of("cdr-disease")]
    counts.update(
        both_vocabularies(weights, relate([RelationSet("", (), tuple(relations))], both) if extracted else [])
    )
    return counts


def rows(without: Weights) -> Iterator[tuple[object, ...]]:
    runs = measure(without, False), measure(default_weights(), False), measure(default_weights(), True)
    for kind in (SHARED, SHORT, TABLE, BOTH, INEXACT, PLAIN):
        total = runs[0][kind, True] + runs[0][kind, False]
        yield kind, total, *(f"{100 * counts[kind, True] / total:.1f}" for counts in runs)


def main() -> None:
    without = refit_context(default_weights()._replace(parts=ALL_PARTS & ~Part.GRAPH), datasets.training_splits())
    print_table(("Mentions", "Count", "No graph", "The ontology's edges", "And extracted relations"), rows(without))


if __name__ == "__main__":
    main()
