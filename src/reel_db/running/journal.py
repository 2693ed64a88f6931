"""The links of an unfinished run's batches, so that the same run, started again, links only the rest."""

import logging
import shutil
import time
from contextlib import suppress
from dataclasses import fields
from functools import cached_property
from pathlib import Path

import msgspec
from xopen import xopen

from reel_db import __version__, folders
from reel_db.data import Document, Mention
from reel_db.errors import InputError
from reel_db.files import read_bytes, replacing
from reel_db.identity import digest
from reel_db.options import DECLARED
from reel_db.running import transport
from reel_db.running.job import Recipe, RunSettings

log = logging.getLogger(__name__)

QUIET_SECONDS = 5.0  # less work than this is not worth remembering
KEPT_SECONDS = 30 * 86_400  # after a month, nobody is coming back to a run


class Journal:
    def __init__(self, recipe: Recipe, settings: RunSettings) -> None:
        self._annotate = settings.annotate
        chosen = [getattr(settings.options, option.name) for option in DECLARED if option.changes_links]
        made_from = [getattr(recipe, part.name) for part in fields(recipe) if part.compare]
        self._run = (__version__, made_from, chosen, settings.annotate)
        self._began = time.monotonic()
        self._entries: set[str] = set()

    def restore(self, batch: list[Document]) -> bool:
        """Give the batch its links, if an earlier run made them."""
        if not self._resumed:
            return False
        entry = self._entry(batch)
        try:
            with read_bytes(entry) as file:
                transport.apply_links(file.read(), batch, self._annotate)
        except (InputError, msgspec.DecodeError):
            return False
        if not self._entries:
            log.info("Resuming an interrupted run: what it linked is not linked again.")
        self._entries.add(entry.name)
        return True

    def record(self, batch: list[Document]) -> None:
        # A decision may be withdrawn before the rerun, so a batch that shows one is linked afresh.
        if time.monotonic() - self._began < QUIET_SECONDS or any(m.curated for d in batch for m in d.mentions):
            return
        entry = self._entry(batch)
        if entry.name in self._entries:
            return
        with suppress(OSError):  # a full cache costs only the means to resume
            if not self._entries:
                self._open()
            self._folder.mkdir(mode=0o700, exist_ok=True)  # another run with these options may have removed it
            with replacing(entry, durable=False) as scratch, xopen(scratch, "wb", 1, 0, format="gz") as file:
                file.write(transport.pack_links(batch))
            self._entries.add(entry.name)

    def discard(self) -> None:
        for name in self._entries:
            (self._folder / name).unlink(missing_ok=True)
        if self._entries:
            with suppress(OSError):  # it still holds another input's entries
                self._folder.rmdir()

    def _open(self) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        for other in self._folder.parent.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - other.stat().st_mtime > KEPT_SECONDS:
                    shutil.rmtree(other)

    @cached_property
    def _folder(self) -> Path:
        return folders.cache() / "runs" / digest(self._run)

    @cached_property
    def _resumed(self) -> bool:
        return self._folder.is_dir()

    def _entry(self, batch: list[Document]) -> Path:
        """Named for all that the batch's links depend on."""
        read = [(d.id, d.text, () if self._annotate else [_read(m) for m in d.mentions]) for d in batch]
        return self._folder / digest(read)


def _read(mention: Mention) -> object:
    return mention.text, mention.start, mention.end, mention.type, mention.ontologies
