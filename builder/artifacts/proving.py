"""Runs the models on finished artifacts: on Linux in the container, and on Android over adb."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from builder.artifacts.kind import Kind
from builder.formats.checks import Check, skipped
from builder.models.model import Model
from builder.verify.audit.archive import Members
from builder.verify.audit.java import DELEGATE_LIBRARIES
from builder.verify.proof.devices import Device, attached_devices
from builder.verify.proof.judge import judge
from builder.verify.proof.on_device import AndroidLibrary, run_on_device
from builder.verify.proof.prover import Prover, Runs
from builder.verify.proof.runners import Runner


@dataclass(frozen=True, eq=False)
class ArtifactFile:
    """A finished artifact, whoever built it."""

    kind: Kind[Any]
    path: Path
    members: Members


def run_models(
    files: Sequence[ArtifactFile],
    models: Sequence[Model],
    prover: Prover,
    android_image: Callable[[], str] | None,
) -> dict[ArtifactFile, list[Check]]:
    """Run the models on each file, and judge them. `android_image` is None if there is no NDK."""
    checks: dict[ArtifactFile, list[Check]] = {file: [] for file in files}
    on_linux: list[tuple[ArtifactFile, Runner]] = []
    on_devices: list[tuple[ArtifactFile, AndroidLibrary, Device]] = []
    devices = cache(attached_devices)
    for file in files:
        runners = file.kind.runners(file.path, file.members, prover.engine.facts.arch)
        libraries = file.kind.android_libraries(file.path, file.members)
        on_linux += [(file, runner) for runner in runners]
        for library in libraries:
            found = _device_for(library, devices(), has_ndk=android_image is not None)
            if isinstance(found, Device):
                on_devices.append((file, library, found))
            else:
                checks[file].append(skipped(f"runs on {library.platform.name}", found))
        if any(PurePosixPath(name).name in DELEGATE_LIBRARIES for name in file.members):
            checks[file].append(skipped("runs the models", "a delegate runs only inside an app"))
        elif not runners and not libraries:
            reason = "it has no runtime for a platform and Python that the image can run"
            checks[file].append(skipped("runs the models", reason, required=True))
    if not on_linux and not on_devices:
        return checks

    # The reference runs in the container even if only a device is compared with it.
    runs = prover.run(models, [runner for _, runner in on_linux])
    for (file, runner), outcomes in zip(on_linux, runs.outcomes, strict=True):
        checks[file] += runs.checks(models, outcomes, runner.title)
    for file, library, device in on_devices:
        assert android_image
        checks[file] += _run_on_android(library, device, android_image(), models, runs, prover)
    return checks


def _run_on_android(
    library: AndroidLibrary,
    device: Device,
    image: str,
    models: Sequence[Model],
    runs: Runs,
    prover: Prover,
) -> Iterator[Check]:
    where = f"{library.platform.arch}, API level {device.api_level}"
    with prover.progress.step(f"Running the models on {device.serial} ({where})"):
        outcomes = run_on_device(prover.engine, image, device, library, models, runs.cases)
    rows = zip(models, runs.cases, outcomes, runs.reference, strict=True)
    for model, cases, outcome, reference in rows:
        if any(op.flex for op in model.summary.ops):
            reason = "its Flex ops are in another AAR, which only Java can load"
            yield skipped(f"runs {model.name} (Android, {where})", reason)
        else:
            yield from judge(model, cases, f"Android, {where}", outcome, reference)


def _device_for(
    library: AndroidLibrary, devices: list[Device] | str, *, has_ndk: bool
) -> Device | str:
    """A device to run the library on, or why there is none."""
    if isinstance(devices, str):
        return devices
    if not has_ndk:
        return "the runner needs an NDK: pass --ndk or --accept-android-licenses"
    level = f" at API level {library.min_sdk} or later" if library.min_sdk else ""
    return next(filter(library.runs_on, devices), f"no device runs {library.platform.arch}{level}")
