"""A pretrained sentence encoder in ONNX form, from the model hub or a folder."""

import json
import os
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reel_db.errors import InputError, ReelError, require

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
# Names a folder that holds the default encoder, for a machine that cannot reach the hub.
FOLDER_SETTING = "REEL_DB_ENCODER"
# Names and mentions are short; attention's cost grows with the square of this.
MAX_TOKENS = 64
# Enough to keep the processor busy, in a few tens of megabytes.
BATCH_TOKENS = 2048

_NETWORK_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_POOLING_FILE = "1_Pooling/config.json"


class Encoder:
    """Turns texts into unit vectors. Nothing is fetched or loaded until the first one is asked for."""

    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        self.name = name

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text."""
        if not texts:
            return self.encode([""])[:0]
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        order = sorted(range(len(tokens)), key=lambda n: len(tokens[n]))
        blocks = []
        # A batch holds texts of one length, so that no padding is paid for and no text's vector depends on another.
        for length, rows in groupby(order, key=lambda n: len(tokens[n])):
            ids, step = np.array([tokens[n] for n in rows]), BATCH_TOKENS // max(length, 1)
            blocks += [self._run(ids[start : start + step]) for start in range(0, len(ids), step)]
        vectors: NDArray[np.float32] = np.concatenate(blocks)[np.argsort(order)]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(np.float32).tiny)
        return vectors

    def words(self) -> list[str]:
        """The whole words that its tokenizer knows."""
        return sorted(token for token in self._tokenizer.get_vocab() if token.isalnum())

    def _run(self, ids: NDArray[Any]) -> NDArray[np.float32]:
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {wanted.name: known[wanted.name].astype(np.int64) for wanted in self._session.get_inputs()}
        states: NDArray[np.float32] = self._session.run(None, inputs)[0].astype(np.float32, copy=False)
        if states.ndim == 2:  # the network pools for itself
            return states
        return states[:, 0].copy() if self._pools_first_token else states.mean(axis=1)

    @cached_property
    def _folder(self) -> Path:
        setting = os.environ.get(FOLDER_SETTING) if self.name == DEFAULT_ENCODER else None
        folder = Path(setting or self.name).expanduser()
        if not (setting or folder.is_dir() or folder.is_absolute()):
            return _fetch(self.name)
        if not _complete(folder):
            raise InputError(f"{folder} holds no encoder: name a folder with {_TOKENIZER_FILE} and model.onnx in it.")
        return folder

    @cached_property
    def _pools_first_token(self) -> bool:
        path = self._folder / _POOLING_FILE
        return path.is_file() and bool(json.loads(path.read_bytes()).get("pooling_mode_cls_token"))

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizers = require("tokenizers", "encoder")
        path = self._folder / _TOKENIZER_FILE
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(path))
        except Exception as error:  # the library has no narrower class
            raise InputError(f"{path} is not a tokenizer ({error}): get a whole copy of it.") from error
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MAX_TOKENS)
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        return _open(next(path for name in _NETWORK_FILES if (path := self._folder / name).is_file()))


@cache
def _open(path: Path) -> Any:
    onnxruntime = require("onnxruntime", "encoder")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads leave Neo4j the cores
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # the library's classes share no base
        raise InputError(f"{path} is not an ONNX network that can be run: get a whole copy of it.") from error


def _complete(folder: Path) -> bool:
    return (folder / _TOKENIZER_FILE).is_file() and any((folder / name).is_file() for name in _NETWORK_FILES)


def _fetch(name: str) -> Path:
    """The encoder's folder in the hub's cache. The hub is asked only if it is not there yet."""
    require("huggingface_hub", "encoder")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    try:
        cached = try_to_load_from_cache(name, _TOKENIZER_FILE)
        if isinstance(cached, str) and _complete(Path(cached).parent):
            return Path(cached).parent
        folder = Path(hf_hub_download(name, _TOKENIZER_FILE)).parent
        for file in (_POOLING_FILE, *_NETWORK_FILES):
            try:
                if not _complete(folder):
                    hf_hub_download(name, file)
            except EntryNotFoundError:
                continue
    except Exception as error:  # the hub's own errors, and those of whichever HTTP client it uses
        raise _unavailable(name) from error
    if not _complete(folder):
        raise _unavailable(name)
    return folder


def _unavailable(name: str) -> ReelError:
    remedy = f"set {FOLDER_SETTING} to it" if name == DEFAULT_ENCODER else "name that folder as the encoder"
    return ReelError(
        f"Cannot get the encoder {name} from huggingface.co: check the name and the connection, "
        f"or copy its {_TOKENIZER_FILE} and {_NETWORK_FILES[0]} into a folder and {remedy}."
    )
