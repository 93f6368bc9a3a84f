"""Downloads, checks and unpacks the pinned sources: fetch_sources.py PINS.json ROOT.

Archives stay whole in ROOT/archives. The parts that the slim workspace compiles are unpacked into
ROOT/NAME without their Bazel packages, because that workspace brings its own.
"""

import hashlib
import http.client
import io
import json
import subprocess
import sys
import tarfile
import urllib.parse
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

ATTEMPTS = 2


@dataclass(frozen=True)
class SourcePackage:
    version: str
    file: str  # This is a path in Debian's pool.
    sha256: str
    strip: int = 1  # This many leading folders are dropped from each path.
    keep: Sequence[str] | None = None  # Only these paths are unpacked. None means all.


def archive_locations(snapshot: str) -> list[str]:
    """Ask apt for its Debian mirror, and for the snapshot archive to fall back on."""
    mirrors = _output("apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)")
    snapshots = _output(
        "apt-config", "dump", "--format=%v%n", "Acquire::Snapshots::URI::Origin::Debian"
    )
    mirror = next(uri for uri in mirrors.split() if "security" not in uri)
    return [mirror, snapshots.strip().replace("@SNAPSHOTID@", snapshot)]


def download(pool_file: str, sha256: str, locations: Sequence[str]) -> bytes:
    """The file's bytes, from the first location that has the right ones."""
    failures = {}
    for location in list(locations) * ATTEMPTS:
        url = f"{location.rstrip('/')}/pool/main/{urllib.parse.quote(pool_file, safe='/+')}"
        try:
            with urllib.request.urlopen(url, timeout=120) as response:
                content: bytes = response.read()
        except (OSError, http.client.HTTPException) as error:
            failures[url] = str(error)
            continue
        if hashlib.sha256(content).hexdigest() == sha256:
            return content
        failures[url] = f"its SHA-256 is not {sha256}"
    raise SystemExit("\n".join(f"cannot download {url}: {why}" for url, why in failures.items()))


def unpack(archive: Path, package: SourcePackage, destination: Path) -> None:
    content = archive.read_bytes()
    if archive.suffix == ".deb":
        content = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", archive])

    with tarfile.open(fileobj=io.BytesIO(content), mode="r|*") as tar:
        for member in tar:
            path = PurePosixPath(*PurePosixPath(member.name).parts[package.strip :])
            if member.isfile() and _is_kept(path, package.keep):
                member.name = str(path)
                tar.extract(member, destination, filter="data")


def _is_kept(path: PurePosixPath, keep: Sequence[str] | None) -> bool:
    name = str(path)
    if keep is None or name in keep:
        return True
    if path.name in ("BUILD", "BUILD.bazel"):
        return False
    return any(fnmatch(name, pattern) or fnmatch(name, f"{pattern}/*") for pattern in keep)


def _output(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def main(pins_file: Path, root: Path) -> None:
    pins = json.loads(pins_file.read_text())
    locations = archive_locations(pins["snapshot"])
    (root / "archives").mkdir(parents=True, exist_ok=True)
    for name, fields in pins["packages"].items():
        package = SourcePackage(**fields)
        print(f"source: {name} {package.version}", flush=True)
        archive = root / "archives" / PurePosixPath(package.file).name
        archive.write_bytes(download(package.file, package.sha256, locations))
        unpack(archive, package, root / name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
