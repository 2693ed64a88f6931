"""Gzipped PubMed XML of any size, made from the annotated corpora and varied so that no memo can flatter a run.

Each record starts from a real abstract of BC5CDR, NCBI Disease or BioRED. Then:

- three in ten of its concepts are swapped, at every mention, for a name drawn evenly from the whole vocabulary;
- every number is drawn again;
- one word in a hundred is misspelt, so that the words in use keep growing, as PubMed's do.
"""

import gzip
import random
import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from xml.sax.saxutils import escape

import reel_db
from benchmarks import datasets
from reel_db.data import Document

FILE_RECORDS = 30_000  # as in PubMed's baseline
SWAPPED, MISSPELT = 0.3, 0.01
MAX_NAME = 40  # characters; longer names are systematic ones, which abstracts seldom spell out
FIRST_PMID = 50_000_000  # above the real ones

_NUMBER = re.compile(r"(?<= )\d+(?=[ .%,])")
_RECORD = """<PubmedArticle><MedlineCitation Status="MEDLINE" Owner="NLM"><PMID Version="1">{pmid}</PMID>
<Article PubModel="Print"><Journal><JournalIssue CitedMedium="Print"><Volume>1</Volume>
<PubDate><Year>{year}</Year><Month>Jan</Month></PubDate></JournalIssue><Title>Journal {journal}</Title></Journal>
<ArticleTitle>{title}</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText></Abstract>
<AuthorList CompleteYN="Y">{authors}</AuthorList><Language>eng</Language></Article>
<MeshHeadingList>{headings}</MeshHeadingList></MedlineCitation><PubmedData><ArticleIdList>
<ArticleId IdType="pubmed">{pmid}</ArticleId><ArticleId IdType="doi">10.5555/{pmid}</ArticleId></ArticleIdList>
</PubmedData></PubmedArticle>
"""
# What a reader must step over in a real record.
_AUTHORS = 5 * (
    '<Author ValidYN="Y"><LastName>Author</LastName><ForeName>An</ForeName><Initials>A</Initials><AffiliationInfo>'
    "<Affiliation>Department of Medicine, University Hospital, A City.</Affiliation></AffiliationInfo></Author>"
)
_HEADINGS = 10 * '<MeshHeading><DescriptorName UI="D006801" MajorTopicYN="N">Humans</DescriptorName></MeshHeading>'


def texts(seed: int = 0) -> Iterator[str]:
    """Abstracts without end."""
    chance = random.Random(seed)
    sources = [
        d for s in ("cdr-disease", "ncbi", "biored-disease") for p in ("train", "dev") for d in datasets.corpus(s, p)
    ]
    names = {}
    for chemical, dataset in ((True, "cdr-chemical"), (False, "cdr-disease")):
        with reel_db.connect(ontology_file=datasets.vocabulary(dataset)) as db:
            names[chemical] = [n for n in db.indexes()[0].names.all() if len(n) <= MAX_NAME and ", " not in n]
    while True:
        text = _swapped(chance.choice(sources), names, chance)
        words = _NUMBER.sub(lambda _: str(chance.randrange(1, 400)), text).split(" ")
        for place in chance.sample(range(len(words)), round(MISSPELT * len(words))):
            cut = len(words[place]) // 2
            words[place] = words[place][:cut] + chance.choice(ascii_lowercase) + words[place][cut:]
        yield " ".join(words)


def _swapped(document: Document, names: dict[bool, list[str]], chance: random.Random) -> str:
    pieces, end, chosen = list[str](), 0, dict[object, str]()
    for mention in sorted(document.mentions, key=lambda mention: mention.start or 0):
        if mention.gold not in chosen:
            chosen[mention.gold] = chance.choice(names[mention.type == "Chemical"]) if chance.random() < SWAPPED else ""
        if chosen[mention.gold] and (mention.start or 0) >= end:
            pieces += document.text[end : mention.start], chosen[mention.gold]
            end = mention.end or end
    return "".join([*pieces, document.text[end:]])


def write(folder: Path, records: int) -> list[Path]:
    made, paths = texts(), list[Path]()
    for first in range(0, records, FILE_RECORDS):
        paths.append(folder / f"pubmed{len(paths) + 1:04}.xml.gz")
        with gzip.open(paths[-1], "wt", 1, "utf-8") as file:
            file.write('<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>\n')
            for n in range(first, min(first + FILE_RECORDS, records)):
                title, _, abstract = escape(next(made)).partition(". ")
                fields = {"pmid": FIRST_PMID + n, "year": 1980 + n * 7 % 46, "journal": n % 500}
                file.write(
                    _RECORD.format(title=f"{title}.", abstract=abstract, authors=_AUTHORS, headings=_HEADINGS, **fields)
                )
            file.write("</PubmedArticleSet>\n")
    return paths
