"""What earlier runs of one build have taught about its memory.

A lesson belongs to the build that taught it, and never changes the plan of another recipe. It also
fades, because a kill can be bad luck: another program may have taken the memory that day.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime, timedelta, timezone
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ValidationError

from builder.planning.memory.profile import MemoryProfile, shipped_profile
from builder.planning.plan import Plan
from builder.support.atomic_files import write_file
from builder.support.digests import data_digest, file_digest
from builder.support.errors import NotEnoughMemoryError
from builder.support.folders import state_folder
from builder.support.locks import named_lock
from builder.support.units import MIB
from builder.toolchain.pins import memory_peaks

LESSON_LIFETIME = timedelta(days=14)
# What is left of a lesson is dropped once it adds less than this to a figure.
_NEGLIGIBLE = 16 * MIB


class _Lesson(BaseModel):
    profile: MemoryProfile
    learned: AwareDatetime


class MemoryHistory:
    def __init__(self, plan: Plan) -> None:
        build_type = (
            "flex" if plan.runtime.selection.upstream_flex_ops else plan.runtime.workspace.name
        )
        self.shipped = shipped_profile(build_type)
        self._is_estimate = memory_peaks(build_type).estimate
        self._name = f"{plan.product.name}-{_digest_of_what_is_compiled(plan)[:12]}.json"

    @property
    def path(self) -> Path:
        return state_folder("memory") / self._name

    @property
    def figures(self) -> str:
        """Say where the profile comes from: "learned", "shipped" or "estimate"."""
        if self._learned() is not None:
            return "learned"
        return "estimate" if self._is_estimate else "shipped"

    def profile(self) -> MemoryProfile:
        return self._learned() or self.shipped

    def remember_shortage(self, revised: MemoryProfile) -> None:
        """Keep the figures that a run which ran out of memory calls for."""
        with named_lock("history", self._name):
            # The file is read again, because another run may have raised it in the meantime.
            self._store(self.profile().raised(**asdict(revised)))

    def remember_success(self, measured: MemoryProfile) -> None:
        """Halve the lesson, but keep the peaks that this run really reached.

        It is not dropped at once, because a run with a warm cache skips the heavy compiles.
        """
        with named_lock("history", self._name):
            halved = self._faded(self.profile(), share=0.5)
            self._store(halved.raised(**asdict(measured)), confirms_estimate=self._is_estimate)

    @contextmanager
    def explaining_refusals(self) -> Iterator[None]:
        """If a lesson may be why a build is refused, tell the user how to be rid of it."""
        try:
            yield
        except NotEnoughMemoryError as error:
            if self.profile() == self.shipped:
                raise
            note = (
                "An earlier run of this build raised that figure. It falls back within "
                f"{LESSON_LIFETIME.days} days, or at once if you delete {self.path}"
            )
            raise NotEnoughMemoryError(error.message, f"{error.remedy}\n{note}") from error

    def _store(self, profile: MemoryProfile, *, confirms_estimate: bool = False) -> None:
        if profile == self.shipped and not confirms_estimate:
            self.path.unlink(missing_ok=True)
        else:
            write_file(
                self.path, _Lesson(profile=profile, learned=_now()).model_dump_json().encode()
            )

    def _learned(self) -> MemoryProfile | None:
        """Return what is left of the lesson today, which is less with every hour of its age."""
        try:
            lesson = _Lesson.model_validate_json(self.path.read_bytes())
        except (OSError, ValidationError):
            # A missing or damaged history is no error, because the shipped figures will do.
            return None
        # A lesson from the future, left by a clock that was wrong, fades just as an old one does.
        hours = abs(_now() - lesson.learned) // timedelta(hours=1)
        share = 1 - timedelta(hours=hours) / LESSON_LIFETIME
        return self._faded(lesson.profile, share) if share > 0 else None

    def _faded(self, profile: MemoryProfile, share: float) -> MemoryProfile:
        """Keep this share of what the profile adds to each of the shipped figures."""
        figures = {}
        for part, shipped in asdict(self.shipped).items():
            excess = int((getattr(profile, part) - shipped) * share)
            figures[part] = shipped + excess if excess >= _NEGLIGIBLE else shipped
        return MemoryProfile(**figures)


def _digest_of_what_is_compiled(plan: Plan) -> str:
    """Leave out the version and the weights, so that a lesson outlasts a retrained model."""
    return data_digest(
        {
            "selection": plan.runtime.selection.digest(),
            "workspace": plan.runtime.workspace.name,
            "tree": [plan.source.git, plan.source.ref, str(plan.source.path)],
            "patches": [file_digest(patch) for patch in plan.source.patches],
            "targets": {kind: options.targets() for kind, options in plan.artifacts.items()},
        }
    )


def _now() -> datetime:
    return datetime.now(timezone.utc)
