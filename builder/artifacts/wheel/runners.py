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
    """One per NumPy. pip does the installing, so a tag that the target would refuse fails here."""
    tag = wheel_tags(wheel.name)[0]
    python = f"{tag.interpreter[2:3]}.{tag.interpreter[3:]}"
    promised, arch = parse_platform_tag(tag.platform)
    platform = PLATFORMS.get(f"linux-{arch}")
    if platform is None or python not in numpy_versions():
        return []
    package = min(
        (n for n in members if n.endswith("/interpreter.py")), key=len, default="tflite_runtime"
    )
    prefix = f"{image_paths.TARGETS}/{platform.arch}/python{python}"
    glibc = promised or oldest_glibc(read_libraries(members)[0].values())
    families = ["linux", "manylinux2014", *(f"manylinux_2_{n}" for n in range(5, glibc + 1))]

    def runner(numpy: str) -> Runner:
        folder = own_folder()
        site = f"{WORK}/{folder}/site"
        install = [
            *("pip", "install", "--no-index", "--no-deps", "--no-compile", f"--target={site}"),
            f"--python-version={python}",
            *(f"--platform={family}_{platform.arch}" for family in families),
            f"{folder}/{wheel.name}",
        ]
        return Runner(
            title=f"Python {python}, NumPy {numpy}, {describe_target(platform, engine_arch)}",
            setup=[install],
            argv=[
                *on_target(platform, engine_arch, [f"{prefix}/lib"], glibc=glibc),
                *(f"{prefix}/bin/python{python}", "-m", "guest.run_python"),
                package.partition("/")[0],
            ],
            environment={
                "PYTHONPATH": f"{WORK}:{site}:{prefix}/numpy-{numpy}",
                "OPENBLAS_NUM_THREADS": "1",
            },
            files={f"{folder}/{wheel.name}": wheel},
        )

    return [runner(numpy) for numpy in numpy_versions()[python]]
