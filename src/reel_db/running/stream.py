"""Documents through a job in batches, in order, with bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from reel_db.data import Document
from reel_db.errors import ConflictError, DecisionsAtStakeError, ReelError
from reel_db.running.job import Job, Pending, Refusals, RunSettings
from reel_db.running.journal import Journal
from reel_db.running.repeats import Repeats

# Large enough that a batch's fixed costs vanish, small enough that its arrays and transaction take tens of MB.
BATCH_MENTIONS = 10_000
# Where Neo4j or workers take one batch while the next is made, smaller ones give them work sooner.
OVERLAPPED_MENTIONS = 2_000
BATCH_DOCUMENTS = 1_000
BATCH_CHARACTERS = 4_000_000

OnError = Callable[[ReelError], None]


def batches(documents: Iterable[Document], most_mentions: int = BATCH_MENTIONS) -> Iterator[list[Document]]:
    batch: list[Document] = []
    mentions = characters = 0
    for document in documents:
        batch.append(document)
        mentions += len(document.mentions)
        characters += len(document.text)
        if mentions >= most_mentions or characters >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, mentions, characters = [], 0, 0
    if batch:
        yield batch


def run(job: Job, settings: RunSettings, documents: Iterable[Document], on_error: OnError | None) -> Iterator[Document]:
    """Link and store the documents. One that cannot be stored goes to `on_error`, and is still given back linked."""
    journal = Journal(job.recipe, settings)
    for batch, refusals in _finished(job, settings, documents, journal):
        for refusal in refusals:
            error = ConflictError(refusal.reason)
            if refusal.decisions:
                confirm = partial(_discarding_decisions, job, settings, batch[refusal.position])
                error = DecisionsAtStakeError(refusal.reason, refusal.decisions, confirm)
            if on_error is None:
                raise error
            on_error(error)
        journal.record(batch)
        yield from (document for document in batch if not document.deleted)
    journal.discard()


def _discarding_decisions(job: Job, settings: RunSettings, document: Document) -> None:
    options = replace(settings.options, discard_decisions=True, jobs=1, cluster=None)
    deque(run(job, replace(settings, options=options), [document], None), 0)


def _finished(
    job: Job, settings: RunSettings, documents: Iterable[Document], journal: Journal
) -> Iterator[tuple[list[Document], Refusals]]:
    """Batches in order, each awaited only once the next are under way: Neo4j writes while we link."""
    with ExitStack() as stack:
        repeats = stack.enter_context(closing(Repeats()))
        writer = stack.enter_context(ThreadPoolExecutor(1))
        workers, overlapped = None, job.uses_graph(settings) and settings.options.write
        if settings.options.jobs > 1 or settings.options.cluster:
            from reel_db.running.workers import connect

            workers = stack.enter_context(connect(job, settings))

        def start(batch: list[Document]) -> Pending:
            # A remembered batch is still offered to Neo4j, which writes only what it lacks.
            if not journal.restore(batch):
                if workers:
                    return workers.start(batch, repeats.disowned(batch))
                job.link(batch, settings)
            if overlapped:
                return writer.submit(job.finish, repeats.disowned(batch), settings).result
            return partial(job.finish, batch, settings)

        started: deque[tuple[list[Document], Pending]] = deque()
        for batch in batches(documents, OVERLAPPED_MENTIONS if workers or overlapped else BATCH_MENTIONS):
            started.append((batch, start(batch)))
            while len(started) > (workers.ahead() if workers else int(overlapped)):
                oldest, pending = started.popleft()
                yield oldest, pending()
        for batch, pending in started:
            yield batch, pending()
