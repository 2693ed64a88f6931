"""The shapes that OpenAPI shows. Documents are read and written by `reel_db.documents`, exactly as files are."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import msgspec
from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from reel_db.cypher.records import Action
from reel_db.documents.limits import MAX_OFFSET
from reel_db.options import DECLARED, Declared, describe

MAX_RESULTS = 1_000  # of one search, page or queue
MAX_DECISIONS = 100_000  # in one step: every mention of the largest document

Limit = Annotated[int, Query(ge=1, le=MAX_RESULTS)]
Ontologies = Annotated[list[str] | None, Query(description="Look only in these ontologies.")]
Offset = Annotated[int, Field(ge=0, le=MAX_OFFSET)]
BasedOn = Annotated[str | None, Field(description="The `version` that you saw. If it has changed, the answer is 409.")]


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
    type: str | None = Field(None, description="Such as Chemical or Disease; it picks the ontology.")
    occurrence: Offset = Field(0, description="Which of several equal mentions that have no offsets, from 0.")


class MentionJson(PlaceJson):
    links: list[LinkJson] = []
    candidates: list[LinkJson] | None = None
    status: Literal["negated", "uncertain", "family"] | None = Field(None, description="Absent where it is affirmed.")
    about: list[LinkJson] = Field([], description="The concepts that its own words deny, doubt or give to a relative.")
    curated: bool = Field(False, description="The links are a curator's decision.")
    version: str | None = Field(None, description="For a decision's `based_on`.")


class DocumentJson(Open):
    id: str | None = None
    text: str = Field("", description="Offsets count its Unicode code points.")
    mentions: list[MentionJson | str] = []


class MentionAddress(Closed):
    document: str = Field(description="The stored document's id.")
    mention: PlaceJson
    occurrence: Offset = Field(0, description="Which of several equal mentions that have no offsets, from 0.")
    based_on: BasedOn = None


class DecisionBody(MentionAddress):
    concepts: list[KeyJson] = Field(max_length=MAX_RESULTS, description="Empty to reject; several for a composite.")


class ActionBody(MentionAddress):
    action: Action = "link"
    concepts: list[KeyJson] | None = Field(
        None, max_length=MAX_RESULTS, description="Empty to reject. Left out of `add`, the linker's, if it is sure."
    )

    @model_validator(mode="after")
    def _names_concepts(self) -> Self:
        if self.action == "link" and self.concepts is None:
            raise ValueError("a link needs `concepts`, which is empty to reject it")
        return self


class BatchBody(Closed):
    decisions: list[ActionBody] = Field(max_length=MAX_DECISIONS)


class DecidedJson(BaseModel):
    mentions: list[MentionJson | None] = Field(description="As now stored, one for each decision; null if it is gone.")
    undo: list[ActionBody]


class ReviewRowJson(BaseModel):
    document: str
    mention: MentionJson
    times: int
    score: float | None
    cursor: str


class ReviewJson(BaseModel):
    total: int = Field(description="The rows of all pages.")
    documents: int = Field(description="How many are stored.")
    rows: list[ReviewRowJson]


class DoubtJson(BaseModel):
    document: str
    mention: MentionJson
    occurrence: int
    link: LinkJson


class HitJson(KeyJson):
    name: str
    matched: str = Field(description="The id, label or synonym that was found.")
    match: Literal["id", "exact", "prefix", "words", "fuzzy"]
    xrefs: list[str] = []
    definition: str


class SummaryJson(Open):
    id: str
    opening: str
    mentions: int
    linked: int
    curated: int
    title: str | None
    year: int | None


class AnswerJson(BaseModel):
    concept: KeyJson = Field(description="The concept that the question was taken to mean.")
    rows: list[dict[str, Any]]
    more: bool = Field(description="Rows follow the limit.")
    note: str = Field(description="Why there are no rows, where there are none.")


class YearJson(BaseModel):
    year: int | None
    papers: int


class VerdictBody(Closed):
    document: str
    source: KeyJson
    relation: str
    target: KeyJson
    rejected: bool = True


class EvidenceBody(Closed):
    decisions: tuple[VerdictBody]


class EvidenceUndoJson(BaseModel):
    undo: list[VerdictBody]


class UploadJson(BaseModel):
    id: str
    name: str
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    doing: str = Field(default="", description="The work that was started last.")
    fraction: float = Field(default=0, description="How much of it is done, from 0 to 1.")
    documents: int = Field(default=0, description="How many it has annotated.")
    result: str = ""
    problems: list[str] = Field(default=[], description="Why it failed, and the documents or rows that it passed over.")
    unlisted: int = Field(default=0, description="How many more problems there were.")
    columns: dict[str, list[str]] | None = Field(default=None, description="The linked columns, and their ontologies.")


class ColumnsBody(Closed):
    sheet: str | None = None
    columns: dict[str, list[str]] = Field(min_length=1, description="Each column's ontologies; empty for all.")


class ValueJson(BaseModel):
    column: str
    text: str
    count: int
    links: list[LinkJson]
    status: str | None
    about: list[LinkJson]
    runners_up: list[LinkJson]
    doubtful: bool
    curated: bool
    version: str


class ValuesJson(BaseModel):
    counts: dict[str, int] = Field(description="How many values each choice of `show` has.")
    rows: list[ValueJson]


class CorrectionBody(Closed):
    column: str
    text: str
    concepts: list[KeyJson] | None = Field(max_length=MAX_RESULTS, description="Empty for no link; null withdraws.")
    based_on: BasedOn = None


class CorrectionsBody(Closed):
    decisions: list[CorrectionBody] = Field(max_length=MAX_DECISIONS)


class CorrectedJson(BaseModel):
    values: list[ValueJson] = Field(description="Those that changed.")
    undo: list[CorrectionBody]
