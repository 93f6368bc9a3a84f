"""Runs a task of guest/tf/ on one model, in a container with no network and a memory limit."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from builder.containers.caches import CONVERSIONS_FOLDER
from builder.containers.capacity.admission import admitted, require_disk, require_memory
from builder.containers.capacity.measuring import Capacity, measure_capacity
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files, raise_for_traceback
from builder.containers.images.tensorflow import (
    ensure_tensorflow,
    has_tensorflow,
    tensorflow_digest,
)
from builder.guest.messages import decode
from builder.guest.tensorflow_messages import (
    FINDINGS_FILE,
    OUTPUT_FOLDER,
    REFUSAL_FILE,
    Findings,
    Refusal,
    TensorFlowJob,
)
from builder.planning.memory.budget import require_limit
from builder.planning.memory.tensorflow import memory_for
from builder.support.digests import data_digest, tree_digest
from builder.support.errors import BuilderError, InputError, NotEnoughMemoryError, SetupError
from builder.support.folders import state_folder
from builder.support.locks import named_lock
from builder.support.logs import new_log
from builder.support.progress import Progress
from builder.support.units import MIB, format_memory
from builder.toolchain import image_paths

# What the converter and XLA take is known only roughly, so the limit is this many times the guess.
_HEADROOM = 4

_EXIT_CODE_OF_SIGKILL = 137
_FATAL_LOG_LINE = re.compile(r"(?m)^F\d{4} [^\]]*\] (.*)")
_LONGEST_CAUSE = 500

_XLA_FLAGS = (
    # The AOT runtime has neither a thread pool nor YNNPACK for the kernels to call.
    "--xla_cpu_multi_thread_eigen=false",
    "--xla_cpu_experimental_ynn_fusion_type=",
    # This leaves the order of work that needs the least memory.
    "--xla_cpu_enable_concurrency_optimized_scheduler=false",
)
_ENVIRONMENT = {
    "PYTHONPATH": image_paths.TENSORFLOW_PACKAGES,
    "PYTHONHASHSEED": "0",
    "MALLOC_ARENA_MAX": "2",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "TF_ENABLE_ONEDNN_OPTS": "0",  # The rounding of oneDNN depends on the processor.
    "XLA_FLAGS": " ".join(_XLA_FLAGS),
}


@dataclass(frozen=True)
class JobInput:
    """This is the model that a job is about."""

    path: Path  # Messages call it by this.
    size: int
    files: Files


@dataclass(frozen=True)
class TensorFlowWorker:
    engine: Callable[[], Engine]  # It is not called for a job whose result is in the cache.
    progress: Progress
    memory: int | None = None  # This is the user's limit, if there is one.

    def run_cached(
        self,
        title: str,
        model: JobInput,
        job: TensorFlowJob[Findings],
        out: Path,
        *,
        reuse: bool,
    ) -> Findings:
        """Do as `run` does, but only once for the same image, programs, model and job."""
        key = data_digest([tensorflow_digest(), tree_digest(_files_to_send(model, job))])[:32]
        entry = state_folder(CONVERSIONS_FOLDER) / key
        with named_lock("conversion", key):
            if reuse and (entry / FINDINGS_FILE).is_file():
                # `cache prune` goes by the time of last use.
                os.utime(entry / FINDINGS_FILE)
                shutil.copytree(entry, out)
                return _read_findings(job, out)
            findings = self.run(title, model, job, out)
            _store_in_cache(out, entry)
        return findings

    def run(self, title: str, model: JobInput, job: TensorFlowJob[Findings], out: Path) -> Findings:
        """Return the job's findings, and put the files that it makes in `out`."""
        needed = memory_for(model.size)
        require_limit(needed, self.memory)
        image = self._ensure_image(needed)

        def spec_for(capacity: Capacity) -> ContainerSpec:
            wanted = self.memory or _HEADROOM * needed
            limit = min(wanted, capacity.free) // MIB * MIB
            return ContainerSpec(image, guest_command(job.program), limit, environment=_ENVIRONMENT)

        admission = admitted(
            self.engine(), image, self.progress, needed=needed, limit=self.memory, spec_for=spec_for
        )
        with (
            admission as (container, capacity),
            self.progress.step(f"{title} {model.path.name}") as step,
        ):
            container.send(_files_to_send(model, job))
            output = "\n".join(container.run())
            ended = container.wait()
            if ended.code and ended.oom_killed:
                raise _out_of_memory_error(model, spec_for(capacity).memory)
            raise_for_traceback(job.program, ended.code, output)
            if ended.code:
                raise _crash_error(model, ended.code, output)
            container.fetch(OUTPUT_FOLDER, out)
            was_refused = (out / REFUSAL_FILE).exists()
            step.succeeded = not was_refused
        if was_refused:
            refusal = decode(Refusal, (out / REFUSAL_FILE).read_bytes())
            raise InputError(f"{model.path}: {refusal.message.rstrip('.')}.", refusal.remedy)
        return _read_findings(job, out)

    def _ensure_image(self, memory_needed: int) -> str:
        engine = self.engine()
        if not has_tensorflow(engine):
            # Refuse a job that cannot fit, before minutes are spent on its image.
            capacity = measure_capacity(engine, None)
            require_memory(engine, capacity, memory_needed)
            require_disk(engine, capacity, has_image=False)
        return ensure_tensorflow(engine, self.progress)


def _files_to_send(model: JobInput, job: TensorFlowJob[Findings]) -> Files:
    return {**model.files, **guest_files(job)}


def _read_findings(job: TensorFlowJob[Findings], out: Path) -> Findings:
    return decode(job.findings_type, (out / FINDINGS_FILE).read_bytes())


def _store_in_cache(out: Path, entry: Path) -> None:
    """Copy and then rename, so that an interrupted build never leaves half an entry."""
    shutil.rmtree(entry, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=entry.parent) as drafts:
        draft = Path(drafts, entry.name)
        shutil.copytree(out, draft)
        draft.rename(entry)


def _out_of_memory_error(model: JobInput, limit: int) -> NotEnoughMemoryError:
    return NotEnoughMemoryError(
        f"Out of memory: TensorFlow needs more than {format_memory(limit)} for {model.path}.",
        "Pass a larger --memory.",
    )


def _crash_error(model: JobInput, exit_code: int, output: str) -> BuilderError:
    """Blame the model, because TensorFlow aborts on some graphs where it might raise an error."""
    log = new_log("tensorflow")
    log.write_text(output, encoding="utf-8")
    if exit_code == _EXIT_CODE_OF_SIGKILL:
        return SetupError("Something killed TensorFlow's container.", "Build again.")
    cause = _last_words(output)[:_LONGEST_CAUSE] or f"exit code {exit_code}"
    return InputError(
        f"{model.path}: TensorFlow stopped on it: {cause}",
        f"Export the model again.\nFull log: {log}",
    )


def _last_words(output: str) -> str:
    """A stack trace follows a fatal message, so the last line is only the second choice."""
    if fatal := _FATAL_LOG_LINE.search(output):
        return fatal[1]
    lines = output.strip().splitlines()
    return lines[-1] if lines else ""
