"""Finds the attached phones and emulators, and runs commands on them through adb."""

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

_QUERY_SECONDS = 30
_RUN_SECONDS = 1200


@dataclass(frozen=True)
class Device:
    adb: str
    serial: str
    abis: tuple[str, ...]
    api_level: int

    def call(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return _run_adb([self.adb, "-s", self.serial, *arguments], _RUN_SECONDS, check=check)

    @contextmanager
    def holding(self, folder: Path) -> Iterator[str]:
        """Keep a copy of `folder` on the device while the block lasts, and give its path."""
        remote = f"/data/local/tmp/tflite-builder-{uuid.uuid4().hex[:12]}"
        try:
            self.call("push", str(folder), remote)
            yield remote
        finally:
            # If the device has gone, the error that says so must not be hidden by this one.
            with suppress(SetupError):
                self.call("shell", f"rm -r {shlex.quote(remote)}")


def attached_devices() -> list[Device] | str:
    """Return the devices that are ready, or the reason why there are none."""
    adb = _find_adb()
    if adb is None:
        return "adb is not installed"
    try:
        devices = [_describe(adb, serial) for serial in _ready_serials(adb)]
    except SetupError as error:
        return error.message
    return devices or "adb sees no device or emulator that is ready"


def _find_adb() -> str | None:
    folders = [os.getenv("PATH", "")]
    if sdk := os.getenv("ANDROID_HOME"):
        folders.append(str(Path(sdk, "platform-tools")))
    return shutil.which("adb", path=os.pathsep.join(folders))


def _ready_serials(adb: str) -> list[str]:
    # Each line has a serial number and a state, which is "device" once it can be used.
    rows = [line.split() for line in _run_adb([adb, "devices"]).stdout.splitlines()]
    serials = [row[0] for row in rows if row[1:] == ["device"]]
    if chosen := os.getenv("ANDROID_SERIAL"):
        return [serial for serial in serials if serial == chosen]
    return serials


def _describe(adb: str, serial: str) -> Device:
    def read_property(name: str) -> str:
        return _run_adb([adb, "-s", serial, "shell", f"getprop {name}"]).stdout.strip()

    level = read_property("ro.build.version.sdk")
    abis = tuple(read_property("ro.product.cpu.abilist").split(","))
    return Device(adb, serial, abis, api_level=int(level) if level.isdigit() else 0)


def _run_adb(
    command: list[str], seconds: int = _QUERY_SECONDS, *, check: bool = True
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
        cause = getattr(error, "stderr", None) or error
        raise SetupError(f"adb failed: {cause!s}".strip(), "Check `adb devices`.") from error
