"""Reading an ontology file, whatever its format."""

import io
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from reel_db.data import Ontology, without_gc
from reel_db.errors import InputError
from reel_db.files import read_text
from reel_db.loaders import obo, recognition, tabular
from reel_db.loaders.draft import Draft
from reel_db.loaders.reading import BLOCK, Lines, blocks

logger = logging.getLogger(__name__)

_JSON = re.compile(r"\s*\{")
# How each syntax of RDF opens, by its file extension. N-Triples is a part of Turtle.
_RDF = {
    "ttl": re.compile(r"(?:\s|#[^\r\n]*+)*+(?:@prefix|@base|(?i:prefix\s+[\w.-]*:|base)\s*<|<(?:\w+://|urn:|#)|_:)"),
    "jsonld": re.compile(r'\s*(?:\[\s*)?\{\s*"@(?:context|graph|id)"(?!.*"graphs"\s*:)', re.DOTALL),
    "rdf": re.compile(r"\s*<"),
}
# People type small files, and may leave off the last line break. Programs write large ones, and never do.
_TYPED_CONCEPTS = 100


def read_ontology(path: Path) -> Ontology:
    """Read OBO, OBO Graphs JSON, OWL or SKOS, a CTD table or a plain one. The content tells which."""
    draft = Draft(path)
    with without_gc(), read_text(path) as stream:
        published = _read(stream, draft)
        concepts = draft.finish()
    draft.faults.summarise()
    if not concepts:
        raise InputError(f"{path} holds no concepts: check that it is the whole ontology.")
    if missing := draft.missing_parents():
        logger.warning("%s: parents that are not ids in the file: %d, such as %r.", path, len(missing), min(missing))
    # A lab's table of ChEBI ids is no release of ChEBI.
    name = recognition.name_of(draft) if published else recognition.stem(path)
    return Ontology(name, concepts, recognition.version_of(draft), recognition.types_of(draft, name))


def _read(stream: TextIO, draft: Draft) -> bool:
    """Fill the draft, and say whether the format is one that ontologies are published in."""
    head = stream.read(BLOCK)
    if not head.strip():
        raise InputError(f"{draft.path} is empty: check that it was saved or downloaded whole.")
    if syntax := next((syntax for syntax, opening in _RDF.items() if opening.match(head)), ""):
        from reel_db.loaders.rdf import read_rdf

        read_rdf(head, blocks("", stream), syntax, draft)
    elif _JSON.match(head):
        from reel_db.loaders.obographs import read_obographs

        read_obographs(head, stream, draft)
    else:
        return _read_lines(head, stream, draft)
    return True


def _read_lines(head: str, stream: TextIO, draft: Draft) -> bool:
    first_lines = io.StringIO(head, newline="").readlines()
    if obo.SIGNATURE.search(head):
        reader: Callable[[Lines, Draft], None] = obo.read_obo
    elif tabular.is_ctd(first_lines):
        reader = tabular.read_ctd
    elif tabular.is_plain(first_lines):
        reader = tabular.read_plain
    else:
        raise InputError(
            f"{draft.path} is not an ontology that reel-db reads: give OBO, OBO Graphs JSON, OWL or SKOS, a CTD "
            'vocabulary, or a table whose header has "id" and either "name" or "synonyms".'
        )
    lines = Lines(head, stream, draft.path)
    reader(lines, draft)
    if reader is tabular.read_plain:
        return False
    if lines.unterminated and _looks_cut(draft, lines.unterminated):
        raise InputError(
            f"{draft.path} looks cut short at line {lines.unterminated}: get a whole copy or, if this is one, "
            "end it with a line break."
        )
    return True


def _looks_cut(draft: Draft, last_line: int) -> bool:
    """These formats have no end mark. The signs of a cut are a broken end, and parents that never came."""
    last = next(reversed(draft.concepts.values()), None)
    if draft.faults.last_line == last_line or (last and not (last.name or last.obsolete)):
        return True
    return len(draft.concepts) > _TYPED_CONCEPTS and bool(draft.missing_parents())
