"""The slim workspace: bazel/slim/, plus a few files that state the selection."""

from collections.abc import Sequence

from builder.engine.archives import Files
from builder.locations import PACKAGE, files_under
from builder.pins import numpy_versions, pins
from builder.platforms import Platform
from builder.rendering import render
from builder.selection import Selection
from builder.workspaces.job import BazelJob, Binary, Invocation

_PYTHON_MODULES = ("interpreter.py", "metrics/metrics_interface.py", "metrics/metrics_portable.py")


def slim_job(selection: Selection, binaries: Sequence[Binary]) -> BazelJob:
    platforms = dict.fromkeys(binary.platform for binary in binaries)
    return BazelJob(
        files={**files_under(PACKAGE / "bazel/slim"), **_selection_files(selection)},
        invocations=[
            _invocation(platform, [binary for binary in binaries if binary.platform == platform])
            for platform in platforms
        ],
    )


def _selection_files(selection: Selection) -> Files:
    settings = render(
        "selection.bzl",
        gcc=pins()["targets"]["gcc"],
        pythons={python: versions[-1] for python, versions in numpy_versions().items()},
        kernel_sources=sorted({source for k in selection.kernels for source in k.sources}),
        xnnpack=selection.xnnpack,
    )
    return {
        "selection/selection.bzl": settings.encode(),
        "selection/op_resolver.cc": render("op_resolver.cc", kernels=selection.kernels).encode(),
        **{f"selection/custom_ops/{name}": path for name, path in selection.custom_sources.items()},
    }


def _invocation(platform: Platform, binaries: Sequence[Binary]) -> Invocation:
    outputs = {
        binary.path + suffix: f"bazel-bin/{binary.interface}/library.so{suffix}"
        for binary in binaries
        for suffix in ("", ".debug")
    }
    for module in _PYTHON_MODULES:
        name = module.rpartition("/")[2]
        outputs[f"python/{name}"] = f"/opt/sources/tensorflow/tensorflow/lite/python/{module}"
    return Invocation(
        title=platform.name,
        arguments=[
            f"--platforms=//platforms:{platform.name}",
            *(f"//:{binary.interface}/library.so" for binary in binaries),
        ],
        outputs=outputs | _licences(),
    )


def _licences() -> dict[str, str]:
    pybind11 = f"pybind11-{pins()['pypi']['headers']['pybind11']}.dist-info"
    return {
        **{
            f"licences/{name.partition('-')[0]}.txt": f"/opt/sources/{name}/{licence['file']}"
            for name, package in pins()["sources"]["packages"].items()
            if (licence := package.get("licence"))
        },
        "licences/pybind11.txt": f"/opt/pypi/headers/{pybind11}/LICENSE",
        # Debian's statement for GCC holds the exception under which libstdc++ is linked in.
        "licences/libstdc++.txt": "/usr/share/doc/gcc-14-base/copyright",
    }
