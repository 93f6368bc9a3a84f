"""Computes SHA-256 digests of files and of plain data."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def data_digest(data: object) -> str:
    """Digest anything that JSON can hold. The order of a mapping's keys does not count."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def tree_digest(files: Mapping[str, Path | bytes]) -> str:
    """Digest the names and contents of files, whether they are on disk or in memory."""
    return data_digest({name: _content_digest(file) for name, file in files.items()})


def _content_digest(file: Path | bytes) -> str:
    return file_digest(file) if isinstance(file, Path) else hashlib.sha256(file).hexdigest()
