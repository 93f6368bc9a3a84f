"""Which NDK a build uses: the user's own, or the pinned one once its licence is accepted."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from builder.support.digests import data_digest, file_digest
from builder.support.errors import SetupError
from builder.toolchain.pins import android_pins

TOOLCHAIN = "toolchains/llvm/prebuilt/linux-x86_64"
_OLDEST_FOR_SLIM = 25  # The pinned XNNPACK uses instructions that older compilers lack.
_OLDEST_FOR_UPSTREAM = 21


@dataclass(frozen=True)
class Ndk:
    version: str
    folder: Path | None = None  # A pinned release has no folder, because the image downloads it.

    @cached_property
    def identity(self) -> str:
        """A text that changes whenever the compiler's output could."""
        if self.folder is None:
            return f"{self.version} {android_pins().ndks[self.version].sha1}"
        root = self.folder / TOOLCHAIN
        # An NDK is too large to hash for every build, so only the compiler itself is read.
        files = (path for path in root.rglob("*") if path.is_file())
        sizes = {str(path.relative_to(root)): path.stat().st_size for path in files}
        digest = data_digest([sizes, file_digest(root / "bin/clang")])
        return f"{self.version} {digest[:40]}"


def find_ndk(
    folder: Path | None, *, licence_accepted: bool, release: Callable[[], str] | None = None
) -> Ndk | None:
    """Choose the NDK: that of --ndk, or else the pinned release, or else ANDROID_NDK_HOME.

    The pinned release comes before the variable because it gives the same bytes on every machine.
    `release` names the NDK for a tree's own rules. Without it, the NDK is for the slim workspace.
    """
    oldest = _OLDEST_FOR_UPSTREAM if release else _OLDEST_FOR_SLIM
    if folder:
        return _own_ndk(folder, "--ndk", oldest)
    if licence_accepted:
        return Ndk(release() if release else android_pins().slim_ndk)
    if home := os.environ.get("ANDROID_NDK_HOME"):
        return _own_ndk(Path(home), "ANDROID_NDK_HOME", oldest)
    return None


def missing_ndk() -> SetupError:
    return SetupError("Android artifacts need the NDK, and none was given.", _ways_to_get_one())


def _ways_to_get_one() -> str:
    return (
        f"To download it, read {android_pins().licence} and pass "
        "--accept-android-licenses, or put `android: {accept_licenses: true}` in the recipe.\n"
        "To use your own Linux NDK, pass --ndk DIR or set ANDROID_NDK_HOME.\n"
        "A recipe's Linux artifacts need none: name them with --only."
    )


def _own_ndk(folder: Path, setting: str, oldest: int) -> Ndk:
    def refuse(problem: str) -> SetupError:
        return SetupError(f"{setting}: {folder} {problem}.", _ways_to_get_one())

    try:
        properties = (folder / "source.properties").read_text("utf-8", errors="replace")
    except OSError as error:
        raise refuse("is not an NDK: it has no source.properties") from error
    revision = re.search(r"(?m)^Pkg\.Revision\s*=\s*(?P<full>(?P<major>\d+)[\w.-]*)", properties)
    if not revision or int(revision["major"]) < oldest:
        raise refuse(f"is not NDK r{oldest} or later")
    if not (folder / TOOLCHAIN / "bin/clang").is_file():
        raise refuse("is not an NDK for Linux, which the container needs whatever this machine is")
    return Ndk(revision["full"], folder)
