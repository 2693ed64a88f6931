"""The method's matrix products are small and many. On a busy machine, BLAS threads make them five times slower."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock = Lock()
_users: list[None] = []
_limit = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so it is put back when the last thread that wants it has finished."""
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users.append(None)
    try:
        yield
    finally:
        with _lock:
            _users.pop()
            if not _users:
                _limit.close()
