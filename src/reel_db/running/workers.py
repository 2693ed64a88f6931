"""The same job in other processes: on local cores, or on a Dask cluster. Each links and stores its own batches."""

import multiprocessing
import os
import re
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from reel_db.backends import Location, open_backend
from reel_db.data import Document
from reel_db.errors import ReelError, require
from reel_db.running import transport
from reel_db.running.job import Job, Pending, Recipe, Refusals, RunSettings
from reel_db.server import Address

BATCHES_PER_WORKER = 2  # one in hand and one waiting, so that no worker idles
CONNECT_SECONDS = 10  # a scheduler that is up answers at once
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")

Result = tuple[bytes, Refusals]
# How to submit a batch, how many workers there are now, and the errors which mean that they are gone.
Pool = tuple[Callable[[bytes], Future[Result]], Callable[[], int], tuple[type[BaseException], ...]]


class Plan(NamedTuple):
    """What a worker is sent once."""

    location: Location
    recipe: Recipe
    settings: RunSettings
    password_withheld: bool = False  # the worker takes Neo4j's password from its own settings


class Workers(NamedTuple):
    start: Callable[[list[Document], list[Document]], Pending]  # the batch to give links, and the one to send
    ahead: Callable[[], int]  # how many batches to keep under way


@contextmanager
def connect(job: Job, settings: RunSettings) -> Iterator[Workers]:
    plan = Plan(job.backend.location, job.recipe, settings)
    with (_cluster if settings.options.cluster else _local)(plan) as (submit, count, lost):

        def finish(batch: list[Document], future: Future[Result]) -> Refusals:
            links, refusals = future.result()
            transport.apply_links(links, batch, settings.annotate)
            return refusals

        try:
            yield Workers(
                lambda batch, sent: partial(finish, batch, submit(transport.pack_documents(sent))),
                lambda: BATCHES_PER_WORKER * count(),
            )
        except lost as error:
            raise ReelError("The workers were lost: run the same command again to finish the job.") from error


@contextmanager
def _local(plan: Plan) -> Iterator[Pool]:
    # Spawned, since a forked child would inherit the driver's sockets and locks.
    pool = ProcessPoolExecutor(plan.settings.options.jobs, multiprocessing.get_context("spawn"), _begin, (plan,))
    try:
        yield lambda packed: pool.submit(_work_locally, packed), lambda: plan.settings.options.jobs, (BrokenExecutor,)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(plan: Plan) -> Iterator[Pool]:
    distributed, address = require("distributed", "cluster"), plan.settings.options.cluster
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReelError(f"No Dask scheduler answers at {address}: start one, or correct --cluster.") from error
    with client:
        if isinstance(plan.location, Address) and not _is_private(client.scheduler.address, client.scheduler_info()):
            plan = plan._replace(location=replace(plan.location, password=""), password_withheld=True)
        # A task's result, unlike scattered data, is made again when the worker that held it dies.
        sent = client.submit(partial(Plan, *plan), key=f"reel-db-plan-{client.id}")
        yield (
            lambda packed: client.submit(_work, sent, packed, pure=False),
            lambda: max(1, sum(client.nthreads().values())),
            (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError),
        )


def _is_private(address: str, scheduler: dict[str, Any]) -> bool:
    """Whether all that a scheduler passes on is encrypted, or stays on this machine.

    A scheduler that listens on every interface names an outward one as its own, whichever one we called.
    """
    addresses = map(urlsplit, [address, scheduler["address"], *scheduler["workers"]])
    return all(a.scheme in ("tls", "wss", "inproc") or _LOOPBACK.fullmatch(a.hostname or "") for a in addresses)


_local_plan: list[Plan] = []


def _begin(plan: Plan) -> None:
    """A local worker leaves Ctrl-C to its parent, and ends when that does, however it does."""

    def follow(parent: Any) -> None:
        parent.join()
        os._exit(1)

    _local_plan.append(plan)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, args=(multiprocessing.parent_process(),), daemon=True).start()


def _work_locally(packed: bytes) -> Result:
    return _work(_local_plan[0], packed)


def _work(plan: Plan, packed: bytes) -> Result:
    location = plan.location
    if plan.password_withheld and isinstance(location, Address):
        if "NEO4J_PASSWORD" not in os.environ:
            raise ReelError(
                "Neo4j's password is not sent over a plain connection that may leave this machine: use a tls:// "
                "scheduler, start it with --host 127.0.0.1, or set NEO4J_PASSWORD for the workers."
            )
        location = replace(location, password=os.environ["NEO4J_PASSWORD"])
    job, batch = _job(location, plan.recipe), transport.unpack_documents(packed)
    job.link(batch, plan.settings)
    refusals = job.finish(batch, plan.settings)
    return transport.pack_links(batch), refusals


@lru_cache(2)
def _job(location: Location, recipe: Recipe) -> Job:
    return Job(open_backend(location), recipe)
