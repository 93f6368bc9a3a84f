"""The record of one run: what became of each product."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

FOLDER = "nights"


class Failure(BaseModel):
    exit_code: int
    message: str
    remedy: str


class ProductResult(BaseModel):
    name: str  # the file's, if the recipe could not be read
    recipe: str
    status: Literal["built", "unchanged", "failed"]
    seconds: float = 0
    cells: list[str] = []  # each kind, platform and Python that the recipe asks for
    version: str | None = None
    sizes: dict[str, int] = {}
    peak_bytes: int | None = None
    changes: list[str] = []
    removed: list[str] = []  # versions, by retention
    error: Failure | None = None


class NightlyRun(BaseModel):
    format: Literal[1] = 1
    started: datetime
    shard: str | None = None
    products: list[ProductResult]

    @property
    def exit_code(self) -> int:
        return next((result.error.exit_code for result in self.products if result.error), 0)

    @property
    def suffix(self) -> str:
        """Keeps the files of shards apart."""
        return f"-{self.shard.replace('/', 'of')}" if self.shard else ""

    @property
    def filename(self) -> str:
        return f"{self.started:%Y%m%dT%H%M%S.%fZ}{self.suffix}.json"


def read_runs(store: Path, most: int) -> Iterator[NightlyRun]:
    """The latest, oldest first. A damaged record costs only its own column."""
    for path in sorted((store / FOLDER).glob("2*.json"))[-most:]:
        with suppress(ValidationError):
            yield NightlyRun.model_validate_json(path.read_bytes())
