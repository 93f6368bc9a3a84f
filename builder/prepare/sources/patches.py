"""A recipe's patches."""

import re
from collections.abc import Sequence
from pathlib import Path


def patch_files(patches: Sequence[Path]) -> dict[str, bytes]:
    """By their path in a workspace, and in the output folder."""
    return {
        f"patches/{number}/{re.sub(r'[^A-Za-z0-9.-]', '_', patch.name)}": patch_text(patch)
        for number, patch in enumerate(patches, 1)
    }


def patch_text(patch: Path) -> bytes:
    """A patch as git wrote it, even if an editor or PowerShell has saved it since."""
    raw = patch.read_bytes()
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw.decode("utf-16", errors="replace").encode()
    raw = raw.removeprefix(b"\xef\xbb\xbf")
    # Only if its own header lines have them: a patch may well change a file that does.
    return raw.replace(b"\r\n", b"\n") if raw.partition(b"\n")[0].endswith(b"\r") else raw
