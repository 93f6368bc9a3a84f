"""How a wheel is packed."""

import re
from pathlib import Path

from packaging.version import Version

from builder.artifacts import packing
from builder.artifacts.kind import Kind, Package
from builder.artifacts.wheel.audit import audit_wheel, record_hash
from builder.artifacts.wheel.options import Wheel
from builder.artifacts.wheel.runners import wheel_runners
from builder.compile.job import PYTHON_MODULES, Binary
from builder.formats import op_list
from builder.formats.checks import Check
from builder.formats.manifest import SourceRecord
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.toolchain.pins import pins
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import read_elf
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.proof.runners import Runner

render = template_renderer("builder.artifacts.wheel")

_PACKAGE = "tflite_runtime"
_EXTENSION = "_pywrap_tensorflow_interpreter_wrapper.so"


class WheelKind(Kind[Wheel]):
    suffix = ".whl"

    def binaries(self, build: PreparedBuild, options: Wheel) -> list[Binary]:
        return [
            Binary(arch, f"python{python}") for arch in options.archs for python in options.python
        ]

    def pack(self, build: PreparedBuild, options: Wheel, built: Path) -> list[Package]:
        return [_pack_one(build, binary, built) for binary in self.binaries(build, options)]

    def own_sources(self) -> list[SourceRecord]:
        version = pins().pypi.headers["pybind11"]
        return [SourceRecord(name="pybind11", version=version, licence="BSD-3-Clause")]

    def recognises(self, members: Members) -> bool:
        return any(name.endswith(".dist-info/WHEEL") for name in members)

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_wheel(filename, members)

    def runners(self, path: Path, members: Members, engine_arch: str) -> list[Runner]:
        return wheel_runners(path, members, engine_arch)


def wheel_version(build: PreparedBuild) -> str:
    """A local version, so that the wheel meets any requirement on the stock package."""
    words = re.findall(r"[A-Za-z0-9]+", f"{build.product.name}.{build.product.version}")
    return str(Version(f"{build.tree.version}+{'.'.join(words)}"))


def _pack_one(build: PreparedBuild, binary: Binary, built: Path) -> Package:
    extension = (built / binary.path).read_bytes()
    python = str(binary.python)
    abi, glibc = f"cp{python.replace('.', '')}", oldest_glibc([read_elf(extension)])
    tag = f"{abi}-{abi}-manylinux_2_{glibc}_{binary.platform.arch}"
    version = wheel_version(build)
    stem = f"{_PACKAGE}-{version}"
    licences = packing.licences(built, binary, "")
    values = {
        "product": build.product,
        "version": version,
        "tag": tag,
        "python": python,
        "licences": licences,
    }
    files = {
        f"{_PACKAGE}/__init__.py": render("init.py", **values).encode(),
        **packing.files_in(built / PYTHON_MODULES, f"{_PACKAGE}/"),
        f"{_PACKAGE}/{_EXTENSION}": extension,
        f"{_PACKAGE}/{op_list.FILENAME}": packing.op_list_json(build, [binary]),
        **{f"{stem}.dist-info/licenses/{name}": text for name, text in licences.items()},
        f"{stem}.dist-info/METADATA": render("METADATA", **values).encode(),
        f"{stem}.dist-info/WHEEL": render("WHEEL", **values).encode(),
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


KIND = WheelKind()
