"""The benchmark sets: a corpus's mentions of one kind, its splits, and the vocabulary that they link to."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from reel_db.data import Document, Mention
from reel_db.documents import read_documents
from reel_db.documents.mentions import spans_of


@dataclass(frozen=True)
class Dataset:
    vocabulary: str  # under vocab/
    splits: Mapping[str, str]  # each one's file or folder under corpora/
    type: str | None = None  # of the mentions that are kept; None keeps all


_MEDIC = "medic/CTD_diseases_2017-06-06.tsv.gz"
_CHEMICALS = "ctd_chemicals/CTD_chemicals.DERIVED-mesh2024.tsv.gz"
_ONTOBIOTOPE_2019 = "ontobiotope/OntoBiotope_BioNLP-OST-2019.obo"
_CDR = {"train": "bc5cdr/CDR_TrainingSet.PubTator.txt", "dev": "bc5cdr/CDR_DevelopmentSet.PubTator.txt"}
_NCBI = {"train": "ncbi-disease/NCBItrainset_corpus.txt", "dev": "ncbi-disease/NCBIdevelopset_corpus.txt"}
_CRAFT = dict.fromkeys(("train", "dev"), "craft-3.0/ontology-concepts/CHEBI/CHEBI/knowtator")
_BB_2016 = {split: f"bb-2016/BioNLP-ST-2016_BB-cat_{split}" for split in ("train", "dev")}
_BB_2019 = {"train": "bb-2019/BioNLP-OST-2019_BB-norm_train"}
# CRAFT 3.0 has no splits of its own: every fourth article, in the order of their ids, is dev.
_CRAFT_STRIDE = 4


def _converted(name: str, splits: tuple[str, ...] = ("train", "dev")) -> dict[str, str]:
    return {split: f"converted/{name}.{split}.jsonl.gz" for split in splits}


SETS = {
    "cdr-disease": Dataset(_MEDIC, _CDR, "Disease"),
    "cdr-chemical": Dataset(_CHEMICALS, _CDR, "Chemical"),
    "ncbi": Dataset(_MEDIC, _NCBI),
    "craft": Dataset("chebi/chebi_2020.DERIVED.obo.gz", _CRAFT),
    "bb2016": Dataset("ontobiotope/OntoBiotope_BioNLP-ST-2016.obo", _BB_2016, "Habitat"),
    "bb2019-habitat": Dataset(_ONTOBIOTOPE_2019, _BB_2019, "Habitat"),
    "bb2019-phenotype": Dataset(_ONTOBIOTOPE_2019, _BB_2019, "Phenotype"),
    "biored-disease": Dataset(_MEDIC, _converted("biored"), "Disease"),
    "biored-chemical": Dataset(_CHEMICALS, _converted("biored"), "Chemical"),
    "nlm-chem": Dataset(_CHEMICALS, _converted("nlm-chem"), "Chemical"),
    "gsc": Dataset("other/hp.obo.gz", _converted("gsc", ("dev",))),
    "craft-cl": Dataset("other/cl_craft.obo.gz", _converted("craft-cl")),
    "craft-so": Dataset("other/so_craft.obo.gz", _converted("craft-so")),
}
# No shipped weight is fitted to these, so they measure how well the weights carry over to other ontologies.
HELD_OUT = ("gsc", "craft-cl", "craft-so")


def data_folder() -> Path:
    if not (folder := os.environ.get("REEL_DB_DATA")):
        raise SystemExit("Set REEL_DB_DATA to the folder that holds vocab/ and corpora/.")
    return Path(folder)


def vocabulary(name: str) -> Path:
    return data_folder() / "vocab" / SETS[name].vocabulary


def corpus(name: str, split: str) -> list[Document]:
    """A split as it is published: every mention, with its type."""
    read = list(read_documents([data_folder() / "corpora" / SETS[name].splits[split]]))
    if name != "craft":
        return read
    articles = enumerate(sorted(read, key=lambda document: document.id or ""), 1)
    return [document for n, document in articles if (n % _CRAFT_STRIDE == 0) == (split == "dev")]


def documents(name: str, *splits: str) -> list[Document]:
    """The set's mentions in those splits, with gold ids and without types, so that no linker is told the branch."""
    kept, seen = [], Counter[str | None]()
    for document in (document for split in splits for document in corpus(name, split)):
        seen[document.id] += 1  # NCBI Disease holds one abstract twice
        identifier = document.id if seen[document.id] == 1 else f"{document.id}.{seen[document.id]}"
        kept_mentions = [mention for mention in document.mentions if SETS[name].type in (None, mention.type)]
        mentions = [
            Mention(_spanned(document, m), f"T{n}", m.start, m.end, m.spans, gold=m.gold or ())
            for n, m in enumerate(kept_mentions, 1)
        ]
        kept.append(Document(mentions, identifier, document.text, document.relations))
    return kept


def training_splits() -> dict[str, list[Document]]:
    """What the shipped weights may be fitted on: no `reported` document, though corpora borrow from each other."""
    return {
        name: [document for document in documents(name, "train") if source(document) not in reported()]
        for name in SETS
        if name not in HELD_OUT
    }


@cache
def reported() -> frozenset[str]:
    """The sources of the documents in the development splits of the sets that are fitted on."""
    fitted = [name for name in SETS if "dev" in SETS[name].splits and name not in HELD_OUT]
    return frozenset(source(document) for name in fitted for document in documents(name, "dev"))


def source(document: Document) -> str:
    """The document's PubMed id, which is the longest number in its id."""
    return str(max(re.findall(r"\d+", document.id or ""), key=len))


def _spanned(document: Document, mention: Mention) -> str:
    return " ".join(document.text[start:end] for start, end in spans_of(mention))
