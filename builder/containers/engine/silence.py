"""Lets the reader of a stream notice that it has gone quiet."""

from collections.abc import Iterator
from queue import Empty, SimpleQueue
from threading import Thread


def with_silences(lines: Iterator[str], seconds: float = 1) -> Iterator[str | None]:
    """Yield the lines, and a None whenever `seconds` are spent waiting for the next.

    Counting these is safer than reading a clock, which also runs while a laptop sleeps.
    """
    arrivals = SimpleQueue[str | Exception]()

    def read() -> None:
        try:
            while True:
                arrivals.put(next(lines))
        except Exception as end:  # StopIteration is passed on too, and marks the normal end.
            arrivals.put(end)

    Thread(target=read, daemon=True).start()
    while True:
        try:
            arrival = arrivals.get(timeout=seconds)
        except Empty:
            yield None
            continue
        if isinstance(arrival, StopIteration):
            return
        if isinstance(arrival, Exception):
            raise arrival
        yield arrival
