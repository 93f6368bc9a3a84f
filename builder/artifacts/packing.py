"""Archives whose bytes depend on nothing but their contents, and what goes into all of them."""

import gzip
import io
import tarfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from builder.compile.job import Binary
from builder.formats.op_list import ListedOp, OpList
from builder.planning.trimming.kernels import accepted_types
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.runtime_tables import RUNTIME_TYPES

_TAR_TIME = 318_211_200  # the same day as in a zip: 1 February 1980


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, date_time=(1980, 2, 1, 0, 0, 0))
            member.create_system = 3  # Unix, wherever we run
            member.external_attr = (0o100000 | _mode(name)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tar_gz_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=buffer, mode="wb", mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(content), _mode(name), _TAR_TIME
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def _mode(name: str) -> int:
    return 0o755 if name.endswith(".so") else 0o644


def files_in(folder: Path, prefix: str = "") -> dict[str, bytes]:
    """The files below `folder`, as members below `prefix`."""
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def licences(built: Path, binary: Binary, prefix: str) -> dict[str, bytes]:
    return files_in(built / binary.licences, prefix)


def symbols(built: Path, binaries: Iterable[Binary], filename: str) -> dict[str, bytes]:
    return {
        f"symbols/{b.platform.name}/{filename}.debug": (built / b.symbols).read_bytes()
        for b in binaries
    }


def op_list_json(build: PreparedBuild, binaries: Sequence[Binary], api: str | None = None) -> bytes:
    accepted = accepted_types(build.runtime.selection)
    listed = OpList(
        name=build.product.name,
        version=build.product.version,
        runtime=build.tree.version,
        xnnpack=build.runtime.selection.xnnpack,
        ops=[
            ListedOp(
                name=k.op,
                custom=k.custom,
                min_version=k.versions[0],
                max_version=k.versions[1],
                types=accepted.get(k),
            )
            for k in build.runtime.selection.kernels
        ]
        + [
            ListedOp(name=op, custom=True, min_version=1, max_version=1)
            for op in build.runtime.selection.flex_ops
        ],
        types=list(RUNTIME_TYPES),
        platforms=[binary.platform.name for binary in binaries],
        min_sdk=binaries[0].min_sdk,
        api=api,
    )
    return listed.model_dump_json(indent=1, exclude_none=True).encode() + b"\n"
