"""Ctrl-C, SIGTERM and time limits: each unwinds the stack, and none cuts a clean-up short."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from builder.support.errors import InputError

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_ALARM = [signal.SIGALRM] if hasattr(signal, "SIGALRM") else []


class TimeIsUp(BaseException):
    """Like an interrupt, it passes every handler of ordinary errors."""


def treat_termination_as_interrupt() -> None:
    for number in _SIGNALS:
        under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, signal.default_int_handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold an interrupt back until the block is over."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    previous = {
        n: signal.signal(n, lambda number, _: received.append(number)) for n in _SIGNALS + _ALARM
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise TimeIsUp

    if seconds is None:
        yield
        return
    if seconds <= 0:
        raise TimeIsUp
    if not _ALARM:
        raise InputError("Time limits need Linux, macOS or WSL.", "Leave them out.")
    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
