"""Lets real builds run with no engine, for the tests of what comes after the compile.

Only the two steps that need a container are replaced: Bazel, and the run of the models. Planning,
packing, auditing and publishing are the product's own.
"""

from contextlib import nullcontext

from builder.compile.compiled_build import CompiledBuild
from builder.compile.compiler import Attempt
from builder.compile.evidence import Evidence
from builder.formats.checks import skipped
from builder.guest.supervise_messages import Sample
from builder.planning.memory.budget import Budget
from builder.planning.memory.profile import shipped_profile
from builder.support.logs import new_log
from builder.support.units import GIB
from builder.verify.audit.elf import read_build_id
from fake_binaries import java_classes_jar, runtime_library
from fake_debug_files import debug_file

_RUNTIME_SOURCES = ["external/tensorflow/tensorflow/lite/util.cc", "external/xnnpack/src/init.c"]
_PYTHON_SOURCES = ["external/image/python-headers/python/include/python3.10/object.h"]


def stand_in_for_the_engine(monkeypatch):
    monkeypatch.setattr("builder.containers.engine.client.connect", nullcontext)
    monkeypatch.setattr("builder.workflows.making.require_room", lambda *_: None)
    monkeypatch.setattr("builder.workflows.making.image_for_build", lambda *_: "image")
    monkeypatch.setattr("builder.workflows.making.compile_build", compile_nothing)
    monkeypatch.setattr("builder.workflows.making.run_models", run_nothing)


def compile_nothing(build, jobs, folder, *_):
    """Write a tiny file for each output that the jobs ask of Bazel."""
    for job in jobs:
        for invocation in job.invocations:
            for name in invocation.outputs:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(_content_of(name))
    peaks = {"server": 1, "compile": 1, "link": 1}
    evidence = Evidence([Sample(1, GIB // 2, GIB, 0, peaks, GIB)])
    attempt = Attempt(Budget(shipped_profile("slim"), GIB, 2), evidence, None)
    return CompiledBuild(build, folder, "image", [attempt], new_log(build.product.name))


def run_nothing(files, *_):
    return {file: [skipped("runs the models", "there is no engine")] for file in files}


def _content_of(name):
    library = runtime_library("x86_64" if "x86_64" in name else "aarch64")
    if name.endswith(".so"):
        return library
    if name.endswith(".so.debug"):
        return debug_file(
            kept=_RUNTIME_SOURCES + (_PYTHON_SOURCES if "python" in name else []),
            dropped=["external/fft2d/fftsg.c"],
            symbols=["_ZN3ruy7ContextD2Ev"],
            build_id=bytes.fromhex(read_build_id(library)),
        )
    if name.endswith("/interpreter.py"):
        return b"own_path = 'tflite_runtime', 'interpreter'"
    return java_classes_jar() if name.endswith(".jar") else b""
