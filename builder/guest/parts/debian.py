"""Finds the addresses of Debian's packages, and of the files in its pool."""

import os
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ..once import once
from .commands import run
from .downloads import Download
from .messages import SUPPLIED_FOLDER, DebianPackage, InstallJob, PoolFile


def package_downloads(packages: Sequence[DebianPackage]) -> list[Download]:
    """Ask apt, which checks the signature of each index."""
    by_index = defaultdict(list)
    for package in packages:
        by_index[package.suite, package.arch].append(package)
    downloads = []
    for index, wanted in by_index.items():
        placements = {package.name: package.placement for package in wanted}
        versions = (f"{package.name}={package.version}" for package in wanted)
        listing = run(*_apt_for(*index), "download", "--print-uris", *versions)
        for url, name, size, digest in map(shlex.split, listing.splitlines()):
            placement = placements[name.partition("_")[0]]
            downloads.append(Download(name, (url,), digest, placement, int(size)))
    return downloads


def pool_download(file: PoolFile, job: InstallJob) -> Download:
    """The user's own copy comes first, then Debian's mirror, and then its snapshot archive."""
    name = PurePosixPath(file.path).name
    supplied = Path(SUPPLIED_FOLDER, name).absolute()
    urls = [supplied.as_uri()] if supplied.exists() else []
    if job.source_mirror:
        urls.append(f"{job.source_mirror.rstrip('/')}/{quote(name)}")
    for archive in (_mirror(), _snapshot_archive().replace("@SNAPSHOTID@", job.snapshot)):
        urls.append(f"{archive.rstrip('/')}/pool/main/{quote(file.path, safe='/+')}")
    return Download(
        name, tuple(urls), f"sha256:{file.sha256}", file.placement, copy_to=file.copy_to
    )


@once
def _apt_for(suite: str, arch: str) -> list[str]:
    """Return an apt command that has read one index, and leaves nothing in the image."""
    folder = Path(tempfile.mkdtemp())
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text(f"deb {_mirror()} {suite} main\n")
    options = {
        "APT::Architecture": arch,
        "APT::Architectures": arch,
        "APT::Sandbox::User": "root",
        "Acquire::Languages": "none",
        "Acquire::GzipIndexes": "false",
        "Acquire::https::CaInfo": os.environ["SSL_CERT_FILE"],
        "Dir::Cache::pkgcache": folder / "packages.bin",
        "Dir::Cache::srcpkgcache": "",
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::status": os.devnull,
    }
    apt = ["apt-get", *(f"--option={name}={value}" for name, value in options.items())]
    run(*apt, "update", "--error-on=any")
    return apt


@cache
def _mirror() -> str:
    if mirror := os.environ.get("DEBIAN_MIRROR"):
        return mirror
    uris = run("apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)")
    return next(uri for uri in uris.split() if "security" not in uri)


@cache
def _snapshot_archive() -> str:
    setting = "Acquire::Snapshots::URI::Origin::Debian"
    return run("apt-config", "dump", "--format=%v%n", setting).strip()
