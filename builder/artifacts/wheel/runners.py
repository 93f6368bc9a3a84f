"""Installs a wheel in the container or on a board, and runs models on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import Tag, compatible_tags, cpython_tags

from builder.artifacts.wheel.modules import installed_path, interpreter_package
from builder.artifacts.wheel.tags import cpython_minor, cpython_name, linux_targets, wheel_tags
from builder.containers.engine.container import WORK
from builder.formats.op_list import find_op_list
from builder.planning.apis import PYTHON_API
from builder.toolchain.linux_targets import root_of
from builder.toolchain.parts.linux import emulator_parts
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import runtime_libraries
from builder.verify.audit.libraries import readable_libraries
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.audit.systems import libc_of
from builder.verify.board.facts import BoardFacts
from builder.verify.proof.native_runners import Linkable, c_runner_for_board, c_runners
from builder.verify.proof.runners import ProofSite, Runner, own_folder, with_sysroot


@dataclass(frozen=True)
class _LinuxWheel:
    tags: Sequence[Tag]
    platform: Platform
    glibc: int  # It needs glibc 2.N, or N is 0.
    package: str | None  # This package has the Python API, if any does.
    c_library: Linkable | None


def wheel_runners(path: Path, members: Members, site: ProofSite) -> list[Runner]:
    """Run the Python API if the wheel has it, and otherwise any C library that it bundles."""
    wheel = _read_wheel(path, members)
    if wheel is None:
        return []
    platform = site.fit(wheel.platform, members)
    if wheel.package:
        pythons = pythons_to_prove(wheel.tags, platform, is_ours=bool(find_op_list(members)))
        return _python_runners(path, wheel, platform, pythons, site.engine_arch)
    return c_runners(wheel.c_library, platform, site.engine_arch) if wheel.c_library else []


def wheel_runner_for_board(
    path: Path, members: Members, site: ProofSite, board: BoardFacts
) -> Runner | str:
    """The wheel is unpacked beside the models, so the board's own packages stay as they are."""
    wheel = _read_wheel(path, members)
    if wheel is None or wheel.platform.name != board.platform.name:
        platform = wheel.platform.name if wheel else "another system"
        return f"it is for {platform}, and the board is {board.platform.name}"
    if board.glibc and board.glibc < wheel.glibc:
        return f"it needs glibc 2.{wheel.glibc}, and the board has 2.{board.glibc}"
    if not wheel.package:
        if wheel.c_library is None:
            return "it has neither the Python API nor the C API"
        return c_runner_for_board(wheel.c_library, wheel.platform, site.engine_arch)
    if board.python is None:
        return "the board has no python3"
    if not _accepts(board.python, wheel.tags):
        return f"pip would not install it into the board's Python {board.python}"
    folder = own_folder()
    return Runner(
        title=f"Python {board.python}",
        argv=["python3", "-B", "-m", "guest.run_python", wheel.package],
        environment={"PYTHONPATH": folder},
        files={f"{folder}/{installed_path(name)}": content for name, content in members.items()},
        api=PYTHON_API,
    )


def pythons_to_prove(tags: Sequence[Tag], platform: Platform, *, is_ours: bool) -> list[str]:
    """Choose the oldest Python that takes the wheel, and for the stable ABI the newest too."""
    offered = list(root_of(platform).numpy_versions())
    accepting = [python for python in offered if _accepts(python, tags)]
    if is_ours and not accepting:
        # Most roots have one Python. Our extension is the same file for all, so that one serves.
        return offered[:1]
    is_stable = any(tag.abi == "abi3" for tag in tags)
    return list(dict.fromkeys(accepting[:1] + (accepting[-1:] if is_stable else [])))


def _read_wheel(path: Path, members: Members) -> _LinuxWheel | None:
    """Return None unless the wheel is for a platform of the table."""
    tags, libraries = wheel_tags(path.name), readable_libraries(members)
    has_musl = any(libc_of(library) == "musl" for library in libraries.values())
    for target in linux_targets(tags):
        is_musl = target.libc == "musl" or (target.libc is None and has_musl)
        platform = PLATFORMS.get(f"{'musl' if is_musl else 'linux'}-{target.architecture.name}")
        if platform is None:
            continue
        linkable = (
            Linkable.shared(members[name], libraries[name], {})
            for name in runtime_libraries(libraries)
            if not target.architecture.mismatch(libraries[name])
        )
        glibc = 0 if is_musl else target.minor or oldest_glibc(libraries.values())
        return _LinuxWheel(
            tags, platform, glibc, interpreter_package(members), next(linkable, None)
        )
    return None


def _accepts(python: str, tags: Sequence[Tag]) -> bool:
    platforms = [tag.platform for tag in tags]
    version, abi = tuple(map(int, python.split("."))), cpython_name(python)
    accepted = {*cpython_tags(version, [abi], platforms), *compatible_tags(version, abi, platforms)}
    return not accepted.isdisjoint(tags)


def _python_runners(
    path: Path, wheel: _LinuxWheel, platform: Platform, pythons: Sequence[str], engine_arch: str
) -> list[Runner]:
    """Try each Python and NumPy on one processor, and the first pair on the oldest as well."""
    if not pythons:
        return []
    root = root_of(platform)
    first_target, *older = root.python_targets(engine_arch)
    pairs = [(series, numpy) for series in pythons for numpy in root.numpy_versions()[series]]
    trials = [(first_target, *pair) for pair in pairs] + [(each, *pairs[0]) for each in older]

    # They all share one installation of the wheel.
    folder = own_folder()
    sent_wheel, site = f"{folder}/{path.name}", f"{WORK}/{folder}/site"
    runners = []
    for target, series, numpy in trials:
        python = root.python(target, series, numpy, wheel.glibc)
        runner = Runner(
            title=f"Python {series}, NumPy {numpy}, {target}",
            setup=[_installing(wheel, sent_wheel, site, pythons[0])],
            argv=[*python.command, "-m", "guest.run_python", str(wheel.package)],
            environment={
                "PYTHONPATH": f"{WORK}:{site}:{python.packages}",
                "OPENBLAS_NUM_THREADS": "1",
            },
            files={sent_wheel: path},
            api=PYTHON_API,
            parts=[*python.parts, *emulator_parts(target)],
        )
        runners.append(runner)
    return with_sysroot(runners, platform)


def _installing(wheel: _LinuxWheel, file: str, site: str, python: str) -> list[str]:
    """pip installs the wheel, so a tag that it refuses fails the proof."""
    if not _accepts(python, wheel.tags):
        python = f"3.{cpython_minor(wheel.tags[0])}"
    # pip accepts only the tags that it is given, so it gets all that such a C library can load.
    families = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(5, wheel.glibc + 1))]
    if wheel.platform.system == "musl":
        families = ["musllinux_1_1", "musllinux_1_2"]
    machine = wheel.platform.linux_machine.machine
    return [
        *("pip", "install", "--no-index", "--no-deps", "--no-compile", f"--target={site}"),
        f"--python-version={python}",
        *(f"--platform={family}_{machine}" for family in ("linux", *families)),
        file,
    ]
