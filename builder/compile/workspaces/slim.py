"""The slim workspace: native/slim/, plus files that state the selection and the platforms."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from builder.compile.job import Bazel, BazelJob, Binary, Invocation, classes_of
from builder.compile.workspaces.companions import companion_files
from builder.compile.workspaces.form_tables import form_tables
from builder.compile.workspaces.platform_table import platform_files
from builder.containers.engine.archives import Files
from builder.planning.selection import Selection
from builder.planning.trimming.delegation import plan_delegation
from builder.planning.trimming.kernels import held_ops, our_files, trimmed_files
from builder.planning.trimming.xnnpack import microkernel_paths, trim_xnnpack
from builder.prepare.sysroot_files import sysroot_archives
from builder.recipe.patches import patch_files
from builder.support.folders import NATIVE, files_under
from builder.support.templates import template_renderer
from builder.toolchain import image_paths
from builder.toolchain.model_format import OP_CODES
from builder.toolchain.pins import numpy_versions, pins
from builder.toolchain.platforms import Platform

render = template_renderer("builder.compile.workspaces")

_KERNEL_PATCHES = NATIVE / "slim/patches/tensorflow/kernels"
# runtime/forms.h has these names.
_ENCODING_CONSTANTS = {
    "plain": "kPlain",
    "tensor": "kPerTensor",
    "channel": "kPerChannel",
    "block": "kPerBlock",
    "axes": "kPerAxes",
    "sparse": "kSparse",
    "sparse_channel": "kSparsePerChannel",
}


def slim_job(
    selection: Selection, binaries: Sequence[Binary], patches: Sequence[Path] = ()
) -> BazelJob:
    configurations = defaultdict(list)
    for binary in binaries:
        configurations[binary.platform, binary.min_sdk, binary.has_cpp_api].append(binary)
    platforms = list(dict.fromkeys(binary.platform for binary in binaries))
    sent_patches = patch_files(patches)
    # This patches the container's own copy of the tree, so the image stays as it is.
    apply_patches = [
        "sh",
        "patches/apply_recipe_patches.sh",
        image_paths.TENSORFLOW_TREE,
        *sent_patches,
    ]
    return BazelJob(
        files={**workspace_files(selection, platforms), **sent_patches},
        invocations=[_invocation(group) for group in configurations.values()],
        bazel=Bazel.from_conda(image_paths.BAZEL, pins().bazel.version),
        prepare=apply_patches if sent_patches else (),
        archives=sysroot_archives(platforms),
    )


def workspace_files(
    selection: Selection, platforms: Sequence[Platform] = (), *, whole_xnnpack: bool = False
) -> Files:
    """Every file of the workspace. `whole_xnnpack` is for upstream's delegate, which is not cut."""
    whole_xnnpack |= bool(selection.patches.delegate_files)
    delegation = plan_delegation(selection)
    trim = trim_xnnpack(delegation)
    ops = held_ops(selection)
    unused_references = [
        kind for kind in ("binary", "unary") if f"{kind}_reference" in trim.cut_configs
    ]
    generated = {
        "selection.bzl": render(
            "slim/selection.bzl",
            pythons={python: versions[-1] for python, versions in numpy_versions().items()},
            selection=selection,
            trimmed_files=trimmed_files(selection),
            our_files=our_files(selection),
            patched_kernels=sorted(patch.stem for patch in _KERNEL_PATCHES.glob("*.patch")),
            delegation=delegation,
            trim=trim,
            microkernels=["src/"] if whole_xnnpack else microkernel_paths(trim.kept_configs),
            unused_references=[] if whole_xnnpack else unused_references,
        ),
        "op_resolver.cc": render(
            "slim/op_resolver.cc",
            ops=ops,
            op_codes=OP_CODES,
            tables=form_tables(ops),
            encodings=_ENCODING_CONSTANTS,
        ),
        "delegation.cc": render("slim/delegation.cc", delegation=delegation, op_codes=OP_CODES),
        "xnnpack_cuts.c": render("slim/xnnpack_cuts.c", trim=trim),
    }
    return {
        **files_under(NATIVE / "slim"),
        **platform_files(platforms),
        **{f"selection/{name}": text.encode() for name, text in generated.items()},
        **{f"selection/custom_ops/{name}": text for name, text in selection.custom_sources.items()},
    }


def _invocation(binaries: Sequence[Binary]) -> Invocation:
    """The binaries are all for one configuration of Bazel's."""
    platform = binaries[0].platform
    flags = platform_flags(platform, binaries[0].min_sdk)
    if binaries[0].has_cpp_api:
        flags.append("--define=cpp_api=true")
    if platform.sysroot:
        flags.append("--spawn_strategy=local")  # A remote worker does not have the user's root.
    # Every file is a target: from its cache, Bazel fetches only those that were asked for.
    targets, outputs = [], {}
    for binary in binaries:
        files = {binary.path: "library.so", binary.symbols: "library.so.debug"}
        if binary.is_static:
            files |= {binary.archive: "library.a", binary.archive_symbols: "library.a.debug"}
        for path, file in files.items():
            targets.append(f"//:{binary.interface}/{file}")
            outputs[path] = f"bazel-bin/{binary.interface}/{file}"
        outputs |= companion_files(binary, image_paths.TENSORFLOW_TREE)
        if binary.interface == "jni":
            targets.append("//:classes")
            outputs[classes_of("jni")] = "bazel-bin/classes.jar"
    return Invocation(platform.name, flags + targets, outputs)


def platform_flags(platform: Platform, min_sdk: int | None) -> list[str]:
    level = [f"--define=min_sdk={min_sdk}"] if min_sdk else []
    return [f"--platforms=//platforms:{platform.name}", *level]
