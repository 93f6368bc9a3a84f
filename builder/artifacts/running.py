"""Runs the models on finished artifacts: on Linux in the container, and on Android over adb."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from builder.android.devices import Device, attached_devices
from builder.artifacts.kind import Kind
from builder.audit.archive import Members
from builder.audit.java import DELEGATE_LIBRARIES
from builder.checks import Check, skipped
from builder.models.model import Model
from builder.proof.judge import judge
from builder.proof.on_device import AndroidLibrary, run_on_device
from builder.proof.prover import Prover
from builder.proof.runners import Runner


@dataclass
class Subject:
    kind: Kind
    path: Path
    members: Members
    checks: list[Check] = field(default_factory=list)


def run_models(
    subjects: Sequence[Subject],
    models: Sequence[Model],
    prover: Prover,
    android_image: Callable[[], str] | None,
) -> None:
    """Add to each subject's checks. `android_image` is None if there is no NDK."""
    on_linux: list[tuple[Subject, Runner]] = []
    on_devices: list[tuple[Subject, AndroidLibrary, Device]] = []
    devices = cache(attached_devices)
    for subject in subjects:
        runners = subject.kind.runners(subject.path, subject.members, prover.engine.facts.arch)
        libraries = subject.kind.android_libraries(subject.path, subject.members)
        on_linux += [(subject, runner) for runner in runners]
        for library in libraries:
            found = _device_for(library, devices(), has_ndk=android_image is not None)
            if isinstance(found, Device):
                on_devices.append((subject, library, found))
            else:
                subject.checks.append(skipped(f"runs on {library.platform.name}", found))
        if any(PurePosixPath(name).name in DELEGATE_LIBRARIES for name in subject.members):
            subject.checks.append(skipped("runs the models", "a delegate runs only inside an app"))
        elif not runners and not libraries:
            reason = "it has no runtime for a platform and Python that the image can run"
            subject.checks.append(skipped("runs the models", reason, required=True))
    if not on_linux and not on_devices:
        return

    runs = prover.run(models, [runner for _, runner in on_linux])
    for (subject, runner), outcomes in zip(on_linux, runs.outcomes, strict=True):
        subject.checks += runs.checks(models, outcomes, runner.title)
    for subject, library, device in on_devices:
        assert android_image
        image, where = android_image(), f"{library.platform.arch}, API level {device.api_level}"
        with prover.progress.step(f"Running the models on {device.serial} ({where})"):
            outcomes = run_on_device(prover.engine, image, device, library, models, runs.cases)
        for model, cases, outcome, reference in zip(
            models, runs.cases, outcomes, runs.reference, strict=True
        ):
            if any(op.flex for op in model.summary.ops):
                reason = "its Flex ops are in another AAR, which only Java can load"
                subject.checks.append(skipped(f"runs {model.name} (Android, {where})", reason))
            else:
                subject.checks += judge(model, cases, f"Android, {where}", outcome, reference)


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
