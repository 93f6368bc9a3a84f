"""What every kind of artifact provides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder.audit.archive import Members
from builder.checks import Check
from builder.plan import Plan
from builder.platforms import Platform
from builder.proof.runners import Runner
from builder.workspaces.job import Binary


@dataclass(frozen=True)
class Package:
    """One file that ships, and what goes beside it in the output folder."""

    name: str
    content: bytes
    platforms: tuple[Platform, ...]
    symbols: Mapping[str, bytes]  # debug files, by their path in the output folder


@dataclass(frozen=True)
class Kind:
    binaries: Callable[[Any], Sequence[Binary]]
    """From the recipe's options for this kind."""
    pack: Callable[[Plan, Any, Path], Sequence[Package]]
    """From the plan, those options and the folder that the workspace returned."""
    audit: Callable[[str, Members], Sequence[Check]]
    """From a file's name and contents."""
    runners: Callable[[Path, Members, str], Sequence[Runner]]
    """From a file, its contents and the engine's architecture."""
