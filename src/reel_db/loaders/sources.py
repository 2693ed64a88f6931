"""Where the four vocabularies are published, and on what terms."""

import logging
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from reel_db import folders
from reel_db.errors import InputError, ReelError
from reel_db.files import read_bytes, replacing
from reel_db.progress import progress

logger = logging.getLogger(__name__)

MIRROR_SETTING = "REEL_DB_ONTOLOGY_MIRROR"
TIMEOUT_SECONDS = 60  # of silence; a slow download may take as long as it needs
MAX_BYTES = 2 << 30  # far above ChEBI, the largest; a server that never stops must not fill the disk
_CHUNK = 1 << 18


class Download(NamedTuple):
    url: str
    terms: str

    @property
    def filename(self) -> str:
        return self.url.rpartition("/")[2]


_CTD_TERMS = (
    "It belongs to the Comparative Toxicogenomics Database (CTD), and its licence is not open: you must cite CTD, "
    "link to it and tell it of your use. The terms are at https://ctdbase.org/about/legal.jsp"
)
SOURCES = {
    "chebi": Download(
        "https://ftp.ebi.ac.uk/pub/databases/chebi/ontology/chebi.obo.gz",
        "It belongs to EMBL-EBI, and you may use it with credit, under https://creativecommons.org/licenses/by/4.0/",
    ),
    "medic": Download("https://ctdbase.org/reports/CTD_diseases.tsv.gz", _CTD_TERMS),
    "ctd-chemicals": Download("https://ctdbase.org/reports/CTD_chemicals.tsv.gz", _CTD_TERMS),
    # AgroPortal's download address wants a personal key, so this is the copy kept by the INRAE team that wrote it.
    "ontobiotope": Download(
        "https://raw.githubusercontent.com/Bibliome/alvisnlp/ab8d0449dc39522d8fced411c67c3e5623abab87"
        "/alvisnlp-test/share/OntoBiotope_BioNLP-ST-2016.obo",
        "It belongs to INRAE, whom you must credit. This is the 2016 release: the terms, and later releases with "
        "other ids, are at https://agroportal.lirmm.fr/ontologies/ONTOBIOTOPE",
    ),
}


def download(name: str) -> Path:
    """Fetch one of `SOURCES` into the cache. An earlier copy is replaced only by a whole new one."""
    from http.client import HTTPException

    if name not in SOURCES:
        raise InputError(f"There is no download for {name!r}: choose one of {', '.join(SOURCES)}, or give a file.")
    source = SOURCES[name]
    url = _address(source)
    target = folders.cache() / "ontologies" / source.filename
    logger.warning("Downloading %s from %s. %s", name, url, source.terms)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as scratch:
            _fetch(url, scratch, name)
            _check(scratch)
    except (OSError, HTTPException, ValueError) as error:
        cause = error if hasattr(error, "code") else getattr(error, "reason", error)
        raise ReelError(
            f"Cannot download {name} from {url} ({cause}): try again, load a copy of the file, or set "
            f"{MIRROR_SETTING} to a mirror."
        ) from error
    return target


def _address(source: Download) -> str:
    mirror = os.environ.get(MIRROR_SETTING, "").strip().rstrip("/")
    if not mirror:
        return source.url
    if not mirror.lower().startswith(("http://", "https://")) or "@" in urlsplit(mirror).netloc:
        raise InputError(f"{MIRROR_SETTING} must be an http:// or https:// address with no login in it: correct it.")
    return f"{mirror}/{source.filename}"


def _fetch(url: str, path: Path, name: str) -> None:
    from urllib.request import Request, urlopen

    request = Request(url, headers={"User-Agent": "reel-db"})
    with urlopen(request, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
        size = response.length
        with progress(f"Downloading {name}", size) as advance:
            while chunk := response.read(_CHUNK):
                file.write(chunk)
                advance(len(chunk))
                if file.tell() > MAX_BYTES:
                    raise ValueError(f"it is over {MAX_BYTES >> 30} GB")
        if size is not None and file.tell() < size:
            raise ValueError(f"it stopped after {file.tell():,} of {size:,} bytes")


def _check(path: Path) -> None:
    """The owners publish no hashes. Reading a gzip file to its end checks its own."""
    with path.open("rb") as file:
        start = file.read(_CHUNK).lstrip()
    if not start or start.startswith(b"<"):
        raise ValueError("the server sent a web page or nothing in its place")
    try:
        with read_bytes(path) as stream:
            while stream.read(_CHUNK):
                pass
    except InputError as error:
        raise ValueError("it arrived cut short or damaged") from error
