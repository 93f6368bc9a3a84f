"""The wheel: a drop-in for the tflite-runtime package."""

import re
from pathlib import Path

from packaging.version import Version

from builder import op_list
from builder.artifacts import packing
from builder.artifacts.kind import Kind, Package
from builder.audit.archive import Members
from builder.audit.elf import read_elf
from builder.audit.libraries import read_libraries
from builder.audit.manylinux import oldest_glibc, parse_platform_tag
from builder.audit.wheel import audit_wheel, record_hash, wheel_tags
from builder.engine.container import WORK
from builder.pins import numpy_versions
from builder.plan import Plan
from builder.platforms import PLATFORMS
from builder.proof.runners import Runner, describe_target, on_target, own_folder
from builder.recipe.schema import Wheel
from builder.rendering import render
from builder.workspaces.job import PYTHON_MODULES, Binary

_PACKAGE = "tflite_runtime"
_EXTENSION = "_pywrap_tensorflow_interpreter_wrapper.so"


def wheel_version(plan: Plan) -> str:
    """A local version, so that the wheel meets any requirement on the stock package."""
    words = re.findall(r"[A-Za-z0-9]+", f"{plan.name}.{plan.version}")
    return str(Version(f"{plan.tree.version}+{'.'.join(words)}"))


def _binaries(_plan: Plan, options: Wheel) -> list[Binary]:
    return [Binary(arch, f"python{python}") for arch in options.archs for python in options.python]


def _pack(plan: Plan, options: Wheel, built: Path) -> list[Package]:
    return [_pack_one(plan, binary, built) for binary in _binaries(plan, options)]


def _pack_one(plan: Plan, binary: Binary, built: Path) -> Package:
    extension = (built / binary.path).read_bytes()
    python = str(binary.python)
    abi, glibc = f"cp{python.replace('.', '')}", oldest_glibc([read_elf(extension)])
    tag = f"{abi}-{abi}-manylinux_2_{glibc}_{binary.platform.arch}"
    version = wheel_version(plan)
    stem = f"{_PACKAGE}-{version}"
    licences = packing.licences(built, binary, "")
    values = {"plan": plan, "version": version, "tag": tag, "python": python, "licences": licences}
    files = {
        f"{_PACKAGE}/__init__.py": render("wheel/init.py", **values).encode(),
        **packing.files_in(built / PYTHON_MODULES, f"{_PACKAGE}/"),
        f"{_PACKAGE}/{_EXTENSION}": extension,
        f"{_PACKAGE}/{op_list.FILENAME}": packing.op_list(plan, [binary]),
        **{f"{stem}.dist-info/licenses/{name}": text for name, text in licences.items()},
        f"{stem}.dist-info/METADATA": render("wheel/METADATA", **values).encode(),
        f"{stem}.dist-info/WHEEL": render("wheel/WHEEL", **values).encode(),
    }
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},{record_hash(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    return Package(
        name=f"{stem}-{tag}.whl",
        content=packing.zip_bytes(files),
        platforms=(binary.platform,),
        symbols=packing.symbols(built, [binary], f"{abi}/{_EXTENSION}"),
    )


def _runners(wheel: Path, members: Members, engine_arch: str) -> list[Runner]:
    """One per NumPy. pip does the installing, so a tag that the target would refuse fails here."""
    tag = wheel_tags(wheel.name)[0]
    python = f"{tag.interpreter[2:3]}.{tag.interpreter[3:]}"
    promised, arch = parse_platform_tag(tag.platform)
    platform = PLATFORMS.get(f"linux-{arch}")
    if platform is None or python not in numpy_versions():
        return []
    package = min((n for n in members if n.endswith("/interpreter.py")), key=len, default=_PACKAGE)
    prefix = f"/opt/targets/{platform.arch}/python{python}"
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


WHEEL = Kind(_binaries, _pack, audit_wheel, _runners)
