"""Runs the models on finished artifacts: on Linux in the container, and on Android over adb."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from builder.artifacts.kind import Kind
from builder.formats.checks import Check, skipped, verdict
from builder.formats.op_list import find_op_list
from builder.models.flex_nodes import FLEX_PREFIX
from builder.models.model import Model
from builder.prepare.conversion.worker import TensorFlowWorker
from builder.toolchain.sysroot import Sysroot
from builder.verify.audit.archive import Members
from builder.verify.board.facts import BoardFacts
from builder.verify.board.proof import run_on_board
from builder.verify.board.ssh import Board
from builder.verify.proof.devices import Device, attached_devices
from builder.verify.proof.flex_reference import with_flex_references
from builder.verify.proof.judge import judge
from builder.verify.proof.on_device import AndroidLibrary, run_on_device
from builder.verify.proof.prover import ProofRuns, Prover
from builder.verify.proof.runners import ProofSite, Runner


@dataclass(frozen=True, eq=False)
class ArtifactFile:
    """This is a finished artifact, whoever built it."""

    kind: Kind[Any]
    path: Path
    members: Members
    sysroots: Mapping[str, Sysroot] = field(default_factory=dict)  # Its build had these.


def run_models(
    files: Sequence[ArtifactFile],
    models: Sequence[Model],
    prover: Prover,
    android_image: Callable[[], str] | None,
) -> dict[ArtifactFile, list[Check]]:
    """Run the models on each file, and judge them. `android_image` is None if there is no NDK."""
    checks: dict[ArtifactFile, list[Check]] = {file: [] for file in files}
    on_linux: list[tuple[ArtifactFile, Runner]] = []
    on_android: list[tuple[ArtifactFile, AndroidLibrary, Device]] = []
    # adb is asked at most once, and only if some file has a library for Android.
    find_devices = cache(attached_devices)
    for file in files:
        site = ProofSite(prover.engine.facts.arch, file.sysroots)
        runners = file.kind.runners(file.path, file.members, site)
        on_linux += [(file, runner) for runner in runners]
        libraries = file.kind.android_libraries(file.path, file.members)
        for library in libraries:
            device_or_reason = _device_for(library, find_devices(), has_ndk=bool(android_image))
            if isinstance(device_or_reason, Device):
                on_android.append((file, library, device_or_reason))
            else:
                checks[file].append(skipped(f"runs on {library.platform.name}", device_or_reason))
        checks[file] += _what_cannot_run(file, has_runtime=bool(runners or libraries))
    if not on_linux and not on_android:
        return checks

    worker = TensorFlowWorker(lambda: prover.engine, prover.progress, prover.memory)
    with tempfile.TemporaryDirectory() as scratch:
        models = list(with_flex_references(models, worker, Path(scratch)))
        # The reference runs in the container even if only a device is compared with it.
        runs = prover.run(models, [runner for _, runner in on_linux])
        for file, library, device in on_android:
            assert android_image, "no device is chosen without an NDK"
            checks[file] += _run_on_android(
                file, library, device, android_image(), models, runs, prover
            )
    for (file, runner), outcomes in zip(on_linux, runs.outcomes, strict=True):
        checks[file] += runs.checks(models, outcomes, runner.title, runner.api)
    return checks


def run_models_on_board(
    file: ArtifactFile, models: Sequence[Model], prover: Prover, board: BoardFacts
) -> list[Check]:
    """Run the models on the board in place of the container, where only the reference runs."""
    site = ProofSite(prover.engine.facts.arch)
    runner = file.kind.board_runner(file.path, file.members, site, board)
    suits = f"suits {board.name}"
    if isinstance(runner, str):
        return [verdict(suits, [f"{runner}. `init --host` writes a recipe that fits the board"])]
    worker = TensorFlowWorker(lambda: prover.engine, prover.progress, prover.memory)
    with tempfile.TemporaryDirectory() as scratch:
        models = list(with_flex_references(models, worker, Path(scratch)))
        runs = prover.run(models, [])
    outcomes = run_on_board(Board(board.name), runner, models, runs.cases, prover)
    where = f"{runner.title}, on {board.name}"
    return [
        verdict(suits, [], board.platform.name),
        *runs.checks(models, outcomes, where, runner.api),
    ]


def _what_cannot_run(file: ArtifactFile, *, has_runtime: bool) -> Iterator[Check]:
    if excuse := file.kind.why_it_cannot_run(file.members):
        yield skipped("runs the models", excuse)
    elif not has_runtime:
        reason = "it has no runtime for a platform and Python that the image can run"
        yield skipped("runs the models", reason, required=True)


def _device_for(
    library: AndroidLibrary, devices_or_reason: list[Device] | str, *, has_ndk: bool
) -> Device | str:
    """Return a device to run the library on, or the reason why there is none."""
    if isinstance(devices_or_reason, str):
        return devices_or_reason
    if not has_ndk:
        return "the runner needs an NDK: pass --ndk or --accept-android-licenses"
    for device in devices_or_reason:
        if library.runs_on(device):
            return device
    level = f" at API level {library.min_sdk} or later" if library.min_sdk else ""
    return f"no device runs {library.platform.arch}{level}"


def _run_on_android(
    file: ArtifactFile,
    library: AndroidLibrary,
    device: Device,
    image: str,
    models: Sequence[Model],
    runs: ProofRuns,
    prover: Prover,
) -> Iterator[Check]:
    where = f"{library.platform.arch}, API level {device.api_level}"
    with prover.progress.step(f"Running the models on {device.serial} ({where})"):
        outcomes = run_on_device(prover.engine, image, device, library, models, runs.cases)
    per_model = zip(models, runs.cases, outcomes, runs.reference, strict=True)
    for model, cases, outcome, reference in per_model:
        if model.summary.flex_nodes and not _serves_flex_ops(file):
            reason = "its Flex ops are in another AAR, which only Java can load"
            yield skipped(f"runs {model.name} (Android, {where})", reason)
        else:
            yield from judge(model, cases, f"Android, {where}", outcome, reference)


def _serves_flex_ops(file: ArtifactFile) -> bool:
    """An op that upstream's library serves is listed too, but with no forms."""
    op_list = find_op_list(file.members)
    listed = op_list.ops if op_list else ()
    return any(op.name.startswith(FLEX_PREFIX) and op.forms is not None for op in listed)
