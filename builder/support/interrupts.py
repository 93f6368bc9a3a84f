"""Ctrl-C, SIGTERM and time limits all unwind the stack, and none cuts a clean-up short."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from builder.support.errors import InputError


def _existing_signals(*names: str) -> list[signal.Signals]:
    """Windows has neither SIGHUP nor SIGALRM."""
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


_STOP_SIGNALS = _existing_signals("SIGINT", "SIGTERM", "SIGHUP")
_ALARM_SIGNALS = _existing_signals("SIGALRM")


class TimeIsUp(BaseException):
    """Like an interrupt, it passes every handler of ordinary errors."""


def treat_termination_as_interrupt() -> None:
    """Raise KeyboardInterrupt for every signal to stop, so that containers are still removed."""
    for number in _STOP_SIGNALS:
        under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, signal.default_int_handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold an interrupt back until the block is over."""
    if threading.current_thread() is not threading.main_thread():
        # Python delivers signals only to the main thread.
        yield
        return
    received: list[int] = []

    def hold_back(number: int, _frame: object) -> None:
        received.append(number)

    previous = {
        number: signal.signal(number, hold_back) for number in _STOP_SIGNALS + _ALARM_SIGNALS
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
    """Raise TimeIsUp inside the block once the time has passed. None sets no limit."""

    def ring(*_: object) -> None:
        raise TimeIsUp

    if seconds is None:
        yield
        return
    if seconds <= 0:
        raise TimeIsUp
    if not _ALARM_SIGNALS:
        raise InputError("Time limits need Linux, macOS or WSL.", "Leave them out.")
    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
