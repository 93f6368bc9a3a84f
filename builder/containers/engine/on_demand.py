"""Connects to the engine only if it is needed, so that an idle run needs none."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from builder.containers.engine.client import Engine


@contextmanager
def lazy_connection() -> Iterator[Callable[[], "Engine"]]:
    """Yield a function that connects when first called."""
    with ExitStack() as stack:

        @cache
        def engine() -> "Engine":
            # The Docker SDK takes a quarter of a second to import.
            from builder.containers.engine.client import connect

            return stack.enter_context(connect())

        yield engine
