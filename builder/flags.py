"""What the command line says for every recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from builder.memory.budget import Request
from builder.recipe.schema import Recipe
from builder.recipe.values import parse_jobs, parse_memory

if TYPE_CHECKING:  # it brings in the Docker SDK, which `plan` has no time for
    from builder.remote import Remote


@dataclass(frozen=True)
class Flags:
    memory: str | None = None
    jobs: str | None = None
    only: tuple[str, ...] = ()
    no_cache: bool = False
    ndk: Path | None = None
    accept_android_licenses: bool = False
    update_lock: bool = False
    remote: "Remote | None" = None

    def request(self, recipe: Recipe) -> Request:
        """A flag overrides the recipe, even when it says auto."""
        return Request(
            memory=recipe.resources.memory if self.memory is None else parse_memory(self.memory),
            jobs=recipe.resources.jobs if self.jobs is None else parse_jobs(self.jobs),
        )
