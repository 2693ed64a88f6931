"""Which ontologies, and which branch of each, a mention's type sends it to."""

from collections.abc import Sequence

from reel_db.index import hierarchy
from reel_db.index.concepts import Index

# The types that NER tools and corpora write, by the kind of thing they mean.
_SPELLINGS = {
    "chemical": "chem chemicalentity simplechemical drug compound chebi",
    "disease": "disorder specificdisease diseaseclass compositemention diseaseorphenotypicfeature",
    "habitat": "",
    "phenotype": "",
    "gene": "protein geneorgeneproduct genefamily dna rna",
    "species": "organism organismtaxon taxon microorganism bacteria strain",
    "cell": "celltype",
    "cellline": "",
    "variant": "mutation sequencevariant dnamutation proteinmutation snp",
    "chromosome": "",
    "geographical": "",
}
_KINDS = {spelling: kind for kind, others in _SPELLINGS.items() for spelling in (kind, *others.split())}


def kind_of(mention_type: str) -> str:
    """One spelling for "Disease", "DISEASES" and "SpecificDisease"."""
    word = "".join(filter(str.isalnum, mention_type.casefold()))
    return _KINDS.get(word) or _KINDS.get(word.removesuffix("s")) or word


def serving(indexes: Sequence[Index], mention_type: str | None) -> list[Index]:
    """The ontologies of that type. Failing any, a known type tries those with no type, and another tries all."""
    kind = kind_of(mention_type or "")
    if typed := [index for index in indexes if kind in map(kind_of, index.info.types)]:
        return typed
    return [index for index in indexes if not (kind in _SPELLINGS and index.info.types)]


def type_heads(index: Index, mention_type: str | None) -> tuple[int, ...]:
    """In an ontology that serves several types, the top concepts named for this one: "microbial habitat"."""
    kinds, kind = set(map(kind_of, index.info.types)), kind_of(mention_type or "")
    if len(kinds) < 2 or kind not in kinds:
        return ()
    top = hierarchy.top_concepts(index)
    labelled = zip(top.tolist(), index.labels.take(top), strict=True)
    return tuple(number for number, label in labelled if kind_of(label.rpartition(" ")[2]) == kind)
