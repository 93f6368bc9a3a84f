"""The peaks that this user's earlier builds reached."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from builder.planning.memory.profile import MemoryProfile, shipped_profile
from builder.planning.plan import Plan
from builder.support.atomic_files import write_file
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import state_folder
from builder.support.locks import named_lock
from builder.toolchain.pins import memory_peaks


class MemoryHistory:
    """A recipe's own sources, or its own tree, give it a history of its own."""

    def __init__(self, plan: Plan) -> None:
        build_type = "flex" if plan.runtime.selection.flex_ops else plan.runtime.workspace.name
        self.shipped = shipped_profile(build_type)
        self._is_estimate = memory_peaks(build_type).estimate
        own_sources = [
            tree_digest(plan.runtime.selection.custom_sources),
            plan.source.git,
            str(plan.source.path),
        ]
        self._name = f"{build_type}-{data_digest(own_sources)[:12]}.json"

    @property
    def path(self) -> Path:
        return state_folder("memory") / self._name

    @property
    def figures(self) -> str:
        """Say where the profile comes from: "learned", "shipped" or "estimate"."""
        if self._stored() is not None:
            return "learned"
        return "estimate" if self._is_estimate else "shipped"

    def profile(self) -> MemoryProfile:
        return self._stored() or self.shipped

    def remember(self, profile: MemoryProfile, *, finished: bool = False) -> None:
        """Keep peaks that are news. That an estimate held for a whole build is news too."""
        confirms_estimate = finished and self._is_estimate
        if profile == self.shipped and not confirms_estimate:
            return
        with named_lock("history", self._name):
            # The file is read again, because another build may have raised it in the meantime.
            highest = self.profile().raised(**asdict(profile))
            write_file(self.path, json.dumps(asdict(highest)).encode())

    def _stored(self) -> MemoryProfile | None:
        """A missing or damaged history is no error, because the shipped figures will do."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            return self.shipped.raised(**json.loads(self.path.read_bytes()))
        return None
