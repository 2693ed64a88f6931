"""An uploaded spreadsheet: its columns, its distinct values, corrections to them, and the workbook that results."""

from typing import TYPE_CHECKING, Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from reel_db.documents.reel_json import links_json
from reel_db.errors import ConflictError, NotFoundError
from reel_db.identity import digest
from reel_db.web import schemas
from reel_db.web.bodies import file_response, json_response
from reel_db.web.decisions import concept_keys
from reel_db.web.schemas import Limit
from reel_db.web.service import Served
from reel_db.web.uploads import Upload, Uploaded, counted

if TYPE_CHECKING:
    from reel_db.sheets.linked import LinkedSheet, Value

router = APIRouter(tags=["sheets"])

FileFormat = Literal["xlsx", "csv", "tsv", "sssom"]
_GROUPS = ("doubtful", "sure", "curated")


@router.get("/uploads/{id}/sheets")
def sheets(service: Served, upload: Uploaded) -> list[dict[str, Any]]:
    """The file's sheets, each with its columns and examples of their values."""
    if upload.preview is None:
        with upload.reading() as path:
            upload.preview = service.db.sheets(path)
    return [sheet._asdict() | {"columns": [column._asdict() for column in sheet.columns]} for sheet in upload.preview]


@router.post("/uploads/{id}/link", status_code=202)
def link(service: Served, upload: Uploaded, body: schemas.ColumnsBody) -> schemas.UploadJson:
    """Start to link columns of one sheet. Its rows are not stored."""
    options = service.options(write=False)

    def work() -> str:
        upload.sheet = upload.status.columns = None
        upload.sheet = service.db.link_sheet(
            upload.path, columns=body.columns, sheet=body.sheet, advance=upload.advance, **options
        )
        upload.status.columns = body.columns
        return f"Linked {counted(len(body.columns), 'column')} of {upload.path.name}."

    return upload.start("Linking", work)


@router.get("/uploads/{id}/values", response_model=schemas.ValuesJson)
def values(
    service: Served,
    upload: Uploaded,
    show: Literal["doubtful", "sure", "curated", "all"] = "all",
    offset: schemas.Offset = 0,
    limit: Limit = 100,
) -> Response:
    """Each distinct value of the linked columns once: the doubtful ones first, and then the most frequent."""
    every = _linked(upload).values()
    groups = {name: [value for value in every if _group(value) == name] for name in _GROUPS} | {"all": every}
    page = groups[show][offset : offset + limit]
    concepts = service.concepts(link for value in page for link in (*value.links, *value.runners_up))
    rows = [*map(_value_json, page)]
    for link in (link for row in rows for link in (*row["links"], *row["runners_up"])):
        link["definition"] = getattr(concepts.get((link["ontology"], link["id"])), "definition", "")
    return json_response({"counts": {name: len(group) for name, group in groups.items()}, "rows": rows})


@router.post("/uploads/{id}/decisions", tags=["curation"], response_model=schemas.CorrectedJson)
def correct(service: Served, upload: Uploaded, body: schemas.CorrectionsBody) -> Response:
    """Decide values, all of them or none. Each decision is a correction, which holds in every later sheet too."""
    from reel_db.sheets.linked import Choice

    service.require_writes()
    sheet = _linked(upload)
    before = {(value.column, value.text): value for value in sheet.values()}
    choices = []
    for given in body.decisions:
        if (old := before.get((given.column, given.text))) is None:
            raise NotFoundError(f"The column {given.column!r:.80} has no value {given.text!r:.80}: give one as listed.")
        concepts = None if given.concepts is None else concept_keys(given.concepts)
        if concepts == _decided(old):
            continue  # it stands already, as after a retry
        if given.based_on not in (None, _version(old)):
            now = " and ".join(link.name for link in old.links) or "no concept"
            raise ConflictError(f"{old.text!r} has changed since you saw it, and is now {now}: decide again.")
        choices.append(Choice(old.column, old.text, concepts, old.version))
    after = {(value.column, value.text): value for value in sheet.correct(choices)} if choices else {}
    changed = [(before[key], after[key]) for key in ((choice.column, choice.text) for choice in choices)]
    return json_response({"values": [*map(_value_json, after.values())], "undo": [_undo(*pair) for pair in changed]})


@router.post("/uploads/{id}/workbook", status_code=202)
def write_workbook(upload: Uploaded, format: FileFormat = "xlsx") -> schemas.UploadJson:
    """Start to write the file again, with its link columns and all decisions."""
    sheet = _linked(upload)
    ending = ".xlsm" if (format, upload.path.suffix.lower()) == ("xlsx", ".xlsm") else _ending(format)
    path = upload.path.with_name(f"{upload.path.stem}.linked{ending}")

    def work() -> str:
        upload.workbook = None
        sheet.save(path)
        upload.workbook = path
        return f"Wrote {path.name}."

    return upload.start("Writing", work)


@router.get("/uploads/{id}/workbook", response_class=Response)
def workbook(upload: Uploaded) -> Response:
    """The file that was written last."""
    if not upload.workbook:
        raise ConflictError("No workbook is written yet: POST to this address, and wait until the work is done.")
    return FileResponse(upload.workbook, filename=upload.workbook.name)


@router.post("/uploads/{id}/corrections", status_code=202)
def load_corrections(service: Served, upload: Uploaded) -> schemas.UploadJson:
    """Start to keep the corrections of a linked sheet whose `link_id` cells were edited."""
    service.require_writes()

    def work() -> str:
        report = service.db.load_corrections(upload.path, source="")  # two people's files may have one name
        for problem in report.problems:
            upload.report(problem)
        return f"Kept {counted(report.added, 'new correction')} of {upload.path.name}, and changed {report.changed:,}."

    return upload.start("Reading the corrections of", work)


@router.get("/corrections", response_class=Response)
def corrections(service: Served, format: FileFormat = "csv") -> Response:
    """All corrections as a file."""
    return file_response(f"corrections{_ending(format)}", service.db.save_corrections)


def _ending(format: FileFormat) -> str:
    return ".sssom.tsv" if format == "sssom" else f".{format}"


def _linked(upload: Upload) -> "LinkedSheet":
    if not upload.sheet:
        raise ConflictError(f"No column of {upload.path.name} is linked yet: link some, and wait until that is done.")
    return upload.sheet


def _group(value: "Value") -> str:
    return "curated" if value.curated else "doubtful" if value.doubtful else "sure"


def _decided(value: "Value") -> list[tuple[str, str]] | None:
    return [(link.ontology, link.id) for link in value.links] if value.curated else None


def _version(value: "Value") -> str:
    """It depends on the decision alone, so that undoing one step makes the step before it current again."""
    return digest(_decided(value))[:16]


def _value_json(value: "Value") -> dict[str, Any]:
    links = {name: links_json(getattr(value, name)) for name in ("links", "about", "runners_up")}
    return value._asdict() | links | {"version": _version(value)}


def _undo(before: "Value", after: "Value") -> dict[str, Any]:
    concepts = [{"ontology": link.ontology, "id": link.id} for link in before.links] if before.curated else None
    return {"column": before.column, "text": before.text, "concepts": concepts, "based_on": _version(after)}
