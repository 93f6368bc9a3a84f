"""Compares the files in a wheel with the RECORD that lists them.

The readers in the `wheel` and `installer` libraries are not used here, because neither notices a
file that RECORD lists and the wheel lacks.
"""

import base64
import csv
import hashlib
import re
from collections.abc import Iterator

from builder.verify.audit.archive import Members
from builder.verify.audit.systems import is_macos_litter

# A package that vendors another may have that one's RECORD too, further down.
_RECORD = re.compile(r"[^/]+\.dist-info/RECORD")
_ALGORITHMS = (
    "sha256",
    "sha384",
    "sha512",
    "sha3_256",
    "sha3_384",
    "sha3_512",
    "blake2b",
    "blake2s",
)


def record_problems(members: Members) -> Iterator[str]:
    record_path = next((name for name in members if _RECORD.fullmatch(name)), None)
    if record_path is None:
        yield "there is no RECORD"
        return
    listed_hashes = _listed_hashes(members[record_path])
    for name in sorted(listed_hashes.keys() | members.keys()):
        # RECORD can hold neither its own hash nor those of its signatures.
        if name in (record_path, f"{record_path}.jws", f"{record_path}.p7s"):
            continue
        if name in members:
            if not _has_hash(members[name], listed_hashes.get(name, "")):
                yield f"{name} does not match RECORD"
        elif not name.endswith("/") and not is_macos_litter(name):  # Some tools list folders too.
            yield f"{name} is in RECORD and not in the wheel"


def _listed_hashes(record: bytes) -> dict[str, str]:
    """Read the rows, each of which is a path, a hash and a size. A damaged RECORD lists nothing."""
    try:
        rows = csv.reader(record.decode(errors="replace").splitlines())
        # Some tools on Windows write backslashes.
        return {row[0].replace("\\", "/"): row[1] for row in rows if len(row) == 3}
    except csv.Error:
        return {}


def _has_hash(content: bytes, listed: str) -> bool:
    algorithm, _, expected = listed.partition("=")
    if algorithm not in _ALGORITHMS:
        return False
    digest = hashlib.new(algorithm, content).digest()
    # The format is base64 with no padding, but pip installs wheels that have the other two.
    return expected.rstrip("=") in (
        base64.urlsafe_b64encode(digest).decode().rstrip("="),
        digest.hex(),
    )
