"""Compiles a job within the memory that there is, and tries again when memory was the problem."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import TextIO

from builder.compile.bazel_run import OUTPUTS, bazel_command, bazel_container, run_bazel
from builder.compile.diagnosis import Cause, diagnose
from builder.compile.evidence import Evidence
from builder.compile.job import BazelJob
from builder.compile.memory_history import MemoryHistory
from builder.compile.recovery import MAX_ATTEMPTS, learn
from builder.compile.remote import Remote
from builder.containers.capacity.admission import admitted
from builder.containers.capacity.measuring import Capacity
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.engine.failures import FREE_DISK
from builder.containers.volumes import CACHE, CACHE_VOLUME, DOWNLOADS, DOWNLOADS_VOLUME
from builder.planning.memory.budget import (
    Budget,
    ResourceRequest,
    count_jobs,
    memory_needed,
    raise_the_limit,
    require_limit,
    size_build,
)
from builder.planning.memory.profile import MemoryProfile
from builder.support.errors import (
    BuilderError,
    CompileError,
    InputError,
    NotEnoughMemoryError,
    SetupError,
)
from builder.support.progress import Progress
from builder.support.secrets import redacted
from builder.support.units import format_memory


@dataclass(frozen=True)
class Attempt:
    budget: Budget
    evidence: Evidence
    cause: Cause | None

    def explain(self) -> str:
        limit, jobs = format_memory(self.budget.limit), count_jobs(self.budget.jobs)
        cause = self.cause.value if self.cause else "it finished"
        return f"Out of memory: {cause}, with {jobs} in {limit}."


@contextmanager
def cache_volume(engine: Engine, *, shared: bool) -> Iterator[str]:
    """The cache of all recipes, or an empty one that still keeps a second attempt warm."""
    if shared:
        yield engine.shared_volume(CACHE_VOLUME)
    else:
        with engine.temporary_volume() as name:
            yield name


@dataclass(frozen=True)
class Compiler:
    engine: Engine
    image: str
    cache: str
    history: MemoryHistory
    progress: Progress
    log: TextIO
    remote: Remote | None = None

    def compile(self, job: BazelJob, request: ResourceRequest, destination: Path) -> list[Attempt]:
        """Put the job's outputs in `destination`. The last attempt is the one that succeeded."""
        attempts: list[Attempt] = []
        profile = self.history.profile()
        while True:
            attempts.append(attempt := self._attempt(job, profile, request, destination))
            profile = learn(attempt.budget, attempt.evidence, attempt.cause)
            self.history.remember(profile, finished=attempt.cause is None)
            if attempt.cause is None:
                return attempts
            if self.remote and attempt.cause is Cause.REMOTE_FAILED:
                self.progress.warn("the remote service failed, so the build goes on without it.")
                return attempts + replace(self, remote=None).compile(job, request, destination)
            if not attempt.cause.is_memory:
                raise self._failure(attempt)
            if len(attempts) == MAX_ATTEMPTS or memory_needed(profile) > (request.memory or inf):
                raise self._out_of_memory(attempts, profile, request)
            self.progress.warn(
                f"{attempt.explain()} Finished compiles are kept for attempt "
                f"{len(attempts) + 1} of {MAX_ATTEMPTS}."
            )
            request = replace(request, jobs=None)

    def _attempt(
        self, job: BazelJob, profile: MemoryProfile, request: ResourceRequest, destination: Path
    ) -> Attempt:
        volumes = {self.cache: CACHE}
        if job.network:
            volumes[self.engine.shared_volume(DOWNLOADS_VOLUME)] = DOWNLOADS

        def budget_for(capacity: Capacity) -> Budget:
            return size_build(profile, request, available=capacity.free, cpus=capacity.cpus)

        def spec_for(capacity: Capacity) -> ContainerSpec:
            limit = budget_for(capacity).limit
            return bazel_container(self.image, job, limit, volumes, self.remote)

        needed = memory_needed(profile)
        require_limit(needed, request.memory)
        with admitted(
            self.engine,
            self.image,
            self.progress,
            needed=needed,
            limit=request.memory,
            spec_for=spec_for,
        ) as (container, capacity):
            budget = budget_for(capacity)
            self._warn_about(budget, request)
            title = f"Compiling with {count_jobs(budget.jobs)} in {format_memory(budget.limit)}"
            with self.progress.step(title) as step:
                command = bazel_command(job.bazel, budget, self.remote)
                evidence = run_bazel(container, job, command, self.log, step.update, self.remote)
                cause = diagnose(evidence)
                step.succeeded = cause is None
                if step.succeeded:
                    container.fetch(OUTPUTS, destination)
        if evidence.samples and (evidence.samples[0].limit or inf) > budget.limit:
            self.progress.warn(
                "the engine dropped the memory limit, so only the job count held this build back. "
                "Rootless engines need cgroup v2 with the memory controller delegated."
            )
        if cause is None and "remote" in evidence.signs:
            self.progress.warn(
                f"the remote service failed, which cost time: {evidence.signs['remote']}"
            )
        return Attempt(budget, evidence, cause)

    def _warn_about(self, budget: Budget, request: ResourceRequest) -> None:
        limit = format_memory(budget.limit)
        if request.memory and budget.limit < 0.99 * request.memory:
            self.progress.warn(f"the engine has {limit} free, so that is the limit.")
        if budget.needed > budget.limit:
            self.progress.warn(
                f"{count_jobs(budget.jobs)} may need {format_memory(budget.needed)}, and the limit "
                f"is {limit}. If memory runs out, the build will go on with fewer."
            )

    def _failure(self, attempt: Attempt) -> BuilderError:
        evidence, full_log = attempt.evidence, f"Full log: {self.log.name}"
        if attempt.cause is Cause.DISK_FULL:
            return SetupError("The engine's disk is full.", f"{FREE_DISK}\n{full_log}")
        if attempt.cause is Cause.KILLED_FROM_OUTSIDE:
            return SetupError(
                "Something outside the build killed it, such as `docker kill`. The kernel counted "
                "no kill for memory.",
                f"Build again: finished compiles are in the cache.\n{full_log}",
            )
        if attempt.cause is Cause.DOWNLOAD_FAILED:
            return SetupError(
                f"A dependency could not be downloaded: {redacted(evidence.signs['download'])}",
                f"Check the network and proxy. What was downloaded is kept.\n{full_log}",
            )
        if attempt.cause is Cause.PATCH_FAILED:
            return InputError(
                "\n  ".join(["A patch does not apply:", *evidence.last_lines]),
                "Make it against the pinned tree, with paths as `git diff` writes them. The slim "
                "workspace has only the sources of tensorflow/lite, and none of its BUILD files.",
            )
        if evidence.bazel_code is None:
            raise RuntimeError(f"the supervisor failed; see {self.log.name}")
        headline = "The compile failed:"
        if attempt.cause is Cause.SERVER_CRASHED:
            headline = "Bazel's server crashed, with no sign that memory ran out:"
        lines = evidence.first_error or evidence.last_lines
        return CompileError("\n  ".join([headline, *lines]), full_log)

    def _out_of_memory(
        self, attempts: list[Attempt], profile: MemoryProfile, request: ResourceRequest
    ) -> NotEnoughMemoryError:
        needed, last = memory_needed(profile), attempts[-1]
        remedy = (
            raise_the_limit(needed)
            if request.memory and needed > request.memory
            else "Build again: it starts from the cache, and with what these attempts found."
        )
        return NotEnoughMemoryError(
            f"{last.explain()} After attempt {len(attempts)}, this build seems to need at least "
            f"{format_memory(needed)}.",
            f"{remedy}\nFull log: {self.log.name}",
        )
