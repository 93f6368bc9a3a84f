"""Compiles a job within the memory that there is, and tries again when memory was the problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from builder.compile.bazel_run import bazel_command, bazel_container, run_bazel
from builder.compile.diagnosis import Cause, diagnose
from builder.compile.evidence import Evidence, Symptom
from builder.compile.failure_messages import describe_shortage, error_for, out_of_memory_error
from builder.compile.job import BazelJob
from builder.compile.memory_history import MemoryHistory
from builder.compile.recovery import MAX_ATTEMPTS, revised_profile, with_measured_peaks
from builder.compile.remote import Remote
from builder.compile.supervisor import OUTPUTS_FOLDER
from builder.containers.capacity.admission import admitted
from builder.containers.capacity.measuring import Capacity
from builder.containers.engine.client import Engine
from builder.containers.engine.container import Container, ContainerSpec
from builder.containers.volumes import CACHE, DOWNLOADS, DOWNLOADS_VOLUME
from builder.planning.memory.budget import (
    Budget,
    ResourceRequest,
    count_jobs,
    memory_needed,
    require_limit,
    size_build,
)
from builder.planning.memory.profile import MemoryProfile
from builder.support.progress import Progress
from builder.support.units import format_memory

# A limit is rounded down to whole mebibytes, and that small loss deserves no warning.
_NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Attempt:
    budget: Budget
    evidence: Evidence
    cause: Cause | None  # It is None if the attempt succeeded.


@dataclass(frozen=True)
class Compiler:
    engine: Engine
    image: str
    cache_volume: str
    history: MemoryHistory
    progress: Progress
    log: TextIO
    remote: Remote | None = None

    def compile(self, job: BazelJob, request: ResourceRequest, destination: Path) -> list[Attempt]:
        """Put the job's outputs in `destination`. The last attempt is the one that succeeded."""
        attempts: list[Attempt] = []
        profile = self.history.profile()
        while True:
            attempt = self._attempt(job, profile, request, destination)
            attempts.append(attempt)
            cause = attempt.cause
            profile = revised_profile(attempt.budget, attempt.evidence, cause)
            if cause is None:
                self.history.remember_success(self._measured(attempts))
                return attempts
            if self.remote and cause is Cause.REMOTE_FAILED:
                self.progress.warn("the remote service failed, so the build goes on without it.")
                return attempts + replace(self, remote=None).compile(job, request, destination)
            if not cause.is_memory:
                raise error_for(cause, attempt.evidence, self.log.name)

            self.history.remember_shortage(profile)
            shortage = describe_shortage(cause, attempt.budget)
            needed = memory_needed(profile)
            cannot_fit = request.memory is not None and needed > request.memory
            if cannot_fit or len(attempts) == MAX_ATTEMPTS:
                raise out_of_memory_error(
                    shortage,
                    attempts=len(attempts),
                    needed=needed,
                    user_limit=request.memory,
                    log_path=self.log.name,
                )
            self.progress.warn(
                f"{shortage} Finished compiles are kept for attempt "
                f"{len(attempts) + 1} of {MAX_ATTEMPTS}."
            )
            # The user's number of jobs did not fit, so from here on the budget chooses it.
            request = replace(request, jobs=None)

    def _measured(self, attempts: Sequence[Attempt]) -> MemoryProfile:
        """Return the peaks that were really seen, without what a failure made us assume."""
        measured = self.history.shipped
        for attempt in attempts:
            measured = with_measured_peaks(measured, attempt.budget, attempt.evidence)
        return measured

    def _attempt(
        self, job: BazelJob, profile: MemoryProfile, request: ResourceRequest, destination: Path
    ) -> Attempt:
        """Wait for memory, size a container to what is then free, and run Bazel in it."""
        volumes = {self.cache_volume: CACHE}
        if job.network:
            volumes[self.engine.volumes.ensure(DOWNLOADS_VOLUME)] = DOWNLOADS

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
            self._warn_before(budget, request)
            attempt = self._run(container, job, budget, destination)
        self._warn_after(attempt)
        return attempt

    def _run(
        self, container: Container, job: BazelJob, budget: Budget, destination: Path
    ) -> Attempt:
        title = f"Compiling with {count_jobs(budget.jobs)} in {format_memory(budget.limit)}"
        with self.progress.step(title) as step:
            command = bazel_command(job.bazel, budget, self.remote)
            evidence = run_bazel(container, job, command, self.log, step.update, self.remote)
            cause = diagnose(evidence)
            step.succeeded = cause is None
            if step.succeeded:
                container.fetch(OUTPUTS_FOLDER, destination)
        return Attempt(budget, evidence, cause)

    def _warn_before(self, budget: Budget, request: ResourceRequest) -> None:
        limit = format_memory(budget.limit)
        if request.memory and budget.limit < _NEARLY_ALL * request.memory:
            self.progress.warn(f"the engine has {limit} free, so that is the limit.")
        if budget.needed > budget.limit:
            self.progress.warn(
                f"{count_jobs(budget.jobs)} may need {format_memory(budget.needed)}, and the limit "
                f"is {limit}. If memory runs out, the build will go on with fewer."
            )

    def _warn_after(self, attempt: Attempt) -> None:
        if _limit_was_dropped(attempt):
            self.progress.warn(
                "the engine dropped the memory limit, so only the job count held this build back. "
                "Rootless engines need cgroup v2 with the memory controller delegated."
            )
        remote_error = attempt.evidence.symptoms.get(Symptom.REMOTE_ERROR)
        if remote_error and attempt.cause is None:
            self.progress.warn(f"the remote service failed, which cost time: {remote_error}")


def _limit_was_dropped(attempt: Attempt) -> bool:
    if not attempt.evidence.samples:
        return False
    limit_seen_inside = attempt.evidence.samples[0].limit
    return limit_seen_inside is None or limit_seen_inside > attempt.budget.limit
