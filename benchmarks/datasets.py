"""The benchmark sets: a corpus's mentions of one kind, its splits, and the vocabulary that they link to."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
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
_ONTOBIOTOPE_2019 = "ontobiotope/OntoBiotope_BioNLP-OST-2019.obo"
_CDR = {"train": "bc5cdr/CDR_TrainingSet.PubTator.txt", "dev": "bc5cdr/CDR_DevelopmentSet.PubTator.txt"}
_NCBI = {"train": "ncbi-disease/NCBItrainset_corpus.txt", "dev": "ncbi-disease/NCBIdevelopset_corpus.txt"}
_CRAFT = dict.fromkeys(("train", "dev"), "craft-3.0/ontology-concepts/CHEBI/CHEBI/knowtator")
_BB_2016 = {split: f"bb-2016/BioNLP-ST-2016_BB-cat_{split}" for split in ("train", "dev")}
_BB_2019 = {"train": "bb-2019/BioNLP-OST-2019_BB-norm_train"}
# CRAFT 3.0 has no splits of its own: every fourth article, in the order of their ids, is dev.
_CRAFT_STRIDE = 4

SETS = {
    "cdr-disease": Dataset(_MEDIC, _CDR, "Disease"),
    "cdr-chemical": Dataset("ctd_chemicals/CTD_chemicals.DERIVED-mesh2024.tsv.gz", _CDR, "Chemical"),
    "ncbi": Dataset(_MEDIC, _NCBI),
    "craft": Dataset("chebi/chebi_2020.DERIVED.obo.gz", _CRAFT),
    "bb2016": Dataset("ontobiotope/OntoBiotope_BioNLP-ST-2016.obo", _BB_2016, "Habitat"),
    "bb2019-habitat": Dataset(_ONTOBIOTOPE_2019, _BB_2019, "Habitat"),
    "bb2019-phenotype": Dataset(_ONTOBIOTOPE_2019, _BB_2019, "Phenotype"),
}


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
        own = [mention for mention in document.mentions if SETS[name].type in (None, mention.type)]
        mentions = [
            Mention(_spanned(document, m), f"T{n}", m.start, m.end, m.spans, gold=m.gold or ())
            for n, m in enumerate(own, 1)
        ]
        kept.append(Document(mentions, identifier, document.text, document.relations))
    return kept


def _spanned(document: Document, mention: Mention) -> str:
    return " ".join(document.text[start:end] for start, end in spans_of(mention))
