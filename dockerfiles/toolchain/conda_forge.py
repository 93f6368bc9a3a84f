"""Installs conda-forge packages into a folder, for any platform."""

import asyncio
import os
import shutil
from collections.abc import Collection, Sequence
from datetime import datetime, timezone
from pathlib import Path

import rattler

OWN_SUBDIR = str(rattler.Subdir.current())
"""conda-forge's name for the machine that builds the image, such as linux-64."""


def install(
    specs: Sequence[str],
    prefix: Path,
    *,
    published_before: str,
    subdir: str = OWN_SUBDIR,
    glibc: str = "2.28",
    without: Collection[str] = (),
) -> None:
    """Install `specs` and their dependencies, less those named in `without`."""
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    channel = f"{alias.rstrip('/')}/conda-forge" if alias else "conda-forge"
    # Virtual packages tell the solver what the target's system provides.
    system = {"__glibc": glibc, "__linux": "4.18", "__unix": "0"}
    virtual_packages = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in system.items()
    ]

    async def solve_and_install() -> None:
        records = await rattler.solve(
            [channel],
            specs,
            platforms=[subdir, "noarch"],
            virtual_packages=virtual_packages,
            exclude_newer=datetime.fromisoformat(published_before).replace(tzinfo=timezone.utc),
        )
        await rattler.install(
            [record for record in records if record.name.normalized not in without],
            prefix,
            platform=rattler.Subdir(subdir),
            show_progress=False,
        )

    print(f"conda-forge: {' '.join(specs)} for {subdir}", flush=True)
    asyncio.run(solve_and_install())


def prune(root: Path, *patterns: str) -> None:
    """Delete what matches the patterns. Whatever stays is copied into the final image."""
    for pattern in patterns:
        for path in list(root.glob(pattern)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
