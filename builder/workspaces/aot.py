"""The slim workspace, with a package per platform for what XLA compiled."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from builder.aot.compiled import CompiledModel
from builder.aot.sources import header
from builder.plan import Plan
from builder.platforms import Platform
from builder.recipe.schema import Aot
from builder.rendering import render
from builder.workspaces.companions import aot_licences
from builder.workspaces.job import BazelJob, Binary, Invocation
from builder.workspaces.slim import platform_flags, slim_job

# The files of bazel/slim/aot/ that a schedule needs, by the functions that it calls.
_RUNTIME = {
    "multiply.cc": ("TypedMatMul", "EigenConv"),
    "convolve.cc": ("EigenConv",),
    "sort.cc": ("TopK", "SortInplace"),
}
LICENCES = "aot/licences"


def library_of(platform: Platform) -> str:
    return f"aot/{platform.name}/library.a"


def program_of(platform: Platform, number: int) -> str:
    return f"aot/{platform.name}/program{number}"


def interpreter_to_compare(plan: Plan, options: Aot) -> Binary | None:
    """One platform is enough to choose by, and each costs a compile of the whole runtime."""
    platform = min(options.archs, key=lambda candidate: candidate.is_android)
    if not (options.compare and plan.models) or plan.workspace != "slim":
        return None
    return Binary(platform, "c", options.min_sdk if platform.is_android else None)


def aot_job(plan: Plan, options: Aot) -> BazelJob:
    interpreter = interpreter_to_compare(plan, options)
    job = (
        slim_job(plan.selection, [interpreter], plan.source.patches)
        if interpreter
        else slim_job(replace(plan.selection, kernels=()), [])
    )
    files = dict(job.files)
    invocations = [replace(i, title="the interpreter, to compare with") for i in job.invocations]
    for platform in options.archs:
        package = f"compiled/{platform.name}"
        files |= _package_files(plan, platform, package)
        programs = {program_of(platform, n): f"program{n}" for n in range(len(plan.compiled))}
        built = {library_of(platform): "libmodels.a", **programs}
        flags = platform_flags(platform, options.min_sdk if platform.is_android else None)
        invocations.append(
            Invocation(
                title=f"aot {platform.name}",
                arguments=[*flags, f"//{package}:all"],
                outputs={path: f"bazel-bin/{package}/{name}" for path, name in built.items()}
                | {f"{LICENCES}/{name}.txt": path for name, path in aot_licences().items()},
            )
        )
    return replace(job, files=files, invocations=invocations)


def _package_files(plan: Plan, platform: Platform, package: str) -> dict[str, Path | bytes]:
    build_file = render(
        "aot/BUILD", models=plan.compiled, runtime=_runtime(plan.compiled, platform)
    )
    files: dict[str, Path | bytes] = {
        "BUILD": build_file.encode(),
        "library.h": header(plan.name, plan.compiled, platform),
    }
    for number, model in enumerate(plan.compiled):
        constants, layout = f"constants{number}.bin", model.layouts[platform.name]
        source = render(
            "aot/model.cc", model=model, layout=layout, constants=f"{package}/{constants}"
        )
        files |= {
            f"model{number}.cc": source.encode(),
            f"kernels{number}.pic.o": model.kernels(platform.name),
            constants: model.constants(platform.name),
        }
    return {f"{package}/{name}": content for name, content in files.items()}


def _runtime(models: Sequence[CompiledModel], platform: Platform) -> list[str]:
    schedules = "".join(model.layouts[platform.name]["schedule"] for model in models)
    return [file for file, calls in _RUNTIME.items() if any(call in schedules for call in calls)]
