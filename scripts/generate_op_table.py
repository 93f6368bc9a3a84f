"""Writes configs/toolchain/ops.json from a TensorFlow tree: generate_op_table.py TREE.

The table lets the host plan a build with no engine. For each op that the tree's default resolver
registers, it holds the versions, the C++ function that registers it and the files to compile.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = Path(__file__).parents[1] / "configs/toolchain/ops.json"

# Files that the slim workspace compiles for every recipe, and two that go unused beside ruy.
NOT_SELECTABLE = re.compile(
    r"/(cpu_backend_context|kernel_util|common|quantization_util|runtime_shape|tensor_ctypes"
    r"|sparsity_format_converter|eigen_support|cpu_backend_gemm_eigen)\.cc$|/4bit/(neon|sse)_"
)


def without_comments(path: Path) -> str:
    return re.sub(r"//[^\n]*|/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)


def sources_needed(lite: Path, source: str) -> list[str]:
    """`source`, and the .cc file beside each kernel header that it reaches."""
    seen: set[str] = set()
    pending = [source]
    while pending:
        name = pending.pop()
        if name in seen or NOT_SELECTABLE.search(name) or not (lite / name).exists():
            continue
        seen.add(name)
        for stem in re.findall(
            r'#include "tensorflow/lite/(kernels/[^"]+)\.h"', without_comments(lite / name)
        ):
            pending += [f"{stem}.h", f"{stem}.cc"]
    return sorted(name for name in seen if name.endswith(".cc"))


def registrations(lite: Path) -> Iterator[tuple[str, str, str, list[int]]]:
    """(section, op, function, [first version, last version]) for each op of the resolver."""
    resolver = without_comments(lite / "core/kernels/register.cc")
    for op, function, first, last in re.findall(
        r"AddBuiltin\(BuiltinOperator_(\w+),\s*[\w:]*?(Register_\w+)\(\)(?:,\s*(\d+),\s*(\d+))?\)",
        resolver,
    ):
        yield "builtin", op, function, [int(first or 1), int(last or 1)]
    for op, function in re.findall(r'AddCustom\("(\w+)",\s*[\w:]*?(Register_\w+)\(\)\)', resolver):
        yield "custom", op, function, [1, 1]


def main(tree: Path) -> None:
    lite = tree / "tensorflow/lite"
    defined_in = {
        function: f"kernels/{path.name}"
        for path in sorted(lite.glob("kernels/*.cc"))
        if not re.search(r"test|register_ref|_custom", path.name)
        for function in re.findall(r"TfLiteRegistration\* (Register_\w+)\(\) \{", path.read_text())
    }
    rows = [
        f"{json.dumps(op)}: "
        + json.dumps(
            {
                "function": f"tflite::ops::{section}::{function}",
                "custom": section == "custom",
                "versions": versions,
                "sources": sources_needed(lite, defined_in[function]),
            }
        )
        for section, op, function, versions in sorted(registrations(lite))
    ]
    TABLE.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    print(f"{len(rows)} ops written to {TABLE}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
