"""Installs a wheel in the container, and runs models on it."""

from collections.abc import Sequence
from pathlib import Path

from packaging.tags import Tag, compatible_tags, cpython_tags

from builder.artifacts.wheel.modules import interpreter_package
from builder.artifacts.wheel.tags import cpython_name, linux_targets, wheel_tags
from builder.containers.engine.container import WORK
from builder.planning.apis import PYTHON_API
from builder.toolchain.linux_targets import numpy_folder, python_on_target
from builder.toolchain.parts.python import python_parts
from builder.toolchain.pins import numpy_versions
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import runtime_libraries
from builder.verify.audit.libraries import readable_libraries
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.proof.native_runners import c_runner
from builder.verify.proof.runners import Runner, describe_target, own_folder


def wheel_runners(wheel: Path, members: Members, engine_arch: str) -> list[Runner]:
    """Run the Python API if the wheel has it, and otherwise any C library that it bundles."""
    tags = wheel_tags(wheel.name)
    targets = [
        target
        for target in linux_targets(tags)
        if target.libc != "musl" and f"linux-{target.architecture.name}" in PLATFORMS
    ]
    if not targets:
        return []
    target = targets[0]
    platform = PLATFORMS[f"linux-{target.architecture.name}"]
    libraries = readable_libraries(members)
    if package := interpreter_package(members):
        glibc = target.minor or oldest_glibc(libraries.values())
        pythons = pythons_to_prove(tags)
        return _python_runners(wheel, package, pythons, platform, glibc, engine_arch)
    for name in runtime_libraries(libraries):
        if not target.architecture.mismatch(libraries[name]):
            return [c_runner(members[name], libraries[name], {}, platform, engine_arch)]
    return []


def pythons_to_prove(tags: Sequence[Tag]) -> list[str]:
    """Choose the oldest Python that takes the wheel, and for the stable ABI the newest too."""
    accepting = [python for python in numpy_versions() if _accepts(python, tags)]
    is_stable = any(tag.abi == "abi3" for tag in tags)
    return list(dict.fromkeys(accepting[:1] + (accepting[-1:] if is_stable else [])))


def _accepts(python: str, tags: Sequence[Tag]) -> bool:
    platforms = [tag.platform for tag in tags]
    version, abi = tuple(map(int, python.split("."))), cpython_name(python)
    accepted = {*cpython_tags(version, [abi], platforms), *compatible_tags(version, abi, platforms)}
    return not accepted.isdisjoint(tags)


def _python_runners(
    wheel: Path,
    package: str,
    pythons: Sequence[str],
    platform: Platform,
    glibc: int,
    engine_arch: str,
) -> list[Runner]:
    """Make a runner for each Python and NumPy. They share one installation of the wheel."""
    folder = own_folder()
    sent_wheel, site = f"{folder}/{wheel.name}", f"{WORK}/{folder}/site"
    return [
        Runner(
            title=f"Python {python}, NumPy {numpy}, {describe_target(platform, engine_arch)}",
            setup=[_installing(sent_wheel, site, pythons[0], platform, glibc)],
            argv=[
                *python_on_target(platform, engine_arch, python, glibc=glibc),
                *("-m", "guest.run_python", package),
            ],
            environment={
                "PYTHONPATH": f"{WORK}:{site}:{numpy_folder(platform, python, numpy)}",
                "OPENBLAS_NUM_THREADS": "1",
            },
            files={sent_wheel: wheel},
            api=PYTHON_API,
            parts=python_parts(platform, engine_arch, python, glibc=glibc),
        )
        for python in pythons
        for numpy in numpy_versions()[python]
    ]


def _installing(wheel: str, site: str, python: str, platform: Platform, glibc: int) -> list[str]:
    """pip installs the wheel, so a tag that it refuses fails the proof."""
    # pip accepts only the tags that it is given, so it gets all that such a glibc can load.
    manylinux = [f"manylinux_2_{minor}" for minor in range(5, glibc + 1)]
    families = ["linux", "manylinux2014", *manylinux]
    return [
        *("pip", "install", "--no-index", "--no-deps", "--no-compile", f"--target={site}"),
        f"--python-version={python}",
        *(f"--platform={family}_{platform.linux_machine.machine}" for family in families),
        wheel,
    ]
