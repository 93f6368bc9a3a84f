"""Reads a recipe's patches."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from builder.support.input_files import read_file
from builder.support.units import MIB

MAX_PATCH_BYTES = 128 * MIB

# A patch is applied without the first folder of each path, which git names a or b.
_CHANGED_FILE = re.compile(rb"^(?:---|\+\+\+) [^/\s]+/tensorflow/lite/(\S+)", re.MULTILINE)


def patch_files(patches: Sequence[Path]) -> dict[str, bytes]:
    """Return each patch by the path that it has in a workspace and in the output folder."""
    files = {}
    for number, patch in enumerate(patches, start=1):
        safe_name = re.sub(r"[^A-Za-z0-9.-]", "_", patch.name)
        files[f"patches/{number}/{safe_name}"] = read_patch(patch)
    return files


def changed_lite_files(patches: Sequence[Path]) -> set[str]:
    """Return the paths within tensorflow/lite/ that the patches' headers name."""
    paths = (path for patch in patches for path in _CHANGED_FILE.findall(read_patch(patch)))
    return {path.decode(errors="replace") for path in paths}


def read_patch(patch: Path) -> bytes:
    """Return a patch as git wrote it, even if an editor or PowerShell has saved it since.

    It is not decoded as a recipe is. Its lines must match the tree's byte for byte, and each file
    that it changes may have an encoding of its own.
    """
    content = read_file(
        patch, MAX_PATCH_BYTES, "Commit so large a change, and name it as `source.git`."
    )
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    content = content.removeprefix(codecs.BOM_UTF8)
    # A patch may well change a file with CRLF, so only its header shows that it was converted.
    first_line = content.partition(b"\n")[0]
    if first_line.endswith(b"\r"):
        return content.replace(b"\r\n", b"\n")
    return content
