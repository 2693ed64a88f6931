"""The bodies of requests and responses that FastAPI does not parse or write itself."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import msgspec
from fastapi import Depends, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from reel_db.documents import limits
from reel_db.errors import InputError


async def _body(request: Request) -> bytes:
    return await request.body()


Body = Annotated[bytes, Depends(_body)]


def decoded(body: bytes) -> Any:
    """The body as JSON, whatever its content type, since `curl -d` declares a form."""
    try:
        return msgspec.json.decode(text_of(body))
    except RecursionError:
        raise limits.too_deep() from None
    except msgspec.DecodeError as error:
        raise InputError(f'The body is not JSON ({error}): send a document, as {{"mentions": ["GABA"]}}.') from None


def text_of(body: bytes) -> str:
    try:
        return body.decode("utf-8-sig")
    except UnicodeError:
        raise InputError("The body is not UTF-8 text: encode it as UTF-8.") from None


def json_response(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def file_response(name: str, write: Callable[[Path], object]) -> Response:
    """A download. `write` is given a path with this name in a private folder. If it makes a folder, that is zipped."""
    with ExitStack() as stack:
        path = Path(stack.enter_context(TemporaryDirectory(prefix="reel-db-")), name)
        write(path)
        if path.is_dir():
            path = Path(shutil.make_archive(str(path), "zip", path))
        return FileResponse(path, filename=path.name, background=BackgroundTask(stack.pop_all().close))
