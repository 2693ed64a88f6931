"""Times a peer. It imports nothing of reel-db, so that the peer can run in an environment of its own.

    python peer.py PEER NAMES.json DOCUMENTS.json INDEX-FOLDER PASSES

NAMES.json maps each id to its names, the label first. It prints each pass's seconds, and what the peer gave: every
mention's best id or, for a peer that finds the mentions itself, each one's start, end and id.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Names = dict[str, list[str]]
Linker = Callable[[str, list[str]], list[Any]]  # from a document's text and mentions

SCISPACY_NEIGHBOURS = 30  # its EntityLinker's default


def _grounder(names: Names) -> Any:
    from gilda import Grounder, Term
    from gilda.process import normalize

    def terms(identifier: str, spellings: list[str]) -> list[Any]:
        statuses = ["name"] + ["synonym"] * (len(spellings) - 1)
        return [
            Term(normalize(name), name, "vocabulary", identifier, spellings[0], status, "benchmark")
            for name, status in zip(spellings, statuses, strict=True)
        ]

    grounder = Grounder([term for identifier, spellings in names.items() for term in terms(identifier, spellings)])
    grounder.gilda_disambiguators, grounder.adeft_disambiguators = {}, {}  # its context models, which it would download
    return grounder


def gilda(names: Names, _: Path) -> Linker:
    grounder = _grounder(names)
    return lambda _, mentions: [found[0].term.id if found else None for found in map(grounder.ground, mentions)]


def gilda_raw(names: Names, _: Path) -> Linker:
    from gilda.ner import annotate

    grounder = _grounder(names)
    return lambda text, _: [(a.start, a.end, a.matches[0].term.id) for a in annotate(text, grounder=grounder)]


def fasthpocr(_: Names, folder: Path) -> Linker:
    """It reads HPO's own file, which the caller has put in the folder."""
    from FastHPOCR.cr.CRIndexKB import CRIndexKB
    from FastHPOCR.HPOAnnotator import HPOAnnotator
    from FastHPOCR.IndexHPO import IndexHPO

    if not (folder / "hp.index").exists():
        # Its own way to list a cluster's words reads all words for each, and takes half an hour. The index is the same.
        members: dict[str, list[str]] = {}

        def cluster_list(_: object, cluster: str, clusters: dict[str, str]) -> list[str]:
            for word, its_cluster in () if members else clusters.items():
                members.setdefault(its_cluster, []).append(word)
            return [*members.get(cluster, ())]

        CRIndexKB.compileClusterList = cluster_list
        IndexHPO(str(folder / "hp.obo"), str(folder), indexConfig={"rootConcepts": ["HP:0000118"]}).index()
    annotator = HPOAnnotator(str(folder / "hp.index"))
    return lambda text, _: [(a.getStartOffset(), a.getEndOffset(), a.getHPOUri()) for a in annotator.annotate(text)]


def scispacy(names: Names, folder: Path) -> Linker:
    import spacy
    from scispacy import abbreviation, candidate_generation, linking_utils

    folder.mkdir(parents=True, exist_ok=True)
    entries = (
        {"concept_id": key, "canonical_name": spellings[0], "aliases": spellings[1:]}
        for key, spellings in names.items()
    )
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
    peers = {function.__name__: function for function in (gilda, gilda_raw, fasthpocr, scispacy)}
    link = peers[peer](json.loads(Path(names).read_bytes()), Path(folder))
    corpus = json.loads(Path(documents).read_bytes())
    link("A first call.", ["first call"])
    seconds = []
    for _ in range(int(passes)):  # no peer remembers a mention, so a later pass costs what the first did
        began = time.perf_counter()
        links = [link(text, mentions) for text, mentions in corpus]
        seconds.append(time.perf_counter() - began)
    print(json.dumps({"seconds": seconds, "links": links}))


if __name__ == "__main__":
    main()
