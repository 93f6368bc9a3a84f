"""Runs the models on an Android device, through an artifact's C API."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.guest.wire import encode_calls
from builder.models.model import Model
from builder.models.test_data import Case
from builder.support.units import MIB
from builder.toolchain import image_paths
from builder.toolchain.ndk import TOOLCHAIN
from builder.toolchain.pins import android_pins
from builder.toolchain.platforms import Platform
from builder.verify.proof.cases import as_call
from builder.verify.proof.devices import Device
from builder.verify.proof.judge import ModelRun, read_model_run
from builder.verify.proof.native_runners import C_SOURCES

_COMPILE_MEMORY = 256 * MIB


@dataclass(frozen=True)
class AndroidLibrary:
    platform: Platform
    name: str
    content: bytes
    min_sdk: int | None

    def runs_on(self, device: Device) -> bool:
        return self.platform.arch in device.abis and device.api_level >= (self.min_sdk or 0)


def run_on_device(
    engine: Engine,
    android_image: str,
    device: Device,
    library: AndroidLibrary,
    models: Sequence[Model],
    cases: Sequence[Sequence[Case]],
) -> list[ModelRun]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "push")
        if failure := _compile_runner(engine, android_image, library, folder):
            return [ModelRun(failure=f"the runner does not link with it: {failure}")] * len(models)
        for number, model in enumerate(models):
            _copy_model(model, folder / f"{number}.tflite")
            calls = [as_call(case) for case in cases[number]]
            (folder / f"{number}.calls").write_bytes(encode_calls(calls))
        with device.holding(folder) as remote:
            return [
                _run_model(device, remote, number, Path(scratch)) for number in range(len(models))
            ]


def _copy_model(model: Model, target: Path) -> None:
    content = model.content()
    if isinstance(content, Path):
        shutil.copyfile(content, target)
    else:
        target.write_bytes(content)


def _compile_runner(
    engine: Engine, image: str, library: AndroidLibrary, folder: Path
) -> str | None:
    """Leave the runner and the library in `folder`, and return the compiler's complaint, if any."""
    oldest_level, _ = android_pins().api_levels
    level = max(library.min_sdk or 0, oldest_level)
    command = [
        f"{image_paths.NDK}/{TOOLCHAIN}/bin/clang",
        f"--target={library.platform.android_triple}{level}",
        *(f"-I{image_paths.TENSORFLOW_TREE}", "runner.c", "-Lpush", f"-l:{library.name}"),
        *("-Wl,-z,max-page-size=16384", "-o", "push/runner"),
    ]
    with engine.container(ContainerSpec(image, command, _COMPILE_MEMORY)) as container:
        container.send({**C_SOURCES, f"push/{library.name}": library.content})
        output = " ".join(container.run())
        if container.wait().code:
            return output[-500:]
        container.fetch("push", folder)
    return None


def _run_model(device: Device, remote: str, number: int, local: Path) -> ModelRun:
    """Run one model in a process of its own, so that a crash is pinned on the right model."""
    done = device.call(
        "shell",
        f"cd {remote} && mkdir -p results && chmod 755 runner && LD_LIBRARY_PATH={remote} "
        f"./runner {number}.tflite {number}.calls results/{number}",
        check=False,
    )
    device.call("pull", f"{remote}/results", str(local))
    result = local / f"results/{number}"
    answered = result.exists() or result.with_suffix(".error").exists()
    if done.returncode or not answered:
        return ModelRun(failure=(done.stdout + done.stderr).strip()[-500:], crashed=True)
    return read_model_run(result)
