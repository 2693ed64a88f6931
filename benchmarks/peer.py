"""Times Gilda or scispaCy. It imports nothing of reel-db, so that a peer can run in an environment of its own.

    python peer.py gilda|scispacy NAMES.json DOCUMENTS.json INDEX-FOLDER PASSES

NAMES.json maps each id to its names, the label first. It prints each pass's seconds, and every mention's best id.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Names = dict[str, list[str]]
Linker = Callable[[str, list[str]], list[str | None]]  # a document's text and mentions, to each mention's best id

SCISPACY_NEIGHBOURS = 30  # its EntityLinker's default


def gilda(names: Names, _: Path) -> Linker:
    from gilda import Grounder, Term
    from gilda.process import normalize

    def terms(identifier: str, own: list[str]) -> list[Any]:
        statuses = ["name"] + ["synonym"] * (len(own) - 1)
        return [
            Term(normalize(name), name, "vocabulary", identifier, own[0], status, "benchmark")
            for name, status in zip(own, statuses, strict=True)
        ]

    grounder = Grounder([term for identifier, own in names.items() for term in terms(identifier, own)])
    return lambda _, mentions: [found[0].term.id if found else None for found in map(grounder.ground, mentions)]


def scispacy(names: Names, folder: Path) -> Linker:
    import spacy
    from scispacy import abbreviation, candidate_generation, linking_utils

    folder.mkdir(parents=True, exist_ok=True)
    entries = ({"concept_id": key, "canonical_name": own[0], "aliases": own[1:]} for key, own in names.items())
    (folder / "names.jsonl").write_text("\n".join(map(json.dumps, entries)))
    knowledge = linking_utils.KnowledgeBase(folder / "names.jsonl")
    paths = candidate_generation.LinkerPaths.from_directory(folder)
    if not paths.is_locally_cached():
        candidate_generation.create_tfidf_ann_index(str(folder), knowledge)
    aliases, vectorizer, index = paths.load()
    generator = candidate_generation.CandidateGenerator(index, vectorizer, aliases, knowledge)
    nlp = spacy.blank("en")
    detect = abbreviation.AbbreviationDetector(nlp)

    def link(text: str, mentions: list[str]) -> list[str | None]:
        defined = {short.text: short._.long_form.text for short in detect(nlp(text))._.abbreviations}
        lists = generator([defined.get(m, m) for m in mentions], SCISPACY_NEIGHBOURS) if mentions else []
        return [max(found, key=lambda one: max(one.similarities)).concept_id if found else None for found in lists]

    return link


def main() -> None:
    peer, names, documents, folder, passes = sys.argv[1:]
    link = {"gilda": gilda, "scispacy": scispacy}[peer](json.loads(Path(names).read_bytes()), Path(folder))
    corpus = json.loads(Path(documents).read_bytes())
    link("A first call.", ["first call"])
    seconds = []
    for _ in range(int(passes)):  # neither peer remembers a mention, so a later pass costs what the first did
        began = time.perf_counter()
        links = [link(text, mentions) for text, mentions in corpus]
        seconds.append(time.perf_counter() - began)
    print(json.dumps({"seconds": seconds, "links": links}))


if __name__ == "__main__":
    main()
