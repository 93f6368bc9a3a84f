"""Lets several threads share one piece of work."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")


def once(function: Callable[..., Result]) -> Callable[..., Result]:
    """Cache the function, and make a second caller wait where `cache` would call it again."""
    cached = cache(function)
    locks: defaultdict[object, threading.Lock] = defaultdict(threading.Lock)

    def call(*arguments: Hashable) -> Result:
        with locks[arguments]:
            return cached(*arguments)

    return call
