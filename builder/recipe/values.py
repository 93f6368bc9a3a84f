"""The kinds of value in a recipe. Each error's first line is the cause, and the rest its remedy."""

import glob
import os
import re
import unicodedata
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    GetJsonSchemaHandler,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from builder.recipe.inheritance import InheritedText
from builder.recipe.transforms import parse_transforms
from builder.support.errors import suggest
from builder.support.units import MIB, parse_size
from builder.toolchain.pins import android_pins, numpy_versions
from builder.toolchain.platforms import Platform, find_platform
from builder.toolchain.runtime_tables import RUNTIME_TYPES, stock_kernels

T = TypeVar("T")
MAX_JOBS = 1024


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("expected a single value.\nWrite it after the key, with no [ ] or { }.")
    return value.strip()


def _parsed(parse: Callable[[str], object]) -> PlainValidator:
    return PlainValidator(lambda value: parse(_text(value)))


def _json(*types: str) -> WithJsonSchema:
    return WithJsonSchema({"type": list(types) if len(types) > 1 else types[0]})


def _matching(pattern: str, what: str, remedy: str) -> PlainValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"{text[:80]!r} is not {what}.\n{remedy}")
        return text

    return _parsed(check)


class _OrOneItem:
    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        array = handler(schema)
        return {"anyOf": [array, array["items"]]}


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _word(parse: Callable[[str], object]) -> PlainValidator:
    def check(text: str) -> object:
        if "," in text:
            raise ValueError(f"this reads as one value.\nWrite a list in brackets: [{text[:80]}].")
        return parse(text)

    return _parsed(check)


