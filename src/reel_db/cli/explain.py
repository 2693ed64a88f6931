"""The command that shows why a mention got its link."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from reel_db.cli.options import Linking, Method, with_linking
from reel_db.cli.output import printable
from reel_db.data import Document, RelatedEdge
from reel_db.errors import NotFoundError

if TYPE_CHECKING:
    from reel_db.linker.explain import Candidate, Explanation

# What fits on a screen; `--json` has them all.
SHOWN_CANDIDATES = 5
SHOWN_NEIGHBOURS = 5
_EDGE_WORDS = {"same_concept": "same concept", "ontology": "ontology relation", "extracted": "extracted relation"}


@with_linking
def explain(
    document_id: Annotated[str, Argument(metavar="DOCUMENT-ID")],
    linking: Linking,
    mention: Annotated[str | None, Argument(metavar="[MENTION]", help="Its text or id. Default: all.")] = None,
    method: Method = None,
    source: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Read the document from this file, not from Neo4j.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print every candidate and neighbour, as JSON.")] = False,
) -> None:
    """Show a mention's candidates, the names that matched, and the neighbours and relations behind its link."""
    import msgspec

    options = linking.options(method=method)
    with linking.connect() as db:
        document = _read(source, document_id) if source else db.document(document_id)
        texts = _texts(document, mention)
        explanations = [found for found in db.explain(document, **options) if found.mention in texts]
        candidates = [candidate for found in explanations for candidate in found.candidates]
        concepts = {(c.ontology, c.id) for c in candidates}
        evidence = db.evidence(concepts | {(n.ontology, n.id) for c in candidates for n in c.neighbours})
    if as_json:
        print(msgspec.json.encode(explanations).decode())
        return
    for explanation in explanations:
        for line in _lines(explanation, None if source else document, evidence):
            print(printable(line))


def _read(path: Path, document_id: str) -> Document:
    from reel_db.documents import read_documents

    for document in read_documents([path]):
        if document.id == document_id:
            return document
    raise NotFoundError(f"{path} holds no document {document_id!r}: check the id.")


def _texts(document: Document, wanted: str | None) -> set[str]:
    texts = {
        m.text
        for m in document.mentions
        if wanted is None or wanted.casefold() in (m.text.casefold(), str(m.id).casefold())
    }
    if wanted is not None and not texts:
        raise NotFoundError(f"Document {document.id!r} has no mention {wanted!r}: leave it out to see them all.")
    return texts


def _lines(explanation: "Explanation", stored: Document | None, evidence: Sequence[RelatedEdge]) -> Iterator[str]:
    yield explanation.mention + (f"  (read as: {explanation.long_form})" if explanation.long_form else "")
    linked = {candidate.id for candidate in explanation.candidates if candidate.linked}
    if not linked:
        yield "  unlinked: " + ("no candidate reaches the minimum score" if explanation.candidates else "no candidate")
    for place, candidate in enumerate(explanation.candidates):
        if candidate.linked or place < SHOWN_CANDIDATES:
            yield from _candidate_lines(candidate, evidence)
    for mention in (m for m in stored.mentions if m.text == explanation.mention) if stored else ():
        ids = {link.id for link in mention.links}
        if mention.curated or ids != linked:
            cause = "a curator's decision" if mention.curated else "made with other options, or another release"
            yield f"  stored: {', '.join(sorted(ids)) or 'no link'} ({cause})"
            break
    yield ""


def _candidate_lines(candidate: "Candidate", evidence: Sequence[RelatedEdge]) -> Iterator[str]:
    name = candidate.name + (" (broader)" if candidate.match == "broader" else "")
    yield f"  {'*' if candidate.linked else ' '} {candidate.score:.3f}  {candidate.id}  {name}"
    matched = f'matched "{candidate.matched}" ({candidate.similarity:.2f}), ' if candidate.matched else ""
    yield f"           {matched}coherence {candidate.coherence:.3f}"
    for neighbour in candidate.neighbours[:SHOWN_NEIGHBOURS]:
        kinds = ", ".join(_EDGE_WORDS[kind] for kind in neighbour.kinds)
        yield f'           - {neighbour.name}, for "{neighbour.mention}": {kinds}'
        ends = {(candidate.ontology, candidate.id), (neighbour.ontology, neighbour.id)}
        for edge in (edge for edge in evidence if {edge.start, edge.end} == ends):
            why = f"both are tied to {edge.via}" if edge.via else f'"{edge.sentence}"' if edge.sentence else edge.type
            yield f"             {why} [{edge.document or edge.source}]".rstrip()
    if (more := len(candidate.neighbours) - SHOWN_NEIGHBOURS) > 0:
        yield f"           - and {more} more"
