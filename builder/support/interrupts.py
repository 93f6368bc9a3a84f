"""Ctrl-C, SIGTERM and time limits all unwind the stack, and none cuts a clean-up short."""

import _thread
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Only Windows has SIGBREAK, and it lacks SIGHUP.
_STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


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

    previous = {number: signal.signal(number, hold_back) for number in [*_STOP_SIGNALS, _alarm()]}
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
    previous = signal.signal(_alarm(), ring)
    timer = threading.Timer(seconds, _sound_the_alarm)
    timer.start()
    try:
        yield
    finally:
        try:
            timer.cancel()
            timer.join()
        finally:
            signal.signal(_alarm(), previous)


def _alarm() -> signal.Signals:
    """Windows has no SIGALRM, so a signal that Python code never causes stands in for it."""
    return getattr(signal, "SIGALRM", signal.SIGFPE)


def _sound_the_alarm() -> None:
    if send_signal := getattr(signal, "pthread_kill", None):
        send_signal(threading.main_thread().ident, _alarm())
    else:
        # This cannot end a call that waits, so the time limit takes effect when that returns.
        _thread.interrupt_main(_alarm())
