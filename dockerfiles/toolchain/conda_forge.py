"""Installs conda-forge packages into a folder, for any platform."""

import asyncio
import os
import platform
import shutil
from collections.abc import Collection, Sequence
from datetime import datetime, timezone
from pathlib import Path

import rattler

HOST_ARCH = platform.machine()
SUBDIRS = {"aarch64": "linux-aarch64", "x86_64": "linux-64"}


def install(
    specs: Sequence[str],
    prefix: Path,
    *,
    published_before: str,
    arch: str = HOST_ARCH,
    glibc: str = "2.28",
    without: Collection[str] = (),
) -> None:
    """Install `specs` and their dependencies, less those named in `without`."""
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    channel = f"{alias.rstrip('/')}/conda-forge" if alias else "conda-forge"
    system = {"__glibc": glibc, "__linux": "4.18", "__unix": "0"}

    async def solve_and_install() -> None:
        records = await rattler.solve(
            [channel],
            specs,
            platforms=[SUBDIRS[arch], "noarch"],
            virtual_packages=[
                rattler.GenericVirtualPackage(
                    rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
                )
                for name, version in system.items()
            ],
            exclude_newer=datetime.fromisoformat(published_before).replace(tzinfo=timezone.utc),
        )
        await rattler.install(
            [record for record in records if record.name.normalized not in without],
            prefix,
            platform=rattler.Platform(SUBDIRS[arch]),
            show_progress=False,
        )

    print(f"conda-forge: {' '.join(specs)} for {arch}", flush=True)
    asyncio.run(solve_and_install())


def prune(root: Path, *patterns: str) -> None:
    """Delete what matches the patterns. Every byte here is copied into the final image."""
    for pattern in patterns:
        for path in list(root.glob(pattern)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
