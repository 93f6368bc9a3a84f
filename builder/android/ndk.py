"""Which NDK a build uses: the user's own, or the pinned one once its licence is accepted."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from builder.digests import data_digest, file_digest
from builder.errors import SetupError
from builder.pins import android_pins

TOOLCHAIN = "toolchains/llvm/prebuilt/linux-x86_64"
OLDEST_RELEASE = 25  # the first whose clang knows every instruction set that XNNPACK uses


@dataclass(frozen=True)
class Ndk:
    version: str
    folder: Path | None = None  # None for the pinned release, which the image downloads

    @cached_property
    def identity(self) -> str:
        """Changes whenever the compiler's output could."""
        if self.folder is None:
            return f"{self.version} {android_pins()['ndk']['sha1']}"
        root = self.folder / TOOLCHAIN
        sizes = {str(p.relative_to(root)): p.stat().st_size for p in root.rglob("*") if p.is_file()}
        return f"{self.version} {data_digest([sizes, file_digest(root / 'bin/clang')])[:40]}"


def find_ndk(folder: Path | None, *, licence_accepted: bool) -> Ndk | None:
    """The flag wins. Then the pinned release, which gives the same bytes on every machine."""
    if folder:
        return _own_ndk(folder, "--ndk")
    if licence_accepted:
        return Ndk(android_pins()["ndk"]["version"])
    if home := os.environ.get("ANDROID_NDK_HOME"):
        return _own_ndk(Path(home), "ANDROID_NDK_HOME")
    return None


def missing_ndk() -> SetupError:
    return SetupError("Android artifacts need the NDK, and none was given.", _ways_to_get_one())


def _ways_to_get_one() -> str:
    pin = android_pins()["ndk"]
    return (
        f"To download NDK {pin['version']}, read {pin['licence']} and pass "
        "--accept-android-licenses, or put `android: {accept_licenses: true}` in the recipe.\n"
        "To use your own Linux NDK, pass --ndk DIR or set ANDROID_NDK_HOME.\n"
        "To build the rest without it, pass --only wheel (or jar)."
    )


def _own_ndk(folder: Path, setting: str) -> Ndk:
    def refuse(problem: str) -> SetupError:
        return SetupError(f"{setting}: {folder} {problem}.", _ways_to_get_one())

    try:
        properties = (folder / "source.properties").read_text("utf-8", errors="replace")
    except OSError as error:
        raise refuse("is not an NDK: it has no source.properties") from error
    revision = re.search(r"^Pkg\.Revision\s*=\s*((\d+)[\w.-]*)", properties, re.MULTILINE)
    if not revision or int(revision[2]) < OLDEST_RELEASE:
        raise refuse(f"is not NDK r{OLDEST_RELEASE} or later")
    if not (folder / TOOLCHAIN / "bin/clang").is_file():
        raise refuse("is not an NDK for Linux, which the container needs whatever this machine is")
    return Ndk(revision[1], folder)
