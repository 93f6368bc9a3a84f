"""Downloads Bazel, checked against its published SHA-256: fetch_bazel.py PIN.json PATH."""

import hashlib
import http.client
import json
import platform
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class BazelDownload:
    version: str
    url: str  # It has {version} and {arch} in it.


def read(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=120) as response:
            return bytes(response.read())
    except (OSError, http.client.HTTPException) as error:
        raise SystemExit(f"cannot download {url}: {error}") from error


def main(pin_file: Path, destination: Path) -> None:
    pin = BazelDownload(**json.loads(pin_file.read_text()))
    # Bazel runs on the engine's own machine, and its releases call aarch64 arm64.
    arch = platform.machine().replace("aarch64", "arm64")
    url = pin.url.format(version=pin.version, arch=arch)
    expected = read(f"{url}.sha256").decode().partition(" ")[0].strip()
    program = read(url)
    if hashlib.sha256(program).hexdigest() != expected:
        raise SystemExit(f"cannot download {url}: its SHA-256 is not {expected}")
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.write_bytes(program)
    destination.chmod(0o755)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
