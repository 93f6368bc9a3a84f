"""Runs the C runner on a phone or emulator, through adb."""

import os
import shlex
import shutil
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from builder.support.errors import SetupError

_QUICK_SECONDS = 30
_RUN_SECONDS = 1200


@dataclass(frozen=True)
class Device:
    adb: str
    serial: str
    abis: tuple[str, ...]
    api_level: int

    def call(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return _adb([self.adb, "-s", self.serial, *arguments], _RUN_SECONDS, check=check)

    @contextmanager
    def holding(self, folder: Path) -> Iterator[str]:
        """The path of a copy of `folder` on the device, for as long as the block lasts."""
        remote = f"/data/local/tmp/tflite-builder-{uuid.uuid4().hex[:12]}"
        try:
            self.call("push", str(folder), remote)
            yield remote
        finally:
            with suppress(SetupError):
                self.call("shell", f"rm -r {shlex.quote(remote)}")


def attached_devices() -> list[Device] | str:
    """The devices that are ready, or why there are none."""
    sdk_tools = [
        str(Path(sdk, "platform-tools")) for sdk in filter(None, [os.getenv("ANDROID_HOME")])
    ]
    adb = shutil.which("adb", path=os.pathsep.join([os.getenv("PATH", ""), *sdk_tools]))
    if adb is None:
        return "adb is not installed"
    try:
        rows = [line.split() for line in _adb([adb, "devices"]).stdout.splitlines()]
        serials = [row[0] for row in rows if row[1:] == ["device"]]
        chosen = os.getenv("ANDROID_SERIAL")
        devices = [_describe(adb, serial) for serial in serials if chosen in (None, "", serial)]
    except SetupError as error:
        return error.message
    return devices or "adb sees no device or emulator that is ready"


def _describe(adb: str, serial: str) -> Device:
    def read(name: str) -> str:
        return _adb([adb, "-s", serial, "shell", f"getprop {name}"]).stdout.strip()

    level = read("ro.build.version.sdk")
    abis = tuple(read("ro.product.cpu.abilist").split(","))
    return Device(adb, serial, abis, int(level) if level.isdigit() else 0)


def _adb(
    command: list[str], seconds: int = _QUICK_SECONDS, *, check: bool = True
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=check,
        )
    except (OSError, subprocess.SubprocessError) as error:
        said = getattr(error, "stderr", None) or error
        raise SetupError(f"adb failed: {said!s}".strip(), "Check `adb devices`.") from error
