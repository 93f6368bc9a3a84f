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
from builder.models.flex_nodes import FLEX_PREFIX
from builder.planning.custom_ops import upstream_function
from builder.prepare.prepared_build import PreparedBuild
from builder.recipe.patches import patch_files
from builder.support.folders import NATIVE, files_under
from builder.support.templates import template_renderer
from builder.toolchain import image_paths
from builder.toolchain.own_rules import TOOLS_PYTHON
from builder.toolchain.pins import pins, upstream_pins
from builder.toolchain.platforms import Platform

render = template_renderer("builder.compile.workspaces")

OURS = "tflite_builder"  # This is the name of our package in the tree.

# The target that builds each library. One target serves every Python.
_LIBRARIES = {
    "c": ":libtensorflowlite_c.so",
    "jni": ":libtensorflowlite_jni.so",
    "flex": ":libtensorflowlite_flex_jni.so",
    "gpu": "//tensorflow/lite/java:libtensorflowlite_gpu_jni.so",
    "python": "//tensorflow/lite/python/interpreter_wrapper:"
    "_pywrap_tensorflow_interpreter_wrapper.so",
}


def upstream_job(build: PreparedBuild, binaries: Sequence[Binary], scratch: Path) -> BazelJob:
    downloads = build.runtime.workspace.downloads
    slim = workspace_files(build.runtime.selection, whole_xnnpack=True)
    files = {
        **files_under(NATIVE / "upstream"),
        **{f"slim/{name}": content for name, content in slim.items()},
        **_package_files(build, binaries),
    }
    if build.tree.write_archive:
        build.tree.write_archive(scratch / "tree.tar")
        files["tree.tar"] = scratch / "tree.tar"
        archive, folders_to_strip = f"{OURS}/tree.tar", 0
        patches = {}  # The user's own tree arrives with its patches applied.
    else:
        name = PurePosixPath(pins().sources.packages["tensorflow"].file).name
        archive, folders_to_strip = f"{image_paths.SOURCE_ARCHIVES}/{name}", 1
        patches = patch_files(build.source.patches)
    dependencies = "download" if downloads else "pinned"

    groups = defaultdict(list)
    for binary in binaries:
        groups[binary.platform, binary.min_sdk, binary.python].append(binary)
    return BazelJob(
        files={**{f"{OURS}/{name}": content for name, content in files.items()}, **patches},
        prepare=[
            "sh",
            f"{OURS}/prepare.sh",
            archive,
            str(folders_to_strip),
            dependencies,
            *patches,
        ],
        invocations=[_invocation(build, group) for group in groups.values()],
        bazel=_bazel(build),
        network=downloads,
    )


def _bazel(build: PreparedBuild) -> Bazel:
    if not build.runtime.workspace.downloads:
        return Bazel.from_conda(image_paths.PINNED_BAZEL, upstream_pins().pinned.bazel.version)
    assert build.tree.bazel
    trust = (
        f"trustStore={image_paths.UPSTREAM_TOOLS}/trust-store.jks",
        "trustStorePassword=changeit",
    )
    startup = [f"--host_jvm_args=-Djavax.net.ssl.{setting}" for setting in trust]
    return Bazel(build.tree.bazel, [f"{image_paths.UPSTREAM_TOOLS}/bazel", *startup])


def _package_files(build: PreparedBuild, binaries: Sequence[Binary]) -> Files:
    selection = build.runtime.selection
    flex_ops = [op.removeprefix(FLEX_PREFIX) for op in selection.upstream_flex_ops]
    interfaces = set(map(_library_name, binaries))
    build_file = render(
        "upstream/BUILD",
        models=[] if selection.all_ops else ["selection.tflite"],
        has_flex_ops=bool(flex_ops),
        deps=selection.custom_deps,
        xnnpack=selection.xnnpack,
        libraries={name: label for name, label in _LIBRARIES.items() if name in interfaces},
    )
    return {
        "BUILD": build_file.encode(),
        "selection.tflite": op_table_model(selection.kernels),
        "custom_ops.cc": render(
            "upstream/custom_ops.cc", functions=dict(_renamed_functions(build))
        ).encode(),
        **{f"custom_ops/{name}": text for name, text in selection.custom_sources.items()},
        "flex_ops/ops_to_register.h": render("upstream/ops_to_register.h", ops=flex_ops).encode(),
    }


