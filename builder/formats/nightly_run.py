"""The record of a nightly run says what became of each product."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

FOLDER = "nights"


class Failure(BaseModel):
    """`build` would have ended with this error."""

    exit_code: int
    message: str
    remedy: str


class ProductResult(BaseModel):
    name: str
    """If the recipe's name could not be read, this is the name of its file."""
    recipe: str
    """This is the name of the recipe's file."""
    status: Literal["built", "unchanged", "failed"]
    seconds: float = 0
    cells: list[str] = []
    """These name each kind, platform and Python that the recipe asks for."""
    version: str | None = None
    """This version was built, or was found to be still current."""
    sizes: dict[str, int] = {}
    """This gives the bytes of each artifact."""
    peak_bytes: int | None = None
    """The build of that version took this much memory."""
    changes: list[str] = []
    """These sentences say what differs from the version before."""
    removed: list[str] = []
    """These old versions were deleted, as the rules of retention ask."""
    error: Failure | None = None


class NightlyRun(BaseModel):
    format: Literal[1] = 1
    started: datetime
    shard: str | None = None
    """This is I/N if the run built only its share of the products."""
    products: list[ProductResult]

    @property
    def exit_code(self) -> int:
        """Return the exit code of the first product that failed, or 0."""
        return next((result.error.exit_code for result in self.products if result.error), 0)

    @property
    def suffix(self) -> str:
        """Return what keeps the files of shards apart, such as -2of3."""
        return f"-{self.shard.replace('/', 'of')}" if self.shard else ""

    @property
    def filename(self) -> str:
        return f"{self.started:%Y%m%dT%H%M%S.%fZ}{self.suffix}.json"


def read_runs(store: Path, most: int) -> Iterator[NightlyRun]:
    """Read the latest runs, oldest first. A damaged record is skipped, so it hides no other."""
    for path in sorted((store / FOLDER).glob("2*.json"))[-most:]:
        with suppress(ValidationError):
            yield NightlyRun.model_validate_json(path.read_bytes())
