"""The parts that TensorFlow's own Bazel rules need."""

from pathlib import PurePosixPath

from builder.guest.parts.messages import Part, Placement, PypiWheels
from builder.toolchain import image_paths
from builder.toolchain.linux_targets import python_parts, root_of
from builder.toolchain.parts.core import bazel_part, requirements
from builder.toolchain.pins import pins, upstream_pins
from builder.toolchain.platforms import PLATFORMS

TOOLS_PYTHON = "3.10"  # Every release can run its own tools on this.

# The tree's rules need these with their own BUILD files, less those that the tree replaces.
_WHOLE_SOURCES = {"abseil": (), "flatbuffers": ("BUILD.bazel", "build_defs.bzl"), "gemmlowp": ()}


def parts_for_own_rules(engine_arch: str, *, downloads: bool) -> list[Part]:
    """A tree compiles some tools for the engine's own machine, and runs others in Python."""
    own_platform = PLATFORMS[f"linux-{engine_arch}"]
    headers = PypiWheels(requirements(pins().pypi.headers), Placement(image_paths.PYPI_HEADERS))
    parts = [*root_of(own_platform).parts(engine_arch), Part("pybind11", pypi=(headers,))]
    if downloads:
        return [*parts, *python_parts(own_platform, engine_arch, TOOLS_PYTHON)]
    pin = upstream_pins().pinned.bazel
    bazel = bazel_part("pinned-bazel", pin, image_paths.PINNED_BAZEL, engine_arch)
    return [*parts, bazel, _whole_sources()]


def _whole_sources() -> Part:
    """The image has their archives already, so nothing is downloaded."""
    script = 'mkdir -p "$1" && cd "$1" && tar -xof "$0" --strip-components=1 && shift && rm -f "$@"'
    commands = []
    for name, replaced in _WHOLE_SOURCES.items():
        archive = PurePosixPath(pins().sources.packages[name].file).name
        paths = f"{image_paths.SOURCE_ARCHIVES}/{archive}", f"{image_paths.WHOLE_SOURCES}/{name}"
        commands.append(("sh", "-c", script, *paths, *replaced))
    return Part("whole-sources", finish=tuple(commands))
