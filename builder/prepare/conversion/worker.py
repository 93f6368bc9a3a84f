"""Runs a task of guest/tf/ on one model, in a container with no network and a memory limit."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder.containers.caches import CONVERSIONS_FOLDER
from builder.containers.capacity.admission import admitted, require_disk, require_memory
from builder.containers.capacity.measuring import Capacity, measure_capacity
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files
from builder.containers.images.tensorflow import ensure_tensorflow, tensorflow_tag
from builder.planning.memory.budget import require_limit
from builder.planning.tensorflow_model import TensorFlowModel
from builder.support.digests import data_digest, tree_digest
from builder.support.errors import InputError, NotEnoughMemoryError, SetupError
from builder.support.folders import state_folder
from builder.support.locks import named_lock
from builder.support.logs import new_log
from builder.support.progress import Progress
from builder.support.units import MIB, format_memory
from builder.toolchain import image_paths

FINDINGS = "findings.json"

_TENSORFLOW_ITSELF = 1024 * MIB
_COPIES_OF_A_MODEL = 12
_HEADROOM = 4  # what the converter and XLA take is known only roughly
_SIGKILL = 137
_ENVIRONMENT = {
    "PYTHONPATH": image_paths.TENSORFLOW_PACKAGES,
    "PYTHONHASHSEED": "0",
    "MALLOC_ARENA_MAX": "2",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "TF_ENABLE_ONEDNN_OPTS": "0",  # its rounding depends on the processor
    # One thread, no calls into YNNPACK, and the order of work that needs the least memory.
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false --xla_cpu_experimental_ynn_fusion_type= "
    "--xla_cpu_enable_concurrency_optimized_scheduler=false",
}


def memory_for(model: TensorFlowModel) -> int:
    return _TENSORFLOW_ITSELF + _COPIES_OF_A_MODEL * model.size


@dataclass(frozen=True)
class TensorFlowWorker:
    engine: Callable[[], Engine]
    progress: Progress
    memory: int | None = None

    def cached(
        self, title: str, model: TensorFlowModel, out: Path, *, reuse: bool, **task: Any
    ) -> Any:
        """As `run`, but only once for the same inputs."""
        key = data_digest([tensorflow_tag(), tree_digest(_files(model, task))])[:32]
        kept = state_folder(CONVERSIONS_FOLDER) / key
        with named_lock("conversion", key):
            if reuse and (kept / FINDINGS).is_file():
                os.utime(kept / FINDINGS)  # `cache prune` goes by the time of last use
                shutil.copytree(kept, out)
                return json.loads((out / FINDINGS).read_bytes())
            findings = self.run(title, model, out, **task)
            shutil.rmtree(kept, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=kept.parent) as drafts:
                Path(shutil.copytree(out, Path(drafts, key))).rename(kept)
        return findings

    def run(self, title: str, model: TensorFlowModel, out: Path, **task: Any) -> Any:
        """The task's findings. Its files are put in `out`."""
        needed = memory_for(model)
        require_limit(needed, self.memory)
        image = self._image(needed)

        def spec_for(room: Capacity) -> ContainerSpec:
            limit = min(self.memory or _HEADROOM * needed, room.free) // MIB * MIB
            return ContainerSpec(image, guest_command("tf.main"), limit, environment=_ENVIRONMENT)

        with (
            admitted(
                self.engine(),
                image,
                self.progress,
                needed=needed,
                limit=self.memory,
                spec_for=spec_for,
            ) as (container, capacity),
            self.progress.step(f"{title} {model.path.name}") as step,
        ):
            container.send(_files(model, task))
            output = "\n".join(container.run())
            if (ended := container.wait()).code == 0:
                container.fetch("out", out)
                findings = json.loads((out / FINDINGS).read_bytes())
                step.succeeded = "refusal" not in findings
            elif ended.oom_killed:
                raise NotEnoughMemoryError(
                    f"Out of memory: TensorFlow needs more than "
                    f"{format_memory(spec_for(capacity).memory)} for {model.path}.",
                    "Pass a larger --memory.",
                )
            else:
                raise _crash(model, ended.code, output)
        if refusal := findings.get("refusal"):
            raise InputError(f"{model.path}: {refusal[0].rstrip('.')}.", refusal[1])
        return findings

    def _image(self, needed: int) -> str:
        engine = self.engine()
        if not engine.images.has(tensorflow_tag()):
            capacity = measure_capacity(engine, None)
            require_memory(engine, capacity, needed)
            require_disk(capacity, has_image=False)
        return ensure_tensorflow(engine, self.progress)


def _files(model: TensorFlowModel, task: Mapping[str, Any]) -> Files:
    options = model.options
    given = {"calibration": options.calibration, "config": options.config}
    job = {
        "path": model.path_inside,
        "format": model.format,
        "class": model.cpp_class,
        **options.model_dump(
            include={"inputs", "outputs", "shapes", "signature", "transforms", "quantize"},
            warnings=False,
        ),
        **{name: name if path else None for name, path in given.items()},
        **task,
    }
    return {**model.files, **{n: path for n, path in given.items() if path}, **guest_files(job)}


def _crash(model: TensorFlowModel, code: int, output: str) -> Exception:
    """TensorFlow aborts on some graphs, where it might have raised an error."""
    (log := new_log("tensorflow")).write_text(output, encoding="utf-8")
    if code == _SIGKILL:
        return SetupError("Something killed TensorFlow's container.", "Build again.")
    said = re.findall(r"(?m)^F\d{4} [^\]]*\] (.*)", output) or output.strip().splitlines()[-1:]
    return InputError(
        f"{model.path}: TensorFlow stopped on it: {''.join(said[:1])[:500] or f'exit code {code}'}",
        f"Export the model again.\nFull log: {log}",
    )
