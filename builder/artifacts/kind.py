"""What every kind of artifact provides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from builder.audit.archive import Members
from builder.checks import Check
from builder.manifest import AotRecord
from builder.models.model import Model
from builder.plan import Plan
from builder.platforms import Platform
from builder.proof.on_device import AndroidLibrary
from builder.proof.runners import Runner
from builder.workspaces.job import Binary


@dataclass(frozen=True)
class Package:
    """One file that ships, and what goes beside it, by path in the output folder."""

    name: str
    content: bytes
    platforms: tuple[Platform, ...]
    symbols: Mapping[str, bytes]
    extras: Mapping[str, bytes] = field(default_factory=dict)
    checks: Sequence[Check] = ()  # that are settled before it is audited
    classes: Sequence[AotRecord] = ()


@dataclass(frozen=True)
class Kind:
    binaries: Callable[[Plan, Any], Sequence[Binary]]
    """From the plan, and the recipe's options for this kind."""
    pack: Callable[[Plan, Any, Path], Sequence[Package]]
    """From the plan, those options and the folder that the workspace returned."""
    audit: Callable[[str, Members], Sequence[Check]]
    """From a file's name and contents."""
    runners: Callable[[Path, Members, str], Sequence[Runner]] = lambda *_: ()
    """How to run it on Linux, from a file, its contents and the engine's architecture."""
    android_libraries: Callable[[Path, Members], Sequence[AndroidLibrary]] = lambda *_: ()
    """What in it can be run on a device."""
    models: Callable[[Plan], Sequence[Model]] = lambda plan: plan.models
    """Those to prove it with."""
