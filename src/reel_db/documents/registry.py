"""The formats, and the module of each. A module is imported when its format is first used."""

import importlib
from typing import Any, NamedTuple

from reel_db.errors import InputError


class Format(NamedTuple):
    reader: str | None  # module.function
    writer: str | None
    extensions: tuple[str, ...] = ()  # of output; the first format that lists one is its default


REGISTRY = {
    "json": Format("json_input.read", "reel_json.write", (".json",)),
    "jsonl": Format("json_input.read", "reel_json.write_lines", (".jsonl", ".ndjson")),
}
FORMATS = tuple(REGISTRY)


def find(format: str, role: str) -> Any:
    """A format's "reader" or "writer"."""
    able = {name: getattr(entry, role) for name, entry in REGISTRY.items() if getattr(entry, role)}
    if format not in able:
        raise InputError(f"There is no {role} for the format {format!r}: choose one of {', '.join(able)}.")
    module, function = able[format].split(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)
