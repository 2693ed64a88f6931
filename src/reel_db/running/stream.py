"""Documents through a job in batches, in order, with bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from reel_db.errors import ConflictError, ReelError
from reel_db.model import Document
from reel_db.running.job import Job, Pending, Refusals, Settings
from reel_db.running.journal import Journal

# Large enough that a batch's fixed costs vanish, small enough that its arrays and transaction take tens of MB.
BATCH_MENTIONS = 4_000
BATCH_DOCUMENTS = 1_000
BATCH_CHARACTERS = 4_000_000

OnError = Callable[[ReelError], None]


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    mentions = characters = 0
    for document in documents:
        batch.append(document)
        mentions += len(document.mentions)
        characters += len(document.text)
        if mentions >= BATCH_MENTIONS or characters >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, mentions, characters = [], 0, 0
    if batch:
        yield batch


def run(job: Job, settings: Settings, documents: Iterable[Document], on_error: OnError | None) -> Iterator[Document]:
    """Link and store the documents. One that cannot be stored goes to `on_error`, and is still given back linked."""
    journal = Journal(job.recipe, settings)
    for batch, refusals in _finished(job, settings, batches(documents), journal):
        for refusal in refusals.values():
            if on_error is None:
                raise ConflictError(refusal)
            on_error(ConflictError(refusal))
        journal.record(batch)
        yield from batch
    journal.discard()


def _finished(
    job: Job, settings: Settings, waiting: Iterator[list[Document]], journal: Journal
) -> Iterator[tuple[list[Document], Refusals]]:
    """Batches in order, each awaited only once the next are under way: Neo4j writes while we link."""
    with ExitStack() as stack:
        writer = stack.enter_context(ThreadPoolExecutor(1))

        def store(batch: list[Document]) -> Pending:
            return writer.submit(job.write, batch, settings).result if settings.write else dict

        def link_here(batch: list[Document]) -> Pending:
            job.link(batch, settings)
            return store(batch)

        start: Callable[[list[Document]], Pending] = link_here
        ahead: Callable[[], int] = lambda: int(settings.write)  # noqa: E731
        if settings.jobs > 1 or settings.cluster:
            from reel_db.running import workers

            start, ahead = stack.enter_context(workers.connect(job, settings))
        started: deque[tuple[list[Document], Pending]] = deque()
        for batch in waiting:
            # A remembered batch is offered to Neo4j again, which writes only what it lacks.
            started.append((batch, store(batch) if journal.restore(batch) else start(batch)))
            while len(started) > ahead():
                oldest, pending = started.popleft()
                yield oldest, pending()
        for batch, pending in started:
            yield batch, pending()
