"""A model on disk: NumPy's .npz, with one member of JSON. Opening it runs no code."""

import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import msgspec
import numpy as np

from reel_db.errors import InputError
from reel_db.files import replacing
from reel_db.learning.model import Model

FORMAT_VERSION = 1
_DESCRIPTION = "model.json"

# A file's path, size and time of change: enough to tell that it was trained again.
ModelVersion = tuple[str, int, int]


class _Version(msgspec.Struct):
    format_version: int


def write_model(model: Model, path: Path) -> None:
    description = {"format_version": FORMAT_VERSION, **msgspec.to_builtins(replace(model, arrays={}))}
    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
        archive.writestr(ZipInfo(_DESCRIPTION), msgspec.json.encode(description), ZIP_DEFLATED)
        for name, array in model.arrays.items():
            with archive.open(ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def model_version(path: Path) -> ModelVersion:
    if not path.is_file():
        raise InputError(f"There is no model file {path}: check the path, or make one with `reel-db train`.")
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


def read_model(path: Path) -> Model:
    try:
        with ZipFile(path) as archive:
            description = archive.read(_DESCRIPTION)
            if (version := msgspec.json.decode(description, type=_Version).format_version) > FORMAT_VERSION:
                raise InputError(f"{path} has model format {version}, newer than this reel-db reads: upgrade reel-db.")
            model = msgspec.json.decode(description, type=Model)
            for member in archive.namelist():
                if member != _DESCRIPTION:
                    model.arrays[member.removesuffix(".npy")] = np.load(archive.open(member), allow_pickle=False)
            return model
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read the model {path} ({error.strerror}): check the path.") from error
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is damaged or is no reel-db model: make it again with `reel-db train`.") from error
