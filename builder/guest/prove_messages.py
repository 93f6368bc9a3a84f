"""The job that the host gives to prove.py, and the events and files that come back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

RESULTS_FOLDER = "results"


@dataclass(frozen=True)
class ModelFiles:
    model: str
    candidate_calls: Sequence[str]  # These CALLS files are tried until the reference accepts one.


@dataclass(frozen=True)
class RunnerCommand:
    id: str  # It names the runner's folder of results.
    argv: Sequence[str]
    setup: Sequence[Sequence[str]]  # These commands run once, before any model.
    environment: Mapping[str, str]


@dataclass(frozen=True)
class ProofJob:
    models: Mapping[str, ModelFiles]  # Each key names that model's files of results.
    reference: RunnerCommand
    runners: Sequence[RunnerCommand]
    seconds_per_model: float
    runners_at_once: int


@dataclass(frozen=True)
class RunnerFinished:
    finished_so_far: int


@dataclass(frozen=True)
class ProofEnded:
    oom_kills: int | None  # It is None if the kernel does not count them.


ProofEvent = RunnerFinished | ProofEnded
