"""Packs one wheel for each architecture and Python."""

import shlex
from email import message_from_bytes
from pathlib import Path

from packageurl import PackageURL
from packaging.requirements import Requirement
from packaging.version import Version

from builder.artifacts.kind import Kind, PackedArtifact
from builder.artifacts.runtime_files import licence_files, op_list_json, symbol_files
from builder.artifacts.stock import stock_wheel
from builder.artifacts.wheel.audit import audit_wheel
from builder.artifacts.wheel.options import LITERT, Wheel, distribution_name
from builder.artifacts.wheel.python_modules import python_modules
from builder.artifacts.wheel.runners import wheel_runners
from builder.artifacts.wheel.writer import wheel_bytes
from builder.compile.job import PYTHON_MODULES, Binary, python_interface
from builder.formats import op_list
from builder.formats.checks import Check
from builder.formats.manifest import RequirementRecord, SourceRecord
from builder.formats.product_version import pip_local_version
from builder.prepare.prepared_build import PreparedBuild
from builder.support.templates import template_renderer
from builder.toolchain.pins import pins
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import read_elf
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.proof.runners import Runner

render = template_renderer("builder.artifacts.wheel")

_EXTENSION = "_pywrap_tensorflow_interpreter_wrapper.so"


class WheelKind(Kind[Wheel]):
    suffix = ".whl"

    def binaries(self, build: PreparedBuild, options: Wheel) -> list[Binary]:
        return [
            Binary(platform, python_interface(python))
            for platform, python in options.combinations()
        ]

    def pack(self, build: PreparedBuild, options: Wheel, built: Path) -> list[PackedArtifact]:
        binaries = self.binaries(build, options)
        return [_pack_wheel(build, options.package, binary, built) for binary in binaries]

    def own_sources(self) -> list[SourceRecord]:
        version = pins().pypi.headers["pybind11"]
        return [SourceRecord(name="pybind11", version=version, licence="BSD-3-Clause")]

    def recognises(self, members: Members) -> bool:
        return any(name.endswith(".dist-info/WHEEL") for name in members)

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_wheel(filename, members)

    def runners(self, path: Path, members: Members, engine_arch: str) -> list[Runner]:
        return wheel_runners(path, members, engine_arch)


def wheel_version(build: PreparedBuild, package: str) -> str:
    """Name the product in a local version, so the wheel meets any requirement on the stock one."""
    local = pip_local_version(build.product.name, build.product.version)
    # As ai-edge-litert, the wheel has the version of the release that its kernels are held to.
    reference = pins().pypi.reference[distribution_name(LITERT)]
    stock = reference if package == LITERT else build.tree.version
    return str(Version(f"{stock}+{local}"))


def _pack_wheel(build: PreparedBuild, package: str, binary: Binary, built: Path) -> PackedArtifact:
    extension = (built / binary.path).read_bytes()
    abi = "cp" + str(binary.python).replace(".", "")
    # The tag comes from what the extension imports, so the wheel installs wherever it can run.
    glibc = oldest_glibc([read_elf(extension)])
    tag = f"{abi}-{abi}-manylinux_2_{glibc}_{binary.platform.linux_machine.machine}"
    version = wheel_version(build, package)
    modules = python_modules(package, built / PYTHON_MODULES)
    filename = f"{package}-{version}-{tag}.whl"
    members = {
        f"{package}/__init__.py": render("init.py", version=version).encode(),
        **{f"{package}/{name}": source for name, source in modules.items()},
        f"{package}/{_EXTENSION}": extension,
        f"{package}/{op_list.FILENAME}": op_list_json(build, [binary]),
        **_dist_info_files(build, package, binary, built, tag),
    }
    return PackedArtifact(
        name=filename,
        content=wheel_bytes(filename, members),
        platforms=(binary.platform,),
        symbols=symbol_files(built, [binary], f"{abi}/{_EXTENSION}"),
        purl=str(PackageURL("pypi", None, package, version, {"file_name": filename})),
        requires=_requirements(members),
        install=shlex.join(["pip", "install", f"./{filename}"]),
        stock=stock_wheel(binary.platform),
    )


def _requirements(members: Members) -> list[RequirementRecord]:
    """List what the wheel's own metadata asks of pip."""
    (metadata,) = (
        message_from_bytes(content)
        for name, content in members.items()
        if name.endswith(".dist-info/METADATA")
    )
    python = RequirementRecord(
        name="python", versions=metadata["Requires-Python"], purl="pkg:generic/python"
    )
    packages = [
        RequirementRecord(
            name=package.name,
            versions=str(package.specifier),
            purl=str(PackageURL("pypi", None, package.name)),
        )
        for package in map(Requirement, metadata.get_all("Requires-Dist", []))
    ]
    return [python, *packages]


def _dist_info_files(
    build: PreparedBuild, package: str, binary: Binary, built: Path, tag: str
) -> Members:
    version = wheel_version(build, package)
    licences = licence_files(built, binary)
    metadata = render(
        "METADATA",
        name=distribution_name(package),
        needs_ml_dtypes=_has_bfloat16_port(build),
        product=build.product,
        version=version,
        python=binary.python,
        licences=licences,
    )
    folder = f"{package}-{version}.dist-info"
    files = {f"{folder}/licenses/{name}": text for name, text in licences.items()}
    files[f"{folder}/METADATA"] = metadata.encode()
    files[f"{folder}/WHEEL"] = render("WHEEL", tag=tag).encode()
    return files


def _has_bfloat16_port(build: PreparedBuild) -> bool:
    """NumPy has that type only through ml_dtypes, which no other model needs."""
    return any(
        port.type == "bfloat16"
        for model in build.runtime.models
        for entry in (model.summary.main, *model.summary.signatures)
        for port in entry.inputs + entry.outputs
    )


KIND = WheelKind()
