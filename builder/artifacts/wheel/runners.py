"""Installs a wheel in the container, and runs models on it."""

from collections.abc import Sequence
from pathlib import Path

from packaging.tags import Tag, compatible_tags, cpython_tags

from builder.artifacts.wheel.modules import interpreter_package
from builder.artifacts.wheel.tags import linux_targets, wheel_tags
from builder.containers.engine.container import WORK
from builder.planning.apis import PYTHON_API
from builder.toolchain import image_paths
from builder.toolchain.pins import numpy_versions
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import runtime_libraries
from builder.verify.audit.libraries import readable_libraries
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.proof.native_runners import c_runner
from builder.verify.proof.runners import Runner, describe_target, on_target, own_folder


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
        python = _oldest_python(tags)
        return (
            _python_runners(wheel, package, python, platform, glibc, engine_arch) if python else []
        )
    for name in runtime_libraries(libraries):
        if not target.architecture.mismatch(libraries[name]):
            return [c_runner(members[name], libraries[name], {}, platform, engine_arch)]
    return []


def _oldest_python(tags: Sequence[Tag]) -> str | None:
    """Choose among the image's Pythons. An abi3 or py3 wheel suits several."""
    platforms = [tag.platform for tag in tags]
    for python in numpy_versions():
        version = tuple(map(int, python.split(".")))
        abi = "cp" + python.replace(".", "")
        accepted = {
            *cpython_tags(version, [abi], platforms),
            *compatible_tags(version, abi, platforms),
        }
        if accepted.intersection(tags):
            return python
    return None


def _python_runners(
    wheel: Path, package: str, python: str, platform: Platform, glibc: int, engine_arch: str
) -> list[Runner]:
    """Make a runner for each NumPy. pip installs the wheel, so a tag that it refuses fails here."""
    machine = platform.linux_machine.machine
    prefix = f"{image_paths.TARGETS}/{machine}/python{python}"
    # pip accepts only the tags that it is given, so it gets all that such a glibc can load.
    manylinux = [f"manylinux_2_{minor}" for minor in range(5, glibc + 1)]
    families = ["linux", "manylinux2014", *manylinux]

    def runner(numpy: str) -> Runner:
        folder = own_folder()
        site = f"{WORK}/{folder}/site"
        install = [
            *("pip", "install", "--no-index", "--no-deps", "--no-compile", f"--target={site}"),
            f"--python-version={python}",
            *(f"--platform={family}_{machine}" for family in families),
            f"{folder}/{wheel.name}",
        ]
        return Runner(
            title=f"Python {python}, NumPy {numpy}, {describe_target(platform, engine_arch)}",
            setup=[install],
            argv=[
                *on_target(platform, engine_arch, [f"{prefix}/lib"], glibc=glibc),
                *(f"{prefix}/bin/python{python}", "-m", "guest.run_python"),
                package,
            ],
            environment={
                "PYTHONPATH": f"{WORK}:{site}:{prefix}/numpy-{numpy}",
                "OPENBLAS_NUM_THREADS": "1",
            },
            files={f"{folder}/{wheel.name}": wheel},
            api=PYTHON_API,
        )

    return [runner(numpy) for numpy in numpy_versions()[python]]
