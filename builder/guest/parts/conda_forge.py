"""Finds the addresses of conda-forge's packages, for any platform."""

import asyncio
import os
import sys
import tempfile
from datetime import datetime, timezone
from typing import Any

from ..once import once
from .commands import InstallError, run
from .downloads import Download
from .messages import CondaPackages

# These tell the solver what the oldest system that we support provides.
_SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


def conda_downloads(packages: CondaPackages, solver: str) -> list[Download]:
    downloads = []
    for record in _solve(packages, *_rattler(solver)):
        name = record.name.normalized
        if name not in packages.without and (name in packages.only or not packages.only):
            digest = f"sha256:{record.sha256.hex()}"
            urls = (str(record.url),)
            downloads.append(
                Download(record.file_name, urls, digest, packages.placement, record.size)
            )
    return downloads


def _solve(packages: CondaPackages, rattler: Any, gateway: Any) -> list[Any]:
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    channel = f"{alias.rstrip('/')}/conda-forge" if alias else "conda-forge"
    virtual_packages = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _SYSTEM.items()
    ]
    published = datetime.fromisoformat(packages.published_before).replace(tzinfo=timezone.utc)
    solving = rattler.solve(
        [channel],
        packages.specs,
        gateway=gateway,
        platforms=[packages.subdir, "noarch"],
        virtual_packages=virtual_packages,
        exclude_newer=published,
    )
    try:
        return list(asyncio.run(solving))
    except Exception as error:  # Its errors have no common class.
        raise InstallError(f"conda-forge gave no {' '.join(packages.specs)}: {error}") from error


@once
def _rattler(requirement: str) -> tuple[Any, Any]:
    """Install the solver, and return it with the one gateway that reads each index."""
    folder = tempfile.mkdtemp()
    run("pip", "install", "--no-deps", "--no-compile", f"--target={folder}", requirement)
    sys.path.append(folder)
    import rattler

    return rattler, rattler.Gateway(cache_dir=tempfile.mkdtemp())
