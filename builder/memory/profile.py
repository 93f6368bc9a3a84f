"""How much memory each part of a build takes: as shipped, or as earlier builds here found."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import yaml

from builder.digests import tree_digest
from builder.locations import TOOLCHAIN_CONFIG, state_folder
from builder.locks import named_lock
from builder.plan import Plan
from builder.units import MIB


@dataclass(frozen=True)
class Profile:
    heap: int
    server_overhead: int
    compile: int
    link: int

    def raised(self, **sizes: int) -> "Profile":
        """Peaks only rise: a build with a warm cache skips the heavy compiles."""
        return replace(self, **{part: max(getattr(self, part), n) for part, n in sizes.items()})


def shipped_profile(workspace: str) -> Profile:
    sizes = yaml.safe_load((TOOLCHAIN_CONFIG / "memory.yaml").read_bytes())[workspace]
    return Profile(**{part.name: sizes[part.name] * MIB for part in fields(Profile)})


class History:
    """The peaks of this user's builds. A recipe's own sources give it a history of its own."""

    def __init__(self, plan: Plan) -> None:
        self.shipped = shipped_profile(plan.workspace)
        self._name = f"{plan.workspace}-{tree_digest(plan.selection.custom_sources)[:12]}.json"

    @property
    def path(self) -> Path:
        return state_folder("memory") / self._name

    def profile(self) -> Profile:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            return self.shipped.raised(**json.loads(self.path.read_bytes()))
        return self.shipped

    def remember(self, profile: Profile) -> None:
        if profile == self.shipped:
            return
        with named_lock("history", self._name):
            draft = self.path.with_suffix(".tmp")
            draft.write_text(json.dumps(asdict(self.profile().raised(**asdict(profile)))))
            draft.replace(self.path)
