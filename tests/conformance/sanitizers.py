"""Makes a runtime in which our own C++ runs under the address and undefined-behaviour sanitizers.

Only our own folders of native/slim are compiled again. The rest comes from the cache.
"""

import zipfile
from dataclasses import replace
from pathlib import Path

from builder.compile.compiler import Compiler
from builder.compile.job import STABLE_ABI, Binary
from builder.compile.memory_history import MemoryHistory
from builder.compile.workspaces.slim import slim_job
from builder.containers.engine.container import WORK
from builder.containers.network import proxies
from builder.containers.volumes import CACHE_VOLUME
from builder.planning.memory.budget import resource_request
from builder.support.logs import new_log
from builder.support.progress import Progress
from builder.toolchain.platforms import PLATFORMS
from builder.workflows.plan import plan_recipe
from conformance.case import all_cases
from conformance.in_image import run_in_image, wheel_python
from conformance.running import our_answers

FLAGS = (
    "-fsanitize=address",
    "-fsanitize=undefined",
    "-fno-sanitize=vptr",  # It needs the type information that the runtime is built without.
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-O1",
)
# Python never frees all that it has. A size that is too large must fail as it does elsewhere.
OPTIONS = "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=32"
LIBRARY_PACKAGE = "libclang-rt-19-dev"

FRAME = "runtime/kernel.cc"
APART = Path(__file__).with_name("apart.cc")
CALLS_APART = {
    "kernel->Prepare(node)": "PrepareApart(*kernel, node)",
    "kernel->Run(node)": "RunApart(*kernel, node)",
}
FAULT_REPORTS = {"address": "heap-buffer-overflow", "undefined": "signed integer overflow"}


def sanitized_python(engine, image, recipe, wheel, folder):
    """Return a Python that has the recipe's wheel, with its extension compiled again."""
    extension = _compile_extension(engine, image, plan_recipe(recipe), folder)
    python = wheel_python(engine, image, _with_extension(wheel, extension, folder))
    library = _sanitizer_library(engine, image, folder)
    # That library needs Debian's own glibc, so Python starts without the old one's loader.
    runner = replace(
        python.runner,
        argv=python.runner.argv[len(python.command) - 1 :],
        files={**python.runner.files, library.name: library},
    )
    variables = [f"LD_PRELOAD={WORK}/{library.name}", OPTIONS]
    python = replace(python, runner=runner, variables=variables)
    _require_faults_to_show(python)
    return python


def _compile_extension(engine, image, plan, folder):
    binary = Binary(PLATFORMS[f"linux-{engine.facts.arch}"], STABLE_ABI)
    job = slim_job(plan.runtime.selection, [binary])
    (invocation,) = job.invocations
    # A report names functions and lines only if the library has its symbols.
    unstripped = f"{binary.interface}/unstripped/library.so"
    folders = "//delegate:,//kernels:,//matrices:,//runtime:,//vector:"
    flags = [
        f"--per_file_copt={folders}@{','.join(FLAGS)}",
        # Through gemmlowp, this file would include a sanitizer's header that the image lacks.
        "--per_file_copt=delegate/api.cc@-fno-sanitize=address",
    ]
    invocation = replace(
        invocation,
        arguments=[*flags, *invocation.arguments, f"//:{unstripped}"],
        outputs={"sanitized.so": f"bazel-bin/{unstripped}"},
    )
    frame = _running_apart(job.files[FRAME].read_text())
    job = replace(job, files={**job.files, FRAME: frame.encode()}, invocations=[invocation])
    with new_log("conformance-sanitizers").open("w", buffering=1) as log:
        cache = engine.volumes.ensure(CACHE_VOLUME)
        compiler = Compiler(engine, image, cache, MemoryHistory(plan), Progress(), log)
        compiler.compile(job, resource_request(plan.recipe, None, None), folder)
    return folder / "sanitized.so"


def _running_apart(frame):
    for call, replacement in CALLS_APART.items():
        if call not in frame:
            raise RuntimeError(f"{FRAME} no longer has `{call}`. Bring CALLS_APART up to date.")
        frame = frame.replace(call, replacement)
    return f'{APART.read_text()}#line 1 "{FRAME}"\n{frame}'


def _with_extension(wheel, extension, folder):
    changed = folder / wheel.name
    with zipfile.ZipFile(wheel) as original, zipfile.ZipFile(changed, "w") as copy:
        (replaced,) = [name for name in original.namelist() if name.endswith(".so")]
        for name in original.namelist():
            copy.writestr(name, extension.read_bytes() if name == replaced else original.read(name))
    return changed


def _sanitizer_library(engine, image, folder):
    """The image has no use for clang's sanitizer library, so it is downloaded once from Debian."""
    library = folder / f"libclang_rt.asan-{engine.facts.arch}.so"
    if not library.exists():
        commands = [
            ["apt-get", "update"],
            ["apt-get", "download", LIBRARY_PACKAGE],
            ["sh", "-c", f"dpkg-deb --extract {LIBRARY_PACKAGE}_*.deb unpacked"],
            ["find", "unpacked", "-name", library.name, "-exec", "cp", "{}", "out", ";"],
        ]
        run_in_image(engine, image, commands, {}, folder, network=True, environment=proxies())
    return library


def _require_faults_to_show(python):
    """A clean run means nothing unless a fault in one of our kernels would have been reported."""
    cases = all_cases(["FAKE_QUANT"], ["signals"])
    ours = next(case for case in cases if case.expected is not None)
    for fault, report in FAULT_REPORTS.items():
        faulty = python.with_variables(f"CONFORMANCE_FAULT={fault}")
        (answers,) = our_answers(faulty, [ours], modes=[False])
        if report not in answers[False].message:
            raise RuntimeError(f"The {fault} sanitizer missed a planted fault: {answers[False]}")
