"""Uploaded files, and the work that is done on each in the background while a page watches its progress."""

import logging
import os
import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from reel_db.data import Document
from reel_db.documents import read_documents
from reel_db.errors import ConflictError, InputError, NotFoundError, ReelError
from reel_db.web import schemas
from reel_db.web.service import Served

if TYPE_CHECKING:
    from reel_db.sheets.linked import LinkedSheet
    from reel_db.sheets.preview import SheetInfo

log = logging.getLogger(__name__)
router = APIRouter(prefix="/uploads", tags=["uploads"])

KEPT = 12  # uploads; a linked sheet of 100,000 rows holds about 200 MB of memory
MAX_PROBLEMS = 20  # listed for one upload: enough to show the pattern
MAX_NAME = 200  # bytes; most disks allow 255, and a linked sheet's name is longer than the upload's

_NOT_IN_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]')


@dataclass
class Upload:
    path: Path  # alone in its folder, under its own name, since readers take a format and an id from that
    status: schemas.UploadJson
    preview: "list[SheetInfo] | None" = None
    sheet: "LinkedSheet | None" = None
    workbook: Path | None = None
    deleted: bool = False
    _working: threading.Lock = field(default_factory=threading.Lock)

    def start(self, doing: str, work: Callable[[], str]) -> schemas.UploadJson:
        """Run `work` in the background. It returns a sentence that says what it did."""
        if not self._working.acquire(blocking=False):
            raise ConflictError(f"The service is still working on {self.path.name}: wait until it has finished.")
        self.status = schemas.UploadJson(
            id=self.status.id, name=self.status.name, columns=self.status.columns, state="running", doing=doing
        )
        started = self.status.model_copy()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()
        return started

    def _run(self, work: Callable[[], str]) -> None:
        status, succeeded = self.status, False
        try:
            status.result, status.fraction, succeeded = work(), 1, True
        except ReelError as error:
            status.problems.insert(0, self._without_folder(error))
        except Exception:
            log.exception("The work on an upload failed.")
            status.problems.insert(0, "The service failed on this file: its log has the cause.")
        finally:
            self._working.release()  # first, so that whoever sees the end can start the next work
            status.state = "done" if succeeded else "failed"

    def advance(self, fraction: float) -> None:
        if self.deleted:
            raise NotFoundError("The upload was deleted.")
        self.status.fraction = min(1.0, self.status.fraction + fraction)

    def report(self, problem: ReelError | str) -> None:
        if len(self.status.problems) < MAX_PROBLEMS:
            self.status.problems.append(self._without_folder(problem))
        else:
            self.status.unlisted += 1

    @contextmanager
    def reading(self) -> Iterator[Path]:
        """Yield the path. A failure names the file as its owner knows it."""
        try:
            yield self.path
        except InputError as error:
            raise InputError(self._without_folder(error)) from None

    def _without_folder(self, problem: ReelError | str) -> str:
        return str(problem).replace(f"{self.path.parent}{os.sep}", "")


class Uploads:
    """Each file is in a temporary folder that only the service's user can enter."""

    def __init__(self) -> None:
        self._uploads: dict[str, Upload] = {}  # the least recently used first
        self._lock = threading.RLock()

    def add(self, name: str) -> Upload:
        name = _NOT_IN_NAMES.sub("_", name).strip(". ")
        if not 0 < len(name.encode()) <= MAX_NAME:
            raise InputError(f"A file's name must have 1 to {MAX_NAME} characters: rename it.")
        with self._lock:
            if len(self._uploads) >= KEPT:
                idle = [upload for upload in self._uploads.values() if upload.status.state != "running"]
                if not idle:
                    raise ConflictError(f"The service is working on {KEPT} uploads: wait until one has finished.")
                self.delete(min(idle, key=lambda upload: upload.sheet is not None))  # a sheet may be under review
            status = schemas.UploadJson(id=secrets.token_hex(8), name=name)
            upload = self._uploads[status.id] = Upload(
                Path(tempfile.mkdtemp(prefix="reel-db-"), name).resolve(), status
            )
            return upload

    def get(self, identifier: str) -> Upload:
        with self._lock:
            if identifier not in self._uploads:
                raise NotFoundError("The service no longer has this file: upload it again. Your decisions are kept.")
            upload = self._uploads[identifier] = self._uploads.pop(identifier)
            return upload

    def delete(self, upload: Upload) -> None:
        with self._lock:
            self._uploads.pop(upload.status.id, None)
        upload.deleted = True
        shutil.rmtree(upload.path.parent, ignore_errors=True)

    def close(self) -> None:
        for upload in list(self._uploads.values()):
            self.delete(upload)


async def _uploads(request: Request) -> Uploads:
    uploads: Uploads = request.app.state.uploads
    return uploads


AllUploads = Annotated[Uploads, Depends(_uploads)]


async def _upload(uploads: AllUploads, id: str) -> Upload:
    return uploads.get(id)


Uploaded = Annotated[Upload, Depends(_upload)]

_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.post("", openapi_extra={"requestBody": {"required": True, "content": _FILE}})
async def receive(
    uploads: AllUploads, request: Request, name: Annotated[str, Query(description="With its extension.")]
) -> schemas.UploadJson:
    """Keep the body as a file, for the routes under its `id`."""
    upload = uploads.add(name)
    try:
        with upload.path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
    except BaseException:
        uploads.delete(upload)
        raise
    return upload.status


@router.get("/{id}")
async def progress(upload: Uploaded) -> schemas.UploadJson:
    """How far the work on an upload has come."""
    return upload.status


@router.delete("/{id}", status_code=204)
def delete(uploads: AllUploads, upload: Uploaded) -> Response:
    """Delete the file, and stop any work on it. What is stored already stays."""
    uploads.delete(upload)
    return Response(status_code=204)


@router.post("/{id}/annotate", status_code=202)
def annotate(service: Served, upload: Uploaded, asked: Annotated[schemas.AnnotateQuery, Query()]) -> schemas.UploadJson:
    """Start to annotate and store the file's documents."""
    service.require_writes()
    options = service.options(**asked.model_dump())

    def work() -> str:
        status, read, fraction_read = upload.status, 0, 0.0

        def advance(fraction: float) -> None:
            nonlocal fraction_read
            fraction_read += fraction

        def documents() -> Iterator[Document]:
            nonlocal read
            for document in read_documents([upload.path], on_error=upload.report, raw_text=True, advance=advance):
                read += 1
                document.origin = ""  # the temporary path says nothing of where it came from
                yield document

        mentions = relations = 0
        for document in service.db.annotate_all(documents(), upload.report, **options):
            status.documents += 1
            # Reading runs ahead of annotating, by thousands of documents.
            upload.advance(fraction_read * status.documents / read - status.fraction)
            mentions += len(document.mentions)
            relations += len(document.evidence or ())
        found = f"{counted(mentions, 'mention')} and {counted(relations, 'relation')}"
        return f"Annotated {counted(status.documents, 'document')} of {upload.path.name}, with {found}."

    return upload.start("Annotating", work)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
