"""Finding a paper's ids, year and journal in the many ways that exports spell them."""

import re
from urllib.parse import unquote

_PMID = re.compile(  # a spreadsheet may add ".0"
    r"(?:pmid|pubmed|medline|\S*(?:pubmed\.ncbi\.nlm\.nih\.gov|/pubmed)/)?[:\s]*0*([1-9][0-9]{0,8})(?:[.,]0+)?/?", re.I
)
_PMCID = re.compile(r"PMC([0-9]{1,9})\b", re.I)
_DOI = re.compile(r"\b10\.[0-9]{4,9}/[^\s\"]+")
_URL_QUERY = re.compile(r"[?&]\w+=.*")
_YEAR = re.compile(r"(?<![0-9])(1[6-9]|20)[0-9]{2}(?=$|[^0-9]|[0-9]{4}$)")
_AFTER_JOURNAL = re.compile(r"\.? \(?(1[6-9]|20)[0-9]{2}\b")


def pmid(text: str) -> str | None:
    """The PMID that the whole text gives: a number, perhaps labelled, or PubMed's address of it."""
    return match[1] if (match := _PMID.fullmatch(text.strip())) else None


def pmcid(text: str) -> str | None:
    return f"PMC{match[1]}" if (match := _PMCID.search(text)) else None


def doi(text: str) -> str | None:
    """The first DOI in a text or an address, without the punctuation that follows it."""
    if not (match := _DOI.search(unquote(_URL_QUERY.sub("", text) if "doi.org/" in text else text))):
        return None
    found = _URL_QUERY.sub("", match[0]).rstrip(".,;")
    return found[:-1].rstrip(".") if found.count(")") > found.count("(") and found.endswith(")") else found


def year(text: str) -> int | None:
    """The first year in a date such as "1998 Dec-1999 Jan", "2019///" or "20190412"."""
    return int(match[0]) if (match := _YEAR.search(text)) else None


def cited(citation: str) -> tuple[str | None, int | None]:
    """The journal and year of "Cancer. 2004;102:253" or "Cancer (2004) 102:4"."""
    match = _AFTER_JOURNAL.search(citation)
    return (citation[: match.start()] or None, year(match[0])) if match else (None, None)
