"""Writes a wheel with the `wheel` library, which adds the RECORD that lists its files."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from wheel.wheelfile import WheelFile  # type: ignore[import-untyped]

from builder.artifacts.packing import zip_member


class _ReproducibleWheelFile(WheelFile):  # type: ignore[misc]
    """The library would stamp RECORD with the time and the host, so that no two builds matched."""

    def writestr(self, name: str, content: bytes | str) -> None:
        super().writestr(zip_member(name), content)


def wheel_bytes(filename: str, members: Mapping[str, bytes]) -> bytes:
    # The library takes the name of the .dist-info folder from the file's, so it needs a real file.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, filename)
        with _ReproducibleWheelFile(path, "w") as wheel:
            for name, content in members.items():
                wheel.writestr(name, content)
        return path.read_bytes()
