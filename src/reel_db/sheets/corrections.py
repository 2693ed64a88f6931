"""A correction: the answer that a text gets from now on, in every table and list of mentions."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from reel_db.data import Document, Link, Mention
from reel_db.documents.cells import folded, link_cells
from reel_db.index import routing
from reel_db.index.concepts import Index

COLUMNS = ("mention", "link_id", "link_name", "link_ontology", "link_match", "decided", "source")


class Correction(NamedTuple):
    text: str  # as it was typed; it stands for every spelling that differs only in case or spacing
    links: list[Link]  # empty where the text gets no link
    ontology: str  # it holds wherever this ontology is in use; empty for everywhere
    source: str = ""  # the file that it was loaded from
    decided: str = ""  # when, in UTC, as ISO 8601
    version: str = ""  # changes whenever the correction does

    @property
    def concepts(self) -> set[tuple[str, str]]:
        return {(link.ontology, link.id) for link in self.links}

    def row(self) -> tuple[str, ...]:
        """The values of `COLUMNS`."""
        match = "|".join(link.match for link in self.links)
        return self.text, *link_cells(self.links)[:2], self.ontology, match, self.decided, self.source

    def document(self) -> Document:
        """The correction as a curated mention, to train on or to export."""
        ontologies = (self.ontology,) if self.ontology else ()
        return Document([Mention(self.text, links=self.links, curated=True, corrected=True, ontologies=ontologies)])


Stored = Mapping[str, Sequence[Correction]]  # by folded text


class Revision(NamedTuple):
    """Changes to the stored corrections."""

    saved: list[Correction]
    removed: list[Correction]


# Reads the corrections of some texts, and makes the changes that a plan derives from them. Nobody can come between.
Revise = Callable[[Iterable[str], Callable[[Stored], Revision]], None]


def in_force(stored: Stored, text: str, ontologies: Collection[str]) -> Correction | None:
    """The newest of a text's corrections that concern these ontologies.

    "MS" may so be morphine sulfate in a column of drugs, and multiple sclerosis in a column of diagnoses.
    """
    holding = [each for each in stored.get(folded(text), ()) if not each.ontology or each.ontology in ontologies]
    return max(holding, key=lambda each: (each.decided, each.ontology), default=None)


def serving_names(indexes: Sequence[Index]) -> Callable[[tuple[str, ...], str | None], list[str]]:
    """A function that names the ontologies that may link a mention, given its `ontologies` and `type`."""

    @cache
    def names(chosen: tuple[str, ...], mention_type: str | None) -> list[str]:
        allowed = [index for index in indexes if index.info.name in chosen or not chosen]
        return [index.info.name for index in routing.serving(allowed, mention_type)]

    return names


def correctable(documents: Iterable[Document]) -> list[Mention]:
    """A mention in running text is left to its context, which may give the same words another meaning."""
    return [mention for document in documents if not document.text for mention in document.mentions]


def apply(stored: Stored, mentions: Iterable[Mention], indexes: Sequence[Index]) -> None:
    serving = serving_names(indexes)
    for mention in mentions:
        correction = in_force(stored, mention.text, serving(mention.ontologies, mention.type)) if stored else None
        if correction is None:
            mention.curated, mention.corrected = mention.curated and not mention.corrected, False
            continue
        if correction.links:
            # To link a cell that was read as a denial is to say that it is none.
            kept = [link for link in mention.about if (link.ontology, link.id) not in correction.concepts]
            mention.about = kept if mention.links else []
            mention.status = mention.status if mention.about else None
        mention.links = list(correction.links)
        mention.curated = mention.corrected = True
        mention.incomplete = False


def new_corrections(text: str, links: list[Link], rejected_in: Sequence[str], source: str = "") -> list[Correction]:
    """What to store for an answer. "No link" holds in the ontologies that it was said of or, with none, everywhere."""
    ontologies = [links[0].ontology] if links else rejected_in or [""]
    return [Correction(text, links, ontology, source) for ontology in ontologies]
