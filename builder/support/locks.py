"""These locks keep one user's builds apart, whether they are threads or processes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from builder.support.digests import data_digest
from builder.support.folders import state_folder

_SILENT_WAIT_SECONDS = 5


def named_lock(*name: str) -> FileLock:
    return FileLock(state_folder("locks") / f"{data_digest(name)[:16]}.lock")


@contextmanager
def engine_lock(engine_id: str, subject: str, say: Callable[[str], None]) -> Iterator[None]:
    """Take turns at something on one engine, and say so if the wait is long."""
    lock = named_lock(engine_id, subject)
    try:
        lock.acquire(timeout=_SILENT_WAIT_SECONDS)
    except Timeout:
        say(f"Waiting for another build, which is ahead in the queue for the {subject}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
