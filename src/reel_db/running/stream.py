"""Documents through a job in batches, in order, with bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from reel_db.errors import ConflictError, ReelError
from reel_db.model import Document
from reel_db.running.job import Job, Settings

# Large enough that a batch's fixed costs vanish, small enough that its arrays and its transaction stay in the tens of MB.
BATCH_MENTIONS = 4_000
BATCH_DOCUMENTS = 1_000
BATCH_CHARACTERS = 4_000_000

OnError = Callable[[ReelError], None]
Refusals = dict[int, str]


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
    for batch, refusals in _overlapped(job, settings, batches(documents)):
        for refusal in refusals.values():
            if on_error is None:
                raise ConflictError(refusal)
            on_error(ConflictError(refusal))
        yield from batch


def _overlapped(
    job: Job, settings: Settings, pending: Iterator[list[Document]]
) -> Iterator[tuple[list[Document], Refusals]]:
    """Neo4j writes one batch while the next is read and linked."""
    with ThreadPoolExecutor(1) as writer:
        writing: deque[tuple[list[Document], Future[Refusals]]] = deque()
        for batch in pending:
            job.link(batch, settings)
            writing.append((batch, writer.submit(job.write, batch, settings)))
            if len(writing) > 1:
                done, future = writing.popleft()
                yield done, future.result()
        for done, future in writing:
            yield done, future.result()
