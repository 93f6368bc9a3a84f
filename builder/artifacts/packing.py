"""Archives whose bytes depend on nothing but their contents, and what goes into all of them."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path

from builder.pins import runtime_version
from builder.plan import Plan
from builder.selection import RUNTIME_TYPES

OP_LIST = "tflite-builder-ops.json"
_OP_LIST_FORMAT = 1


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, date_time=(1980, 2, 1, 0, 0, 0))
            member.create_system = 3  # Unix, wherever we run
            member.external_attr = (0o100755 if name.endswith(".so") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def files_in(folder: Path, prefix: str) -> dict[str, bytes]:
    """The files below `folder`, as members below `prefix`."""
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def op_list(plan: Plan) -> bytes:
    """What the runtime can run, for whoever later holds nothing but the artifact."""
    document = {
        "format": _OP_LIST_FORMAT,
        "name": plan.name,
        "version": plan.version,
        "runtime": runtime_version(),
        "xnnpack": plan.selection.xnnpack,
        "ops": [
            {
                "name": kernel.op,
                "custom": kernel.custom,
                "min_version": kernel.versions[0],
                "max_version": kernel.versions[1],
            }
            for kernel in plan.selection.kernels
        ],
        "types": RUNTIME_TYPES,
    }
    return json.dumps(document, indent=1).encode() + b"\n"
