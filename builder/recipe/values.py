"""Each type of value in a recipe is defined here, with the error that a wrong one gets.

A parser raises ValueError. Its first line is the cause, and the rest is the remedy.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import PlainValidator, ValidationInfo

from builder.recipe.paths import find_file, find_files, find_folder, find_models, git_address
from builder.recipe.transforms import parse_transforms
from builder.recipe.validators import OneOrMore as OneOrMore
from builder.recipe.validators import (
    as_list,
    as_switch,
    list_item_parsed_by,
    matching,
    parsed_by,
    single_text,
    written_as,
)
from builder.recipe.validators import choice as choice
from builder.support.errors import suggest
from builder.support.units import MIB, parse_size
from builder.toolchain.cpus import find_cpu
from builder.toolchain.pins import android_pins, numpy_versions
from builder.toolchain.platforms import Platform, find_platform
from builder.toolchain.runtime_tables import RUNTIME_TYPES, slim_kernels

ANY_PYTHON = "any"
EVERY_PLATFORM = "*"  # A value that is not given by platform is kept under this key.
LINUX_SYSTEMS = ("linux", "musl")
MAX_JOBS = 1024

_DIMENSION = re.compile(r"-1|[1-9][0-9]{0,8}")


def parse_memory(text: str) -> int | None:
    """Return a number of bytes, or None for auto."""
    if text.lower() == "auto":
        return None
    remedy = "Write a number and a unit, such as 4g or 2048m, or write auto."
    try:
        size = parse_size(text)
    except ValueError:
        raise ValueError(f"{text[:20]!r} is not a size.\n{remedy}") from None
    if size < MIB and text.isdigit():
        raise ValueError(f"{text} has no unit.\n{remedy}")
    return size


def parse_jobs(text: str) -> int | None:
    """Return a number of jobs, or None for auto."""
    if text.lower() == "auto":
        return None
    if not re.fullmatch(r"[0-9]{1,4}", text) or not 1 <= int(text) <= MAX_JOBS:
        raise ValueError(f"{text[:20]!r} is not a job count.\nWrite 1 to {MAX_JOBS}, or auto.")
    return int(text)


def _parse_tolerance(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < 1:
            return float(text)
    raise ValueError(f"{text[:20]!r} is not a fraction below 1.\nWrite 0.05 for 5%.")


def _parse_python(text: str) -> str:
    if text.lower() == ANY_PYTHON:
        return ANY_PYTHON
    if text not in numpy_versions():
        supported = ", ".join([ANY_PYTHON, *numpy_versions()])
        raise ValueError(f"Python {text[:20]} is not supported.\nChoose from: {supported}.")
    return text


def _parse_api_level(text: str) -> int:
    oldest, newest = android_pins().api_levels
    if text not in map(str, range(oldest, newest + 1)):
        raise ValueError(
            f"{text[:20]!r} is not an API level of the NDK.\nWrite {oldest} to {newest}."
        )
    return int(text)


def _parse_op_name(text: str) -> str:
    for op in slim_kernels():
        if op.casefold() == text.casefold():
            return op
    if text.startswith("Flex"):
        raise ValueError(f"{text[:80]} has no kernel of ours.\nOnly a model can ask for it.")
    raise ValueError(f"the runtime has no op {text[:80]!r}.\n{suggest(text, slim_kernels())}")


def _parse_tensor_type(text: str) -> str:
    if text.lower() not in RUNTIME_TYPES:
        raise ValueError(f"the runtime has no type {text[:80]!r}.\n{suggest(text, RUNTIME_TYPES)}")
    return text.lower()


def _parse_ndk_release(text: str) -> str:
    known = android_pins().ndks
    if text.lower() not in known:
        raise ValueError(
            f"no checksum is pinned for that NDK.\nUse {', '.join(known)}, or pass --ndk."
        )
    return text.lower()


def _parse_shape(value: object) -> tuple[int, ...]:
    """A shape is a list, or text such as `1,224,224,3` or `1x224x224x3`."""
    sizes = value if isinstance(value, list) else re.split(r"\s*[,x]\s*", single_text(value))
    if not all(isinstance(size, str) and _DIMENSION.fullmatch(size) for size in sizes):
        raise ValueError("this is not a shape.\nWrite [1, 224, 224, 3], with -1 for any size.")
    return tuple(int(size) for size in sizes)


def _parse_transform_list(value: object) -> tuple[str, ...]:
    """YAML splits `[remove_nodes(op=A, op=B)]` at its comma, so a list is joined up again."""
    pieces = [single_text(item) for item in as_list(value)]
    return parse_transforms(", ".join(pieces))


def _platform_of(*systems: str) -> PlainValidator:
    return list_item_parsed_by(lambda text: find_platform(text, systems))


def _parse_cpu(value: object, _info: ValidationInfo) -> str:
    return find_cpu(single_text(value))


def _by_platform(parse: Callable[[object, ValidationInfo], object]) -> PlainValidator:
    """Read one value, or a mapping from platforms to values. `any` or false drops a base's."""

    def is_set(value: object) -> bool:
        return value is not None and as_switch(value) is not False and str(value).lower() != "any"

    def check(written: object, info: ValidationInfo) -> dict[str, object]:
        if isinstance(written, list) or not str(written).strip():
            raise ValueError(
                "expected one value.\nWrite one, or a mapping such as {aarch64: VALUE}."
            )
        values: dict[str, object] = {EVERY_PLATFORM: written}
        if isinstance(written, dict):
            values = {find_platform(key, LINUX_SYSTEMS).name: written[key] for key in written}
        return {name: parse(value, info) for name, value in values.items() if is_set(value)}

    return PlainValidator(check)


