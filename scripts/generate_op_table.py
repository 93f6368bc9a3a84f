"""Writes configs/toolchain/ops.json from a TensorFlow tree: generate_op_table.py TREE.

The table lets the host plan a build with no engine. For each op that the tree's default resolver
registers, it holds the versions, the C++ function that registers it and the files to compile.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).parents[1] / "configs/toolchain/ops.json"

# No op lists these files among its sources.
NOT_SELECTABLE = re.compile(
    # The slim workspace compiles these for every recipe.
    r"/(cpu_backend_context|kernel_util|common|quantization_util|runtime_shape|tensor_ctypes"
    r"|sparsity_format_converter)\.cc$"
    # These go unused beside our matrix back end.
    r"|/(eigen_support|cpu_backend_gemm_eigen)\.cc$"
    # These need definitions that the slim workspace does not make.
    r"|/4bit/(neon|sse)_"
)
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
KERNEL_INCLUDE = re.compile(r'#include "tensorflow/lite/(kernels/[^"]+)\.h"')
REGISTER_DEFINITION = re.compile(r"TfLiteRegistration\* (Register_\w+)\(\) \{")
NOT_A_STOCK_KERNEL = re.compile(r"test|register_ref|_custom")
ADD_BUILTIN = re.compile(
    r"AddBuiltin\(BuiltinOperator_(?P<op>\w+),"
    r"\s*[\w:]*?(?P<function>Register_\w+)\(\)"
    r"(?:,\s*(?P<oldest>\d+),\s*(?P<newest>\d+))?\)"
)
ADD_CUSTOM = re.compile(r'AddCustom\("(?P<op>\w+)",\s*[\w:]*?(?P<function>Register_\w+)\(\)\)')


class Registration(NamedTuple):
    namespace: str  # This is "builtin" or "custom".
    op: str
    function: str
    versions: tuple[int, int]


def without_comments(path: Path) -> str:
    return COMMENT.sub("", path.read_text())


def registrations(lite: Path) -> Iterator[Registration]:
    """Each op of the tree's default resolver."""
    resolver = without_comments(lite / "core/kernels/register.cc")
    for call in ADD_BUILTIN.finditer(resolver):
        versions = (int(call["oldest"] or 1), int(call["newest"] or 1))
        yield Registration("builtin", call["op"], call["function"], versions)
    for call in ADD_CUSTOM.finditer(resolver):
        yield Registration("custom", call["op"], call["function"], (1, 1))


def defining_files(lite: Path) -> dict[str, str]:
    """The file that defines each Register_ function."""
    return {
        function: f"kernels/{path.name}"
        for path in sorted(lite.glob("kernels/*.cc"))
        if not NOT_A_STOCK_KERNEL.search(path.name)
        for function in REGISTER_DEFINITION.findall(path.read_text())
    }


def sources_needed(lite: Path, source: str) -> list[str]:
    """`source`, and the .cc file beside each kernel header that it reaches."""
    seen: set[str] = set()
    pending = [source]
    while pending:
        name = pending.pop()
        if name in seen or NOT_SELECTABLE.search(name) or not (lite / name).exists():
            continue
        seen.add(name)
        for stem in KERNEL_INCLUDE.findall(without_comments(lite / name)):
            pending += [f"{stem}.h", f"{stem}.cc"]
    return sorted(name for name in seen if name.endswith(".cc"))


def main(tree: Path) -> None:
    lite = tree / "tensorflow/lite"
    defined_in = defining_files(lite)
    # With one op on each line, a change of the tree makes a diff that can be read.
    lines = []
    for registration in sorted(registrations(lite)):
        row = {
            "function": f"tflite::ops::{registration.namespace}::{registration.function}",
            "custom": registration.namespace == "custom",
            "versions": registration.versions,
            "sources": sources_needed(lite, defined_in[registration.function]),
        }
        lines.append(f"{json.dumps(registration.op)}: {json.dumps(row)}")
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{len(lines)} ops written to {TABLE}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
