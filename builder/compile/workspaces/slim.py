"""The slim workspace: bazel/slim/, plus a few files that state the selection."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from builder.compile.job import Bazel, BazelJob, Binary, Invocation, classes_of
from builder.compile.workspaces.companions import companion_files
from builder.containers.engine.archives import Files
from builder.planning.selection import Selection
from builder.planning.trimming.kernels import accepted_types, trimmed_files
from builder.planning.trimming.xnnpack import microkernel_paths, trim_xnnpack
from builder.prepare.sources.patches import patch_files
from builder.support.folders import NATIVE, files_under
from builder.support.templates import template_renderer
from builder.toolchain import image_paths
from builder.toolchain.pins import numpy_versions, pins
from builder.toolchain.platforms import Platform

render = template_renderer("builder.compile.workspaces")


def slim_job(
    selection: Selection, binaries: Sequence[Binary], patches: Sequence[Path] = ()
) -> BazelJob:
    configurations = defaultdict(list)
    for binary in binaries:
        configurations[binary.platform, binary.min_sdk].append(binary)
    sent = patch_files(patches)
    return BazelJob(
        files={**workspace_files(selection), **sent},
        invocations=[_invocation(*key, group) for key, group in configurations.items()],
        bazel=Bazel.from_conda(image_paths.BAZEL, pins().bazel.version),
        # The container's own copy of the tree: the image stays as it is.
        prepare=["sh", "patches/apply_recipe_patches.sh", image_paths.TENSORFLOW_TREE, *sent]
        if sent
        else (),
    )


def workspace_files(selection: Selection, *, whole_xnnpack: bool = False) -> Files:
    trim = trim_xnnpack(selection)
    generated = {
        "selection.bzl": render(
            "slim/selection.bzl",
            gcc=pins().targets.gcc,
            pythons={python: versions[-1] for python, versions in numpy_versions().items()},
            selection=selection,
            trimmed_files=trimmed_files(selection),
            trim=trim,
            microkernels=["src/"] if whole_xnnpack else microkernel_paths(trim.kept_configs),
            unused_references=[
                kind
                for kind in ("binary", "unary")
                if f"{kind}_reference" in trim.cut_configs and not whole_xnnpack
            ],
        ),
        "op_resolver.cc": render(
            "slim/op_resolver.cc", kernels=selection.kernels, accepted=accepted_types(selection)
        ),
        "delegation.h": render("slim/delegation.h", trim=trim),
        "xnnpack_cuts.c": render("slim/xnnpack_cuts.c", trim=trim),
    }
    return {
        **files_under(NATIVE / "slim"),
        **{f"selection/{name}": text.encode() for name, text in generated.items()},
        **{f"selection/custom_ops/{name}": text for name, text in selection.custom_sources.items()},
    }


def _invocation(platform: Platform, min_sdk: int | None, binaries: Sequence[Binary]) -> Invocation:
    # Every file is a target: from its cache, Bazel fetches only those that were asked for.
    targets, outputs = [], {}
    for binary in binaries:
        for path, file in {binary.path: "library.so", binary.symbols: "library.so.debug"}.items():
            targets.append(f"//:{binary.interface}/{file}")
            outputs[path] = f"bazel-bin/{binary.interface}/{file}"
        outputs |= companion_files(binary, image_paths.TENSORFLOW_TREE)
        if binary.interface == "jni":
            targets.append("//:classes")
            outputs[classes_of("jni")] = "bazel-bin/classes.jar"
    return Invocation(platform.name, platform_flags(platform, min_sdk) + targets, outputs)


def platform_flags(platform: Platform, min_sdk: int | None) -> list[str]:
    level = [f"--define=min_sdk={min_sdk}"] if min_sdk else []
    return [f"--platforms=//platforms:{platform.name}", *level]
