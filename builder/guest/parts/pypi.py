"""Gets wheels with pip, which knows the index's settings and checks each file against it."""

import hashlib
import tempfile
from pathlib import Path

from .commands import run
from .downloads import Download
from .messages import PypiWheels


def wheel_downloads(wheels: PypiWheels) -> list[Download]:
    """Each of these is on this disk already."""
    folder = Path(tempfile.mkdtemp())
    run(
        *("pip", "download", "--no-deps", "--only-binary=:all:", f"--dest={folder}"),
        *wheels.target_flags,
        *wheels.requirements,
    )
    return [
        Download(wheel.name, (wheel.as_uri(),), _digest(wheel), wheels.placement)
        for wheel in sorted(folder.iterdir())
    ]


def _digest(wheel: Path) -> str:
    return f"sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}"
