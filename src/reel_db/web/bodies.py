"""The bodies of requests and responses that FastAPI does not parse or write itself."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, Request, Response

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