def _library_name(binary: Binary) -> str:
    """The binary's key in `_LIBRARIES`."""
    return "python" if binary.python else binary.interface


def _renamed_functions(build: PreparedBuild) -> Iterator[tuple[str, str]]:
    """Pair the name that upstream's resolver calls for a custom op with the user's own name."""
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
        if build.runtime.selection.upstream_flex_ops:
            flags.append("--define=tflite_pip_with_flex=true")
    built: dict[str, str] = {}
    outputs: dict[str, str] = {}
    for binary in binaries:
        library = f"{_library_name(binary)}/library.so"
        built |= {binary.path: library, binary.symbols: f"{library}.debug"}
        if binary.has_classes:
            built[classes_of(binary.interface)] = f"{binary.interface}-classes.jar"
        outputs |= companion_files(binary, ".", build.tree.headers, with_ruy=True)
    return Invocation(
        title=" ".join(filter(None, [first.platform.name, first.python])),
        arguments=[*flags, *(f"//{OURS}:{file}" for file in built.values())],
        outputs=outputs | {path: f"bazel-bin/{OURS}/{file}" for path, file in built.items()},
    )


def _common_flags(build: PreparedBuild) -> list[str]:
    flags = [
        "--config=monolithic",
        # Bazel 5 and 6 find our toolchains by a suite, and Bazel 7 by the platform.
        "--host_crosstool_top=@slim//toolchain:linux",
        "--extra_toolchains=@slim//toolchain:all",
        "--repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1",
        f"--repo_env=PYTHON_BIN_PATH={image_paths.UPSTREAM_TOOLS}/python/bin/python{TOOLS_PYTHON}",
        # From 2.17 on, a tree would take the image's Python, for which it has no lock file.
        f"--repo_env=HERMETIC_PYTHON_VERSION={TOOLS_PYTHON}",
        f"--override_repository=pybind11=/work/workspace/{OURS}/pybind11",
        "--incompatible_strict_action_env",
        "--check_visibility=false",
        "--force_pic",
        # The tree's version scripts expect every symbol to be visible until they hide it.
        "--copt=-fvisibility=default",
        "--linkopt=-Wl,--undefined-version",
        # Older trees count on headers that newer C++ libraries no longer include for them.
        *("--cxxopt=-include", "--cxxopt=cstdint"),
        *("--host_cxxopt=-include", "--host_cxxopt=cstdint"),
        *("--strip=never", "--define=tflite_keep_symbols=true"),
        f"--define=tflite_with_xnnpack={str(build.runtime.selection.xnnpack).lower()}",
        *("--define=tflite_with_xnnpack_qs8=true", "--define=tflite_with_xnnpack_qu8=true"),
    ]
    if release := upstream_pins().releases.get(build.tree.release):
        flags += release.flags
    if Version(_bazel(build).version).major >= 6:
        flags.append("--noenable_bzlmod")  # Our repositories are declared in WORKSPACE.
    if not build.runtime.workspace.downloads:
        # The pinned XNNPACK is newer than the tree, and lacks what those kernels call.
        flags.append("--define=tflite_kernel_use_xnnpack=false")
    return flags


def _platform_flags(platform: Platform, min_sdk: int | None) -> list[str]:
    if platform.is_android:
        flags = [f"--config={platform.upstream_config}", f"--define=min_sdk={min_sdk}"]
    else:
        suite = f"@slim//toolchain:{platform.name}-suite"
        flags = [f"--crosstool_top={suite}", f"--cpu={platform.upstream_cpu}"]
    return [*flags, f"--platforms=@slim//platforms:{platform.name}"]
