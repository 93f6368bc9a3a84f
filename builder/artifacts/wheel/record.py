"""Compares the files in a wheel with the RECORD that lists them.

The readers in the `wheel` and `installer` libraries are not used here, because neither notices a
file that RECORD lists and the wheel lacks.
"""

import base64
import csv
import hashlib
from collections.abc import Iterator

from builder.verify.audit.archive import Members


def record_problems(members: Members) -> Iterator[str]:
    record_path = next((name for name in members if name.endswith(".dist-info/RECORD")), None)
    if record_path is None:
        yield "there is no RECORD"
        return
    listed_hashes = _listed_hashes(members[record_path])
    for name in sorted(listed_hashes.keys() | members.keys()):
        if name == record_path:
            continue  # RECORD cannot hold its own hash.
        if name in members:
            if listed_hashes.get(name) != _record_hash(members[name]):
                yield f"{name} does not match RECORD"
        elif not name.endswith("/"):  # Some tools list folders too.
            yield f"{name} is in RECORD and not in the wheel"


def _listed_hashes(record: bytes) -> dict[str, str]:
    """Read the rows, each of which is a path, a hash and a size. A damaged RECORD lists nothing."""
    try:
        rows = list(csv.reader(record.decode(errors="replace").splitlines()))
    except csv.Error:
        return {}
    return {row[0]: row[1] for row in rows if len(row) == 3}


def _record_hash(content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return f"sha256={digest.rstrip(b'=').decode()}"
