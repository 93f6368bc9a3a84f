"""Downloads and checks the pinned NDK, and unpacks its toolchain: fetch_ndk.py PIN.json FOLDER."""

import hashlib
import http.client
import json
import shutil
import stat
import sys
import tempfile
import urllib.request
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

KEPT = ("source.properties", "NOTICE", "toolchains/llvm/prebuilt/linux-x86_64/")


@dataclass(frozen=True)
class NdkPin:
    url: str
    sha1: str


def download(url: str, sha1: str, file: IO[bytes]) -> None:
    digest = hashlib.sha1()
    try:
        with urllib.request.urlopen(url, timeout=120) as response:
            while chunk := response.read(1 << 20):
                digest.update(chunk)
                file.write(chunk)
    except (OSError, http.client.HTTPException) as error:
        raise SystemExit(f"cannot download {url}: {error}") from error
    if digest.hexdigest() != sha1:
        raise SystemExit(f"cannot download {url}: its SHA-1 is not {sha1}")


def unpack(file: IO[bytes], folder: Path) -> None:
    """Unpack by hand, because zipfile drops the modes and symbolic links that clang needs."""
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            name = "/".join(PurePosixPath(member.filename).parts[1:])
            if member.is_dir() or not name.startswith(KEPT):
                continue
            path = folder / name
            mode = member.external_attr >> 16  # A zip file keeps the Unix mode in the high half.
            path.parent.mkdir(parents=True, exist_ok=True)
            if stat.S_ISLNK(mode):
                path.symlink_to(archive.read(member).decode())
                continue
            with archive.open(member) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
            path.chmod(stat.S_IMODE(mode) | 0o644)


def main(pin_file: Path, folder: Path) -> None:
    pin = NdkPin(**json.loads(pin_file.read_text()))
    print(f"downloading {pin.url}", flush=True)
    with tempfile.TemporaryFile() as file:
        download(pin.url, pin.sha1, file)
        unpack(file, folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
