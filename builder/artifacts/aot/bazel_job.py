"""Asks Bazel for the AOT libraries: the slim workspace, with a package added for each platform."""

from dataclasses import replace

from builder.artifacts.aot.options import Aot
from builder.artifacts.aot.sources import bazel_package_files
from builder.compile.job import BazelJob, Binary, Invocation
from builder.compile.workspaces.companions import APACHE_LICENCE, source_licences
from builder.compile.workspaces.slim import platform_flags, slim_job
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.platforms import Platform

BUILT_LICENCES = "aot/licences"


def built_library(platform: Platform) -> str:
    return f"aot/{platform.name}/library.a"


def built_program(platform: Platform, model_number: int) -> str:
    """This is the least program that runs the model. It never ships, but its size is reported."""
    return f"aot/{platform.name}/program{model_number}"


def interpreter_to_compare(build: PreparedBuild, options: Aot) -> Binary | None:
    """Choose one platform, Linux if possible, because each costs a compile of the whole runtime."""
    runtime = build.runtime
    if not options.compare or not runtime.models or runtime.workspace.is_upstream:
        return None
    if runtime.selection.compiled_nodes:
        # XLA compiles Flex nodes only for the platforms of an interpreter that ships.
        return None
    linux = [platform for platform in options.archs if not platform.is_android]
    platform = linux[0] if linux else options.archs[0]
    return Binary(platform, "c", _min_sdk(options, platform))


def aot_job(build: PreparedBuild, options: Aot) -> BazelJob:
    job = _slim_job_to_extend(build, options)
    files = dict(job.files)
    invocations = list(job.invocations)
    for platform in options.archs:
        package = f"compiled/{platform.name}"
        files |= bazel_package_files(build.product.name, build.xla_models, platform, package)
        invocations.append(_invocation(build, options, platform, package))
    return replace(job, files=files, invocations=invocations)


def _slim_job_to_extend(build: PreparedBuild, options: Aot) -> BazelJob:
    interpreter = interpreter_to_compare(build, options)
    if interpreter is None:
        # Only the workspace's toolchains and Eigen are wanted, so it is given no kernels.
        return slim_job(replace(build.runtime.selection, kernels=(), compiled_nodes=()), [])
    job = slim_job(build.runtime.selection, [interpreter], build.source.patches)
    title = "the interpreter, to compare with"
    return replace(job, invocations=[replace(each, title=title) for each in job.invocations])


def _invocation(build: PreparedBuild, options: Aot, platform: Platform, package: str) -> Invocation:
    outputs = {built_library(platform): f"bazel-bin/{package}/libmodels.a"}
    for number in range(len(build.xla_models)):
        outputs[built_program(platform, number)] = f"bazel-bin/{package}/program{number}"
    # The library holds TensorFlow's code and Eigen's, so their licences ship with it.
    outputs[f"{BUILT_LICENCES}/Apache-2.0.txt"] = APACHE_LICENCE
    outputs[f"{BUILT_LICENCES}/eigen.txt"] = source_licences()["eigen"]
    return Invocation(
        title=f"aot {platform.name}",
        arguments=[*platform_flags(platform, _min_sdk(options, platform)), f"//{package}:all"],
        outputs=outputs,
    )


def _min_sdk(options: Aot, platform: Platform) -> int | None:
    return options.min_sdk if platform.is_android else None
