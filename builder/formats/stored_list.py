"""The type of a list in a file that may come from anywhere."""

from typing import Annotated, TypeVar

from pydantic import FailFast

T = TypeVar("T")

StoredList = Annotated[list[T], FailFast()]
"""It is read only up to its first bad item. An error for each of a million would fill memory."""
