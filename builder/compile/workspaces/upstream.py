"""The upstream workspace: a TensorFlow tree, with one generated package that calls its macros."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from packaging.version import Version

from builder.compile.job import Bazel, BazelJob, Binary, Invocation, classes_of
from builder.compile.workspaces.companions import companion_files
from builder.compile.workspaces.op_table_model import op_table_model
from builder.compile.workspaces.slim import workspace_files
from builder.containers.engine.archives import Files
from builder.planning.custom_ops import upstream_function
from builder.prepare.prepared_build import PreparedBuild
from builder.prepare.sources.patches import patch_files
from builder.support.folders import NATIVE, files_under
from builder.support.templates import template_renderer
from builder.toolchain import image_paths
from builder.toolchain.pins import pins, upstream_pins
from builder.toolchain.platforms import Platform

render = template_renderer("builder.compile.workspaces")

OURS = "tflite_builder"  # our package in the tree

_LIBRARIES = {
    "c": ":libtensorflowlite_c.so",
    "jni": ":libtensorflowlite_jni.so",
    "flex": ":libtensorflowlite_flex_jni.so",
    "gpu": "//tensorflow/lite/java:libtensorflowlite_gpu_jni.so",
    "python": "//tensorflow/lite/python/interpreter_wrapper:"
    "_pywrap_tensorflow_interpreter_wrapper.so",
}
_LINUX_CPUS = {"aarch64": "aarch64", "x86_64": "k8"}
_ANDROID_CONFIGS = {"arm64-v8a": "arm64", "armeabi-v7a": "arm", "x86": "x86", "x86_64": "x86_64"}


def upstream_job(build: PreparedBuild, binaries: Sequence[Binary], scratch: Path) -> BazelJob:
    pinned, slim = (
        not build.runtime.workspace.downloads,
        workspace_files(build.runtime.selection, whole_xnnpack=True),
    )
    files = {
        **files_under(NATIVE / "upstream"),
        **{f"slim/{name}": content for name, content in slim.items()},
        **_package_files(build, binaries),
    }
    if build.tree.write_archive:  # with its patches already applied
        build.tree.write_archive(archive := scratch / "tree.tar")
        files["tree.tar"], patches = archive, {}
        unpack = [f"{OURS}/tree.tar", "0"]
    else:
        name = PurePosixPath(pins().sources.packages["tensorflow"].file).name
        patches, unpack = (
            patch_files(build.source.patches),
            [f"{image_paths.SOURCE_ARCHIVES}/{name}", "1"],
        )

    groups = defaultdict(list)
    for binary in binaries:
        groups[binary.platform, binary.min_sdk, binary.python].append(binary)
    return BazelJob(
        files={**{f"{OURS}/{name}": content for name, content in files.items()}, **patches},
        prepare=["sh", f"{OURS}/prepare.sh", *unpack, "pinned" if pinned else "download", *patches],
        invocations=[_invocation(build, group) for group in groups.values()],
        bazel=_bazel(build),
        network=not pinned,
    )


def _bazel(build: PreparedBuild) -> Bazel:
    if not build.runtime.workspace.downloads:
        return Bazel.from_conda(image_paths.UPSTREAM_BAZEL, upstream_pins().pinned.bazel.version)
    assert build.tree.bazel
    trust = (
        f"trustStore={image_paths.UPSTREAM_TOOLS}/trust-store.jks",
        "trustStorePassword=changeit",
    )
    startup = [f"--host_jvm_args=-Djavax.net.ssl.{setting}" for setting in trust]
    return Bazel(build.tree.bazel, [f"{image_paths.UPSTREAM_BAZEL}/bin/bazel-real", *startup])


def _package_files(build: PreparedBuild, binaries: Sequence[Binary]) -> Files:
    selection = build.runtime.selection
    # Flex is selected by the types and attributes of each node, so it needs the real models.
    flex_models = {
        f"flex_{number}.tflite": model.summary.path
        for number, model in enumerate(build.runtime.models)
        if any(op.flex for op in model.summary.ops)
    }
    interfaces = {"python" if binary.python else binary.interface for binary in binaries}
    build_file = render(
        "upstream/BUILD",
        models=[] if selection.all_ops else ["selection.tflite"],
        flex_models=list(flex_models),
        deps=selection.custom_deps,
        xnnpack=selection.xnnpack,
        libraries={name: label for name, label in _LIBRARIES.items() if name in interfaces},
    )
    return {
        "BUILD": build_file.encode(),
        "selection.tflite": op_table_model(selection.kernels),
        "custom_ops.cc": render("upstream/custom_ops.cc", functions=dict(_renamed(build))).encode(),
        **{f"custom_ops/{name}": text for name, text in selection.custom_sources.items()},
        **flex_models,
    }


def _renamed(build: PreparedBuild) -> Iterator[tuple[str, str]]:
    for kernel in build.runtime.selection.kernels:
        # The runtime's own custom ops already answer to those names.
        if kernel.custom and not kernel.sources:
            expected, real = upstream_function(kernel.op), kernel.function.removeprefix("::")
            if real != f"tflite::ops::custom::{expected}":
                yield expected, real


def _invocation(build: PreparedBuild, binaries: Sequence[Binary]) -> Invocation:
    first = binaries[0]
    # The tree's Android configuration names toolchains too, and the later flag wins.
    flags = [*_platform_flags(first.platform, first.min_sdk), *_common_flags(build)]
    if first.python:
        flags.append(f"--define=python={first.python}")
        flags += ["--define=tflite_pip_with_flex=true"] if build.runtime.selection.flex_ops else []
    built: dict[str, str] = {}
    outputs: dict[str, str] = {}
    for binary in binaries:
        library = f"{'python' if binary.python else binary.interface}/library.so"
        built |= {binary.path: library, binary.symbols: f"{library}.debug"}
        if binary.has_classes:
            built[classes_of(binary.interface)] = f"{binary.interface}-classes.jar"
        outputs |= companion_files(binary, ".", build.tree.headers)
    return Invocation(
        title=" ".join(filter(None, [first.platform.name, first.python])),
        arguments=[*flags, *(f"//{OURS}:{file}" for file in built.values())],
        outputs=outputs | {path: f"bazel-bin/{OURS}/{file}" for path, file in built.items()},
    )


def _common_flags(build: PreparedBuild) -> list[str]:
    flags = [
        "--config=monolithic",
        # Our toolchains, for every Bazel: 5 and 6 go by the suite, and 7 by the platform.
        "--host_crosstool_top=@slim//toolchain:linux",
        "--extra_toolchains=@slim//toolchain:all",
        "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1",
        f"--repo_env=PYTHON_BIN_PATH={image_paths.UPSTREAM_TOOLS}/python/bin/python3.10",
        f"--override_repository=pybind11=/work/workspace/{OURS}/pybind11",
        "--incompatible_strict_action_env",
        "--check_visibility=false",
        "--force_pic",
        # The tree's version scripts expect every symbol to be visible until they hide it.
        "--copt=-fvisibility=default",
        "--linkopt=-Wl,--undefined-version",
        # Older trees count on headers that newer C++ libraries no longer include for them.
        *(f"--{where}cxxopt={flag}" for where in ("", "host_") for flag in ("-include", "cstdint")),
        *("--strip=never", "--define=tflite_keep_symbols=true"),
        f"--define=tflite_with_xnnpack={str(build.runtime.selection.xnnpack).lower()}",
        *("--define=tflite_with_xnnpack_qs8=true", "--define=tflite_with_xnnpack_qu8=true"),
    ]
    if Version(_bazel(build).version).major >= 6:
        flags.append("--noenable_bzlmod")  # our repositories are declared in WORKSPACE
    if not build.runtime.workspace.downloads:
        # The pinned XNNPACK is newer than the tree, and lacks what those kernels call.
        flags.append("--define=tflite_kernel_use_xnnpack=false")
    return flags


def _platform_flags(platform: Platform, min_sdk: int | None) -> list[str]:
    flags = [f"--platforms=@slim//platforms:{platform.name}"]
    if platform.is_android:
        return [
            f"--config=android_{_ANDROID_CONFIGS[platform.arch]}",
            f"--define=min_sdk={min_sdk}",
            *flags,
        ]
    return ["--crosstool_top=@slim//toolchain:linux", f"--cpu={_LINUX_CPUS[platform.arch]}", *flags]
