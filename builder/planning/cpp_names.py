"""Decides whether a name will do for an AOT class, among all else that its C++ declares."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count
from pathlib import Path

from builder.planning.tensorflow_model import TensorFlowModel

_KEYWORD = re.compile(
    r"""
    alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|char(8|16|32)_t|
    class|compl|concept|const|consteval|constexpr|constinit|(const|dynamic|reinterpret|static)_cast|
    continue|co_(await|return|yield)|decltype|default|delete|do|double|else|enum|explicit|export|
    extern|false|float|for|friend|goto|if|inline|int|long|mutable|namespace|new|noexcept|not|not_eq|
    nullptr|operator|or|or_eq|private|protected|public|register|requires|return|short|signed|sizeof|
    static|static_assert|struct|switch|template|this|thread_local|throw|true|try|typedef|typeid|
    typename|typeof|union|unsigned|using|virtual|void|volatile|wchar_t|while|xor|xor_eq
    """,
    re.VERBOSE,
)
# library.h.jinja gives each class these members. An accessor by name gives way to the class.
_MEMBER = re.compile(
    r"""
    Run | kNumArgs | kNumResults | kMemoryBytes | given_ | owned_ | args_ | results_
    | (arg|result)\d*_data | set_arg\d*_data | (arg|result)\d+(_count|_size)?
    """,
    re.VERBOSE,
)
# The generated sources use these in every scope. aot/rules.bzl makes macros of the last two.
_OURS = {"std", "aot_", "Eigen", "MODEL"}
_OUR_GLOBALS = {"tflite_builder", "main"}


@cache
def _library_names() -> dict[str, set[str]]:
    """Read what scripts/generate_cpp_names.py has found in the headers."""
    table = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return {kind: set(names.split()) for kind, names in table.items()}


def class_clash(cpp_class: str, other_classes: Iterable[str]) -> str | None:
    """Say why a library that has the other classes cannot have this one, if it cannot."""
    clashes = chain(_clashes_with_cpp(cpp_class), _clashes_with(other_classes, cpp_class))
    return next(clashes, None)


def _clashes_with_cpp(cpp_class: str) -> Iterator[str]:
    library = _library_names()
    parts = cpp_class.split("::")
    outermost, own_name = parts[0], parts[-1]
    for part in parts:
        if _KEYWORD.fullmatch(part):
            yield f"{part} is a keyword of C++"
        if part in library["macros"]:
            yield f"{part} is a macro"
        if part in _OURS:
            yield f"the generated code uses the name {part}"
    if own_name in library["function_macros"]:
        yield f"{own_name} is a macro"
    if _MEMBER.fullmatch(own_name):
        yield f"every class has a member named {own_name}"
    if outermost in library["globals"]:
        yield f"the C library declares {outermost}"
    if outermost in _OUR_GLOBALS:
        yield f"the generated code uses the name {outermost}"


def _clashes_with(other_classes: Iterable[str], cpp_class: str) -> Iterator[str]:
    for other in other_classes:
        # The names of a class's kernels have _ for ::, so a::B would clash with a_B.
        if other.replace("::", "_") == cpp_class.replace("::", "_"):
            yield f"several models have the class {other}"
        elif other.startswith(f"{cpp_class}::") or cpp_class.startswith(f"{other}::"):
            yield f"one name cannot be both a class and a namespace, as it would be with {other}"


def with_usable_classes(models: Sequence[TensorFlowModel]) -> Iterator[TensorFlowModel]:
    """Adjust each class that comes from a file's name and clashes: Run becomes RunModel."""
    taken = [model.cpp_class for model in models if model.options.cpp_class]
    for model in models:
        if model.options.cpp_class:
            yield model
            continue
        name = model.cpp_class
        if class_clash(name, taken):
            # It must not take the name that a later model has by right.
            name = _adjusted(name, [*taken, *(other.cpp_class for other in models)])
            model = replace(model, options=model.options.model_copy(update={"cpp_class": name}))
        taken.append(name)
        yield model


def _adjusted(name: str, taken: Sequence[str]) -> str:
    candidates = chain([f"{name}Model"], (f"{name}Model{number}" for number in count(2)))
    return next(candidate for candidate in candidates if not class_clash(candidate, taken))
