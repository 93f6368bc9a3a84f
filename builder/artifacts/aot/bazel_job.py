"""The slim workspace, with a package per platform for what XLA compiled."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from builder.artifacts.aot.header import header
from builder.artifacts.aot.options import Aot
from builder.compile.job import BazelJob, Binary, Invocation
from builder.compile.workspaces.companions import APACHE_LICENCE, source_licences
from builder.compile.workspaces.slim import platform_flags, slim_job
from builder.prepare.conversion.xla_model import XlaModel
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.toolchain.platforms import Platform

render = template_renderer("builder.artifacts.aot")

# The files of native/slim/aot/ that a schedule needs, by the functions that it calls.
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


def interpreter_to_compare(build: PreparedBuild, options: Aot) -> Binary | None:
    """One platform is enough to choose by, and each costs a compile of the whole runtime."""
    platform = min(options.archs, key=lambda candidate: candidate.is_android)
    if not (options.compare and build.runtime.models) or build.runtime.workspace.is_upstream:
        return None
    return Binary(platform, "c", options.min_sdk if platform.is_android else None)


def aot_job(build: PreparedBuild, options: Aot) -> BazelJob:
    interpreter = interpreter_to_compare(build, options)
    job = (
        slim_job(build.runtime.selection, [interpreter], build.source.patches)
        if interpreter
        else slim_job(replace(build.runtime.selection, kernels=()), [])
    )
    files = dict(job.files)
    invocations = [replace(i, title="the interpreter, to compare with") for i in job.invocations]
    for platform in options.archs:
        package = f"compiled/{platform.name}"
        files |= _package_files(build, platform, package)
        programs = {program_of(platform, n): f"program{n}" for n in range(len(build.xla_models))}
        built = {library_of(platform): "libmodels.a", **programs}
        flags = platform_flags(platform, options.min_sdk if platform.is_android else None)
        invocations.append(
            Invocation(
                title=f"aot {platform.name}",
                arguments=[*flags, f"//{package}:all"],
                outputs={path: f"bazel-bin/{package}/{name}" for path, name in built.items()}
                | {f"{LICENCES}/{name}.txt": path for name, path in _licences().items()},
            )
        )
    return replace(job, files=files, invocations=invocations)


def _package_files(
    build: PreparedBuild, platform: Platform, package: str
) -> dict[str, Path | bytes]:
    build_file = render(
        "BUILD", models=build.xla_models, runtime=_runtime(build.xla_models, platform)
    )
    files: dict[str, Path | bytes] = {
        "BUILD": build_file.encode(),
        "library.h": header(build.product.name, build.xla_models, platform),
    }
    for number, model in enumerate(build.xla_models):
        constants, layout = f"constants{number}.bin", model.layouts[platform.name]
        source = render("model.cc", model=model, layout=layout, constants=f"{package}/{constants}")
        files |= {
            f"model{number}.cc": source.encode(),
            f"kernels{number}.pic.o": model.kernels(platform.name),
            constants: model.constants(platform.name),
        }
    return {f"{package}/{name}": content for name, content in files.items()}


def _runtime(models: Sequence[XlaModel], platform: Platform) -> list[str]:
    schedules = "".join(model.layouts[platform.name]["schedule"] for model in models)
    return [file for file, calls in _RUNTIME.items() if any(call in schedules for call in calls)]


def _licences() -> dict[str, str]:
    """Where the image has the licence of each project whose code is in the library."""
    return {"Apache-2.0": APACHE_LICENCE, "eigen": source_licences()["eigen"]}
