"""The shapes that OpenAPI shows. Documents are read and written by `reel_db.documents`, exactly as files are."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from reel_db.options import METHODS

MAX_RESULTS = 1_000  # of one search, page or queue


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Closed(BaseModel):
    """A misspelt field is an error here, since passing over it would give another result than was asked for."""

    model_config = ConfigDict(extra="forbid")


class Ranking(Closed):
    """Those of `link`'s options that name no file or machine."""

    ontology: list[str] | None = Field(None, description="Use only these ontologies.")
    method: str | None = Field(None, description=f"One of {', '.join(METHODS)}.")
    branch: list[str] | None = Field(None, description="Link only under these ids or labels.")
    min_score: float | None = Field(None, description="Leave a mention unlinked below this score.")


class Options(Ranking):
    candidates: int | None = Field(None, le=MAX_RESULTS, description="List this many candidates on each mention.")
    write: bool | None = Field(None, description="Store the documents and their links.")
    replace: bool | None = Field(None, description="Overwrite a stored document with the same id and other content.")


class Problem(BaseModel):
    detail: str = Field(description="One sentence: the cause and the remedy.")


class Key(Open):
    id: str
    ontology: str


class Link(Key):
    name: str
    score: float


class Place(Open):
    """A mention is known by its text and offsets."""

    text: str
    start: int | None = None
    end: int | None = None
    spans: list[tuple[int, int]] = Field([], description="The parts of a discontinuous mention.")


class Mention(Place):
    id: str | int | None = None
    type: str | None = Field(None, description="Such as Chemical or Disease; it picks the ontology.")
    links: list[Link] = []
    candidates: list[Link] | None = None
    curated: bool = Field(False, description="The links are a curator's decision.")


class Document(Open):
    id: str | None = None
    text: str = Field("", description="Offsets count its Unicode code points.")
    mentions: list[Mention | str] = []


class StoredMention(Closed):
    document: str = Field(description="The stored document's id.")
    mention: Place
    occurrence: int = Field(0, description="Which of several equal mentions that have no offsets, from 0.")


class Decision(StoredMention):
    concepts: list[Key] = Field(max_length=MAX_RESULTS, description="Empty to reject; several for a composite mention.")


class Doubt(BaseModel):
    document: str
    mention: Mention
    occurrence: int
    link: Link


class Hit(Key):
    name: str
    matched: str = Field(description="The id, label or synonym that was found.")
    match: Literal["id", "exact", "prefix", "words", "fuzzy"]
    definition: str


class Summary(BaseModel):
    id: str
    opening: str
    mentions: int
    linked: int
    curated: int
