"""The shapes that OpenAPI shows. Documents are read and written by `reel_db.documents`, exactly as files are."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec
from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from reel_db.documents.limits import MAX_OFFSET
from reel_db.options import DECLARED, Declared, describe

MAX_RESULTS = 1_000  # of one search, page or queue

Limit = Annotated[int, Query(ge=1, le=MAX_RESULTS)]
Ontologies = Annotated[list[str] | None, Query(description="Look only in these ontologies.")]
Offset = Annotated[int, Field(ge=0, le=MAX_OFFSET)]


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Closed(BaseModel):
    """A misspelt field is an error here, since passing over it would give another result than was asked for."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _is_unicode(cls, value: Any) -> Any:
        """JSON can spell half of a surrogate pair, which is no character and cannot be stored or sent back."""
        try:
            msgspec.json.encode(value, enc_hook=str)
        except (UnicodeError, RecursionError):
            raise ValueError("it is not Unicode text, or is nested too deeply") from None
        return value


def _options(wanted: Callable[[Declared], bool]) -> Any:
    """A model of the linking options that a request may set. One that it leaves out keeps the service's default."""
    fields: dict[str, Any] = {
        option.name: (
            (list[option.kind] if option.default == () else option.kind) | None,  # type: ignore[name-defined]
            Field(None, description=describe(option), le=MAX_RESULTS if option.kind is int else None),
        )
        for option in DECLARED
        if option.per_request and wanted(option)
    }
    return create_model("OptionsQuery", __base__=Closed, **fields)


class AnnotateQuery(_options(lambda option: True)):  # type: ignore[misc]
    pass


class LinkQuery(_options(lambda option: not option.raw_text)):  # type: ignore[misc]
    pass


class RankingQuery(_options(lambda option: option.changes_links and not option.raw_text)):  # type: ignore[misc]
    """For routes that store nothing."""


class Problem(BaseModel):
    detail: str = Field(description="One sentence: the cause and the remedy.")


class KeyJson(Open):
    id: str
    ontology: str


class LinkJson(KeyJson):
    name: str
    score: float
    match: Literal["exact", "broader"] = Field("exact", description="Broader where only a more general concept exists.")
    xrefs: list[str] = Field([], description="The cross-references that `xref` asks for.")


class PlaceJson(Open):
    """A mention is known by its id, or else by its text and offsets."""

    id: str | int | None = None
    text: str
    start: Offset | None = None
    end: Offset | None = None
    spans: list[tuple[Offset, Offset]] = Field([], description="The parts of a discontinuous mention.")


class MentionJson(PlaceJson):
    type: str | None = Field(None, description="Such as Chemical or Disease; it picks the ontology.")
    links: list[LinkJson] = []
    candidates: list[LinkJson] | None = None
    status: Literal["negated", "uncertain", "family"] | None = Field(None, description="Absent where it is affirmed.")
    about: list[LinkJson] = Field([], description="The concepts that its own words deny, doubt or give to a relative.")
    curated: bool = Field(False, description="The links are a curator's decision.")


class DocumentJson(Open):
    id: str | None = None
    text: str = Field("", description="Offsets count its Unicode code points.")
    mentions: list[MentionJson | str] = []


class MentionAddress(Closed):
    document: str = Field(description="The stored document's id.")
    mention: PlaceJson
    occurrence: Offset = Field(0, description="Which of several equal mentions that have no offsets, from 0.")


class DecisionBody(MentionAddress):
    concepts: list[KeyJson] = Field(max_length=MAX_RESULTS, description="Empty to reject; several for a composite.")


class DoubtJson(BaseModel):
    document: str
    mention: MentionJson
    occurrence: int
    link: LinkJson


class HitJson(KeyJson):
    name: str
    matched: str = Field(description="The id, label or synonym that was found.")
    match: Literal["id", "exact", "prefix", "words", "fuzzy"]
    definition: str


class SummaryJson(Open):
    id: str
    opening: str
    mentions: int
    linked: int
    curated: int
