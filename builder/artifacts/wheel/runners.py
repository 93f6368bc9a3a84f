"""Installs a wheel in the container, and runs models on it."""

from pathlib import Path

from builder.artifacts.wheel.audit import wheel_tags
from builder.containers.engine.container import WORK
from builder.toolchain import image_paths
from builder.toolchain.pins import numpy_versions
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import Members
from builder.verify.audit.libraries import read_libraries
from builder.verify.audit.manylinux import oldest_glibc, parse_platform_tag
from builder.verify.proof.runners import Runner, describe_target, on_target, own_folder


def wheel_runners(wheel: Path, members: Members, engine_arch: str) -> list[Runner]:
    """Make a runner for each NumPy. pip installs the wheel, so a tag that it refuses fails here."""
    tag = wheel_tags(wheel.name)[0]
    python = f"{tag.interpreter[2:3]}.{tag.interpreter[3:]}"  # cp311 becomes 3.11.
    promised_glibc, arch = parse_platform_tag(tag.platform)
    platform = PLATFORMS.get(f"linux-{arch}")
    if platform is None or python not in numpy_versions():
        return []
    machine = platform.linux_machine.machine
    prefix = f"{image_paths.TARGETS}/{machine}/python{python}"
    glibc = promised_glibc or oldest_glibc(read_libraries(members)[0].values())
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
                _package_name(members),
            ],
            environment={
                "PYTHONPATH": f"{WORK}:{site}:{prefix}/numpy-{numpy}",
                "OPENBLAS_NUM_THREADS": "1",
            },
            files={f"{folder}/{wheel.name}": wheel},
        )

    return [runner(numpy) for numpy in numpy_versions()[python]]


def _package_name(members: Members) -> str:
    """The package that holds interpreter.py. Other people's wheels name it differently."""
    modules = [name for name in members if name.endswith("/interpreter.py")]
    outermost = min(modules, key=len, default="tflite_runtime")
    return outermost.partition("/")[0]
