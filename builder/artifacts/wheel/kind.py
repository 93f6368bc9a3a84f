"""Packs the wheels of each architecture: one for every Python, or one for each that is named."""

import shlex
from email import message_from_bytes
from pathlib import Path

from packageurl import PackageURL
from packaging.requirements import Requirement
from packaging.tags import Tag
from packaging.version import Version

from builder.artifacts.kind import Kind, PackedArtifact
from builder.artifacts.runtime_files import licence_files, op_list_json, symbol_files
from builder.artifacts.stock import stock_wheel
from builder.artifacts.wheel.audit import audit_wheel
from builder.artifacts.wheel.modules import STOCK_EXTENSION
from builder.artifacts.wheel.options import LITERT, Wheel, distribution_name
from builder.artifacts.wheel.python_modules import python_modules
from builder.artifacts.wheel.runners import pythons_to_prove, wheel_runner_for_board, wheel_runners
from builder.artifacts.wheel.tags import cpython_name, linux_target
from builder.artifacts.wheel.writer import wheel_bytes
from builder.compile.job import PYTHON_MODULES, STABLE_ABI, Binary, python_interface
from builder.formats import op_list
from builder.formats.checks import Check
from builder.formats.manifest import RequirementRecord, SourceRecord
from builder.formats.product_version import pip_local_version
from builder.guest.parts.messages import Part
from builder.planning.runtime_plan import RuntimePlan
from builder.prepare.prepared_build import PreparedBuild
from builder.recipe.values import ANY_PYTHON
from builder.support.templates import template_renderer
from builder.toolchain.linux_targets import python_parts, root_of
from builder.toolchain.parts.python import stable_abi_headers
from builder.toolchain.pins import oldest_python, pins
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import read_elf
from builder.verify.audit.manylinux import oldest_glibc
from builder.verify.board.facts import BoardFacts
from builder.verify.proof.runners import ProofSite, Runner

render = template_renderer("builder.artifacts.wheel")


class WheelKind(Kind[Wheel]):
    suffix = ".whl"

    def image_parts(self, options: Wheel, runtime: RuntimePlan, engine_arch: str) -> list[Part]:
        parts = [] if runtime.workspace.is_upstream else [stable_abi_headers()]
        for platform, python in options.wheels(runtime):
            parts += root_of(platform).parts(engine_arch)
            for series in pythons_to_prove(_tags_for(python), platform, is_ours=True):
                parts += python_parts(platform, engine_arch, series)
        return parts

    def binaries(self, build: PreparedBuild, options: Wheel) -> list[Binary]:
        wheels = options.wheels(build.runtime)
        return list(dict.fromkeys(_extension(build, *wheel) for wheel in wheels))

    def pack(self, build: PreparedBuild, options: Wheel, built: Path) -> list[PackedArtifact]:
        return [
            _pack_wheel(build, options.package, _extension(build, platform, python), python, built)
            for platform, python in options.wheels(build.runtime)
        ]

    def own_sources(self, runtime: RuntimePlan) -> list[SourceRecord]:
        if not runtime.workspace.is_upstream:
            return []
        version = pins().pypi.headers["pybind11"]
        return [SourceRecord(name="pybind11", version=version, licence="BSD-3-Clause")]

    def recognises(self, members: Members) -> bool:
        return any(name.endswith(".dist-info/WHEEL") for name in members)

    def audit(self, filename: str, members: Members) -> list[Check]:
        return audit_wheel(filename, members)

    def runners(self, path: Path, members: Members, site: ProofSite) -> list[Runner]:
        return wheel_runners(path, members, site)

    def board_runner(
        self, path: Path, members: Members, site: ProofSite, board: BoardFacts
    ) -> Runner | str:
        return wheel_runner_for_board(path, members, site, board)


def wheel_version(build: PreparedBuild, package: str) -> str:
    """Name the product in a local version, so the wheel meets any requirement on the stock one."""
    local = pip_local_version(build.product.name, build.product.version)
    # As ai-edge-litert, the wheel has the version of the release that its kernels are held to.
    reference = pins().pypi.reference[distribution_name(LITERT)]
    stock = reference if package == LITERT else build.tree.version
    return str(Version(f"{stock}+{local}"))


def _extension(build: PreparedBuild, platform: Platform, python: str) -> Binary:
    """In the slim workspace, all the wheels of a platform hold the same extension."""
    is_upstream = build.runtime.workspace.is_upstream
    return Binary(platform, python_interface(python) if is_upstream else STABLE_ABI)


def _tags_for(python: str, platform: str = "linux") -> list[Tag]:
    if python == ANY_PYTHON:
        return [Tag(cpython_name(oldest_python()), "abi3", platform)]
    return [Tag(cpython_name(python), cpython_name(python), platform)]


def _platform_tag(platform: Platform, extension: bytes) -> str:
    machine = platform.linux_machine.machine
    if platform.sysroot:
        return f"linux_{machine}"  # It promises nothing of any other system.
    if platform.system == "musl":
        return f"musllinux_1_2_{machine}"
    # The tag comes from what the extension imports, so the wheel installs wherever it can run.
    manylinux = f"manylinux_2_{oldest_glibc([read_elf(extension)])}_{machine}"
    # pip knows no manylinux for some machines, such as armv6l.
    return manylinux if linux_target(manylinux) else f"linux_{machine}"


def _pack_wheel(
    build: PreparedBuild, package: str, binary: Binary, python: str, built: Path
) -> PackedArtifact:
    extension = (built / binary.path).read_bytes()
    extension_name = STOCK_EXTENSION + (".abi3.so" if python == ANY_PYTHON else ".so")
    (tag,) = _tags_for(python, _platform_tag(binary.platform, extension))
    version = wheel_version(build, package)
    modules = python_modules(package, built / PYTHON_MODULES)
    filename = f"{package}-{version}-{tag}.whl"
    members = {
        f"{package}/__init__.py": render("init.py", version=version).encode(),
        **{f"{package}/{name}": source for name, source in modules.items()},
        f"{package}/{extension_name}": extension,
        f"{package}/{op_list.FILENAME}": op_list_json(build, [binary]),
        **_dist_info_files(build, package, binary, python, built, tag),
    }
    return PackedArtifact(
        name=filename,
        content=wheel_bytes(filename, members),
        platforms=(binary.platform,),
        symbols=symbol_files(built, [binary], f"{tag.abi}/{extension_name}"),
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
    build: PreparedBuild, package: str, binary: Binary, python: str, built: Path, tag: Tag
) -> Members:
    version = wheel_version(build, package)
    licences = licence_files(built, binary)
    metadata = render(
        "METADATA",
        name=distribution_name(package),
        needs_ml_dtypes=_has_bfloat16_port(build),
        product=build.product,
        version=version,
        pythons=f">={oldest_python()}" if python == ANY_PYTHON else f"=={python}.*",
        licences=licences,
    )
    folder = f"{package}-{version}.dist-info"
    files = {f"{folder}/licenses/{name}": text for name, text in licences.items()}
    files[f"{folder}/METADATA"] = metadata.encode()
    files[f"{folder}/WHEEL"] = render("WHEEL", tag=str(tag)).encode()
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
