"""Progress and time left: a bar on a terminal, and an occasional line in a batch job's log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger(__name__)

LOG_SECONDS = 60.0  # a day's run stays a readable log


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar by the amount given."""
    if not sys.stderr.isatty():
        yield _logged(description, total)
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(task, amount)


def _logged(description: str, total: float | None) -> Callable[[float], None]:
    began = told = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, told
        done += amount
        if total and done and time.monotonic() - told >= LOG_SECONDS:
            told = time.monotonic()
            left = timedelta(seconds=round((told - began) * max(0, total - done) / done))
            log.info("%s: %.0f%% done, about %s left.", description, 100 * done / total, left)

    return advance
