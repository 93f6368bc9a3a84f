"""Changes a copy of one third-party source file: edit.py SOURCE OUTPUT EDITS_JSON.

This is the action behind `edited_source`. It runs in the toolchain image, on the standard library.

Patches are fixed, and each of their hunks must apply. The other edits depend on the recipe. One of
those has missed when the file has no code of the form that it rewrites, because the runtime would
then be larger than planned with no sign of it. It has not missed when that code is there and the
recipe leaves all of it alone.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

_TENSOR_TYPE = r"kTfLite(?P<type>(?:Float|U?Int|Complex)\d+|Bool|String|Resource|Variant)\b"
_TYPE_CASE = re.compile(rf"case {_TENSOR_TYPE}:")
_TYPE_COMPARISON = re.compile(rf"(?P<operator>[=!]=\s*){_TENSOR_TYPE}")
_REGISTER_FUNCTION = re.compile(
    r"^TfLiteRegistration\* (?P<name>Register_\w+)\(\) \{", re.MULTILINE
)
# The object API copies a model into C++ objects and back. Each of its functions names a callback
# that only it takes, or belongs to one of its classes, whose names end in T or Union.
_OBJECT_API_FUNCTION = re.compile(
    r"^inline [^{;]*(?:re(?:solver|hasher)_function_t|(?:T|Union)::)[^{;]*\{\n(?:.+\n|\n)*?\}\n",
    re.MULTILINE,
)

_PATCH_COMMAND = (
    "patch",
    "--batch",
    "--forward",
    # A hunk may have moved or been indented, but each of its lines must still be there.
    "--fuzz=0",
    "--ignore-whitespace",
)


class MissedEditError(Exception):
    """The file does not have the code that an edit changes."""


@dataclass(frozen=True)
class Edits:
    """The attributes of `edited_source`, which describes each."""

    patches: Sequence[str] = ()
    cut_types: Sequence[str] = ()
    kept_functions: Sequence[str] = ()
    kept_cases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    without_object_api: bool = False
    includes: Sequence[str] = ()


def edit(source: Path, edits: Edits) -> str:
    text = source.read_text(encoding="utf-8")
    for patch in edits.patches:
        text = apply_patch(text, Path(patch))
    if edits.cut_types:
        text = cut_types(text, edits.cut_types)
    if edits.kept_functions:
        text = keep_functions(text, edits.kept_functions)
    for prefix, ops in edits.kept_cases.items():
        text = keep_cases(text, prefix, ops)
    if edits.without_object_api:
        text = drop_object_api(text)
    if source.suffix == ".java":
        return text
    includes = "".join(f'#include "{header}"\n' for header in edits.includes)
    # Error messages and stack traces should name the original file, not the copy.
    return f'{includes}#line 1 "{source}"\n{text}'


def apply_patch(text: str, patch: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "source")
        copy.write_text(text, encoding="utf-8")
        command = [*_PATCH_COMMAND, "--reject-file=-", f"--input={patch}", str(copy)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            # The first line only names the temporary copy.
            details = " ".join([*result.stdout.splitlines()[1:], *result.stderr.splitlines()])
            raise MissedEditError(f"tflite-builder's {patch.name} does not fit it. {details}")
        return copy.read_text(encoding="utf-8")


def cut_types(text: str, types: Collection[str]) -> str:
    """Make a kernel's code for these types unreachable, so that the compiler drops it."""
    if not (_TYPE_CASE.search(text) or _TYPE_COMPARISON.search(text)):
        raise MissedEditError("it has no `case` or comparison on a tensor type to trim it by.")

    def drop_label(case: re.Match[str]) -> str:
        return "" if case["type"].lower() in types else case[0]

    def never_equal(comparison: re.Match[str]) -> str:
        if comparison["type"].lower() not in types:
            return comparison[0]
        return comparison["operator"] + "kCut"  # runtime/types.h defines it.

    text = _TYPE_CASE.sub(drop_label, text)
    return _TYPE_COMPARISON.sub(never_equal, text)


def keep_functions(text: str, names: Collection[str]) -> str:
    """Make a kernel's other Register_ functions inline, so that only those in use are compiled."""
    if not _REGISTER_FUNCTION.search(text):
        raise MissedEditError("it defines no `TfLiteRegistration* Register_NAME() {`.")

    def inline_unless_kept(definition: re.Match[str]) -> str:
        return definition[0] if definition["name"] in names else f"inline {definition[0]}"

    return _REGISTER_FUNCTION.sub(inline_unless_kept, text)


def keep_cases(text: str, prefix: str, ops: Collection[str]) -> str:
    """Leave only these ops in every switch over the constants whose names start with `prefix`."""
    op_case = re.compile(rf"case {re.escape(prefix)}(?P<op>\w+):")
    if not op_case.search(text):
        raise MissedEditError(f"it has no `case {prefix}NAME:` to select ops by.")
    kept = {_plain_spelling(op) for op in ops}

    def drop_unless_kept(case: re.Match[str]) -> str:
        return case[0] if _plain_spelling(case["op"]) in kept else ""

    return op_case.sub(drop_unless_kept, text)


def drop_object_api(text: str) -> str:
    """Take these functions out of a FlatBuffers header. The other lines keep their numbers."""
    text, count = _OBJECT_API_FUNCTION.subn(lambda found: "\n" * found[0].count("\n"), text)
    if not count:
        raise MissedEditError("it defines no function of FlatBuffers' object API.")
    return text


def _plain_spelling(op: str) -> str:
    """The schema writes CONV_2D where the C API writes Conv2d."""
    return op.replace("_", "").lower()


def main(source: str, output: str, edits_json: str) -> None:
    try:
        text = edit(Path(source), Edits(**json.loads(edits_json)))
    except MissedEditError as miss:
        sys.exit(
            f"{source}: error: this file cannot be edited: {miss}\n"
            "If the recipe's `source` changes the file, leave that code as TensorFlow has it."
        )
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