# The product's names end up in file names, so they hold nothing that a path or a shell reads.
Name = Annotated[
    str,
    matching(
        r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}",
        "a valid name",
        "Use up to 64 letters, digits, - and _, starting with a letter or digit.",
    ),
    written_as("string", "integer"),
]
Version = Annotated[
    str,
    matching(
        r"(?=.{1,64}$)[A-Za-z0-9]+([._+-][A-Za-z0-9]+)*",
        "a valid version",
        "Use letters and digits joined by . - _ or +, such as 1.4.0.",
    ),
    written_as("string", "number"),
]
MavenName = Annotated[
    str,
    matching(
        r"(?=.{1,128}$)[\w-]+(\.[\w-]+)*",
        "a Maven name",
        "Use letters, digits, - and _, joined by dots, such as com.example.",
    ),
    written_as("string"),
]

# These describe what an artifact is for.
LinuxPlatform = Annotated[Platform, _platform_of(*LINUX_SYSTEMS), written_as("string")]
AndroidPlatform = Annotated[Platform, _platform_of("android"), written_as("string")]
AnyPlatform = Annotated[Platform, _platform_of(*LINUX_SYSTEMS, "android"), written_as("string")]
Python = Annotated[str, list_item_parsed_by(_parse_python), written_as("string", "number")]
Cpus = Annotated[
    dict[str, str], _by_platform(_parse_cpu), written_as("string", "object", "boolean")
]
Sysroots = Annotated[
    dict[str, Path], _by_platform(find_folder), written_as("string", "object", "boolean")
]
ApiLevel = Annotated[int, parsed_by(_parse_api_level), written_as("integer")]
Size = Annotated[int, parsed_by(parse_size), written_as("string", "integer")]

# These describe the models.
File = Annotated[Path, PlainValidator(find_file), written_as("string")]
FilePattern = Annotated[tuple[Path, ...], PlainValidator(find_files), written_as("string")]
ModelPattern = Annotated[tuple[Path, ...], PlainValidator(find_models), written_as("string")]
Text = Annotated[str, parsed_by(str), written_as("string")]
Tolerance = Annotated[float, parsed_by(_parse_tolerance), written_as("number")]
Shape = Annotated[tuple[int, ...], PlainValidator(_parse_shape), written_as("array", "string")]
Transforms = Annotated[
    tuple[str, ...], PlainValidator(_parse_transform_list), written_as("array", "string")
]
CppClass = Annotated[
    str,
    matching(
        r"(?=.{1,200}$)(?!.*\b(class|namespace|new|default|int|float|std|template|operator)\b)"
        r"[A-Za-z]\w*(::[A-Za-z]\w*)*",
        "the name of a C++ class",
        "Write the name alone, such as foo::bar::Model.",
    ),
    written_as("string"),
]

# These describe the runtime.
OpName = Annotated[str, list_item_parsed_by(_parse_op_name), written_as("string")]
TensorType = Annotated[str, list_item_parsed_by(_parse_tensor_type), written_as("string")]
CppFunction = Annotated[
    str,
    matching(
        r"(::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*",
        "the name of a C++ function",
        "Write the name alone, such as my::RegisterMyOp.",
    ),
    written_as("string"),
]
BazelLabel = Annotated[
    str,
    matching(
        r"(?=[@/])(@[\w.-]+)?(//[\w/.+-]*)?(:[\w/.+-]+)?",
        "a Bazel label",
        "Write //package:target.",
    ),
    written_as("string"),
]

# These describe the source tree and its tools.
Folder = Annotated[Path, PlainValidator(find_folder), written_as("string")]
GitUrl = Annotated[str, PlainValidator(git_address), written_as("string")]
GitRef = Annotated[
    str,
    matching(
        r"[^-+\x00-\x20:~^?*\[\\][^\x00-\x20:~^?*\[\\]*",
        "a git ref",
        "Name a branch, tag or commit.",
    ),
    written_as("string", "number"),
]
BazelVersion = Annotated[
    str,
    matching(r"\d+\.\d+\.\d+", "a Bazel release", "Write it in full: 6.5.0."),
    written_as("string"),
]
NdkRelease = Annotated[str, parsed_by(_parse_ndk_release), written_as("string")]

# These describe the build's resources. None stands for auto.
Memory = Annotated[int | None, parsed_by(parse_memory), written_as("string", "integer")]
Jobs = Annotated[int | None, parsed_by(parse_jobs), written_as("string", "integer")]