def _tolerance(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < 1:
            return float(text)
    raise ValueError(f"{text[:20]!r} is not a fraction below 1.\nWrite 0.05 for 5%.")


def _distinct(items: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    return tuple(dict.fromkeys(items))


def _at_least_one(items: tuple[T, ...]) -> tuple[T, ...]:
    if not items:
        raise ValueError("the list is empty.\nName at least one.")
    return items


Many = Annotated[tuple[T, ...], BeforeValidator(_listed), AfterValidator(_distinct), _OrOneItem()]
"""A list, or its only item."""

OneOrMore = Annotated[Many[T], AfterValidator(_at_least_one)]

Listed = Annotated[
    tuple[T, ...], BeforeValidator(_listed), AfterValidator(_at_least_one), _OrOneItem()
]
"""As OneOrMore, for items that may repeat."""


def choice(*choices: str) -> BeforeValidator:
    """Lets a Literal be written in any letter case."""

    def check(value: object) -> str:
        if (text := _text(value).lower()) not in choices:
            raise ValueError(f"{text[:80]!r} is not a choice here.\n{suggest(text, choices)}")
        return text

    return BeforeValidator(check)


def _python(text: str) -> str:
    if text not in numpy_versions():
        supported = ", ".join(numpy_versions())
        raise ValueError(f"Python {text[:20]} is not supported.\nChoose from: {supported}.")
    return text


def _api_level(text: str) -> int:
    oldest, newest = android_pins().api_levels
    if text not in map(str, range(oldest, newest + 1)):
        raise ValueError(
            f"{text[:20]!r} is not an API level of the NDK.\nWrite {oldest} to {newest}."
        )
    return int(text)


def _op(text: str) -> str:
    for op in stock_kernels():
        if op.casefold() == text.casefold():
            return op
    if text.startswith("Flex"):
        raise ValueError(f"{text[:80]} is a Select TF op.\nOnly a model can ask for one of those.")
    raise ValueError(f"the runtime has no op {text[:80]!r}.\n{suggest(text, stock_kernels())}")


def _tensor_type(text: str) -> str:
    if text.lower() not in RUNTIME_TYPES:
        raise ValueError(f"the runtime has no type {text[:80]!r}.\n{suggest(text, RUNTIME_TYPES)}")
    return text.lower()


def parse_memory(text: str) -> int | None:
    if text.lower() == "auto":
        return None
    if (size := parse_size(text)) < MIB and text.isdigit():
        raise ValueError(f"{text} has no unit.\nWrite {text}m or {text}g.")
    return size


def parse_jobs(text: str) -> int | None:
    if text.lower() == "auto":
        return None
    if not re.fullmatch(r"[0-9]{1,4}", text) or not 1 <= int(text) <= MAX_JOBS:
        raise ValueError(f"{text[:20]!r} is not a job count.\nWrite 1 to {MAX_JOBS}, or auto.")
    return int(text)


def _recipe_folder(info: ValidationInfo) -> Path:
    return Path(info.context["folder"] if info.context else "")


def _git_address(value: object, info: ValidationInfo) -> str:
    if not re.fullmatch(r"(?!-|\w+::)[^\x00-\x1f]+", text := _text(value)):
        raise ValueError(f"{text[:80]!r} is not a git address.\nWrite a URL or a folder.")
    if isinstance(value, InheritedText) and os.path.isdir(value.folder / text):  # noqa: PTH112
        return Path(os.path.relpath(value.folder / text, _recipe_folder(info))).as_posix()
    return text


def _files(value: object, info: ValidationInfo) -> tuple[Path, ...]:
    """The files that a path or pattern names, relative to the recipe."""
    text = _text(value)
    folder = value.folder if isinstance(value, InheritedText) else _recipe_folder(info)
    portable = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (never raises)
    # macOS stores an accent as two characters where other systems store one.
    spellings = [portable, *(unicodedata.normalize(form, portable) for form in ("NFC", "NFD"))]
    for spelling in spellings if "\0" not in text else ():
        if os.path.exists(folder / spelling):  # noqa: PTH110 (never raises)
            return (folder / spelling,)
        if matches := glob.glob(spelling, root_dir=folder, recursive=True):  # noqa: PTH207
            return tuple(folder / match for match in sorted(matches))

    if not text.isprintable():
        raise ValueError(
            f"no file matches {text[:300]!r}.\nPut a path with \\ in single quotes, not double."
        )
    missing = folder / portable
    try:
        neighbours = [entry.name for entry in missing.parent.iterdir()]
    except (OSError, ValueError):
        neighbours = []
    hint = suggest(missing.name, neighbours)
    remedy = hint if hint.startswith("Did") else "Paths are relative to the recipe."
    raise ValueError(f"no file matches {str(missing)[:300]}.\n{remedy}")


def _file(value: object, info: ValidationInfo) -> Path:
    first, *others = _files(value, info)
    if others or not first.is_file():
        raise ValueError(f"{value} is not a single file.\nName exactly one.")
    return first


def _folder(value: object, info: ValidationInfo) -> Path:
    first, *others = _files(value, info)
    if others or not first.is_dir():
        raise ValueError(f"{value} is not a single folder.\nName exactly one.")
    return first


def _ndk(text: str) -> str:
    if text.lower() not in (known := android_pins().ndks):
        raise ValueError(
            f"no checksum is pinned for that NDK.\nUse {', '.join(known)}, or pass --ndk."
        )
    return text.lower()


def _shape(value: object) -> tuple[int, ...]:
    sizes = value if isinstance(value, list) else re.split(r"\s*[,x]\s*", _text(value))
    if not all(isinstance(n, str) and re.fullmatch(r"-1|[1-9][0-9]{0,8}", n) for n in sizes):
        raise ValueError("this is not a shape.\nWrite [1, 224, 224, 3], with -1 for any size.")
    return tuple(map(int, sizes))


def _transforms(value: object) -> tuple[str, ...]:
    """YAML splits `[remove_nodes(op=A, op=B)]` at its comma, so a list is joined up again."""
    items = value if isinstance(value, list) else [value]
    return parse_transforms(", ".join(map(_text, items)))


def platform_of(*systems: str) -> Any:
    return _word(lambda text: find_platform(text, systems))


Name = Annotated[
    str,
    _matching(
        r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}",
        "a valid name",
        "Use up to 64 letters, digits, - and _, starting with a letter or digit.",
    ),
    _json("string", "integer"),
]
Version = Annotated[
    str,
    _matching(
        r"(?=.{1,64}$)[A-Za-z0-9]+([._+-][A-Za-z0-9]+)*",
        "a valid version",
        "Use letters and digits joined by . - _ or +, such as 1.4.0.",
    ),
    _json("string", "number"),
]
CppFunction = Annotated[
    str,
    _matching(
        r"(::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*",
        "the name of a C++ function",
        "Write the name alone, such as my::RegisterMyOp.",
    ),
    _json("string"),
]
Size = Annotated[int, _parsed(parse_size), _json("string", "integer")]
Memory = Annotated[int | None, _parsed(parse_memory), _json("string", "integer")]
Jobs = Annotated[int | None, _parsed(parse_jobs), _json("string", "integer")]
Python = Annotated[str, _word(_python), _json("string", "number")]
Tolerance = Annotated[float, _parsed(_tolerance), _json("number")]
OpName = Annotated[str, _word(_op), _json("string")]
TensorType = Annotated[str, _word(_tensor_type), _json("string")]
LinuxPlatform = Annotated[Platform, platform_of("linux"), _json("string")]
AndroidPlatform = Annotated[Platform, platform_of("android"), _json("string")]
AnyPlatform = Annotated[Platform, platform_of("linux", "android"), _json("string")]
ApiLevel = Annotated[int, _parsed(_api_level), _json("integer")]
MavenName = Annotated[
    str,
    _matching(
        r"(?=.{1,128}$)[\w-]+(\.[\w-]+)*",
        "a Maven name",
        "Use letters, digits, - and _, joined by dots, such as com.example.",
    ),
    _json("string"),
]
File = Annotated[Path, PlainValidator(_file), _json("string")]
FilePattern = Annotated[tuple[Path, ...], PlainValidator(_files), _json("string")]
Folder = Annotated[Path, PlainValidator(_folder), _json("string")]
NdkRelease = Annotated[str, _parsed(_ndk), _json("string")]
GitUrl = Annotated[str, PlainValidator(_git_address), _json("string")]
GitRef = Annotated[
    str,
    _matching(
        r"[^-+\x00-\x20:~^?*\[\\][^\x00-\x20:~^?*\[\\]*",
        "a git ref",
        "Name a branch, tag or commit.",
    ),
    _json("string", "number"),
]
BazelVersion = Annotated[
    str, _matching(r"\d+\.\d+\.\d+", "a Bazel release", "Write it in full: 6.5.0."), _json("string")
]
BazelLabel = Annotated[
    str,
    _matching(
        r"(?=[@/])(@[\w.-]+)?(//[\w/.+-]*)?(:[\w/.+-]+)?",
        "a Bazel label",
        "Write //package:target.",
    ),
    _json("string"),
]
Text = Annotated[str, _parsed(str), _json("string")]
Shape = Annotated[tuple[int, ...], PlainValidator(_shape), _json("array", "string")]
Transforms = Annotated[tuple[str, ...], PlainValidator(_transforms), _json("array", "string")]
CppClass = Annotated[
    str,
    _matching(
        r"(?=.{1,200}$)(?!.*\b(class|namespace|new|default|int|float|std|template|operator)\b)"
        r"[A-Za-z]\w*(::[A-Za-z]\w*)*",
        "the name of a C++ class",
        "Write the name alone, such as foo::bar::Model.",
    ),
    _json("string"),
]
