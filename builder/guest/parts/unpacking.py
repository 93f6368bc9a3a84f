"""Unpacks the wanted files of an archive, straight into their place."""

import re
import zipfile
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from .commands import InstallError, run
from .messages import Placement

# pip installs what is in these folders as if it were at the top of the wheel.
_SITE_FOLDER = re.compile(r"^[^/]+\.data/(purelib|platlib)/")


def unpack(archive: Path, placement: Placement) -> None:
    Path(placement.folder).mkdir(parents=True, exist_ok=True)
    if archive.suffix == ".whl":
        _unpack_wheel(archive, placement)
    elif archive.suffix == ".conda":
        _unpack_tar(_payload_of_conda_package(archive), placement)
    elif archive.suffix == ".deb":
        _unpack_tar(_payload_of_debian_package(archive), placement)
    else:
        _unpack_tar(archive, placement)


def _unpack_tar(archive: Path, placement: Placement) -> None:
    """GNU tar is several times faster than Python's module at skipping thousands of files."""
    top = _leading_folders(archive, placement.strip)
    # Once a folder has matched, tar finds nothing more for a pattern that lies inside it.
    outermost = [
        pattern
        for pattern in placement.keep
        if not any(str(parent) in placement.keep for parent in PurePosixPath(pattern).parents)
    ]
    run(
        *("tar", "--extract", "--file", archive, "--directory", placement.folder),
        *("--no-same-owner", "--keep-directory-symlink", "--no-overwrite-dir"),
        *("--wildcards", "--anchored", f"--strip-components={len(top)}"),
        *(f"--exclude={'/'.join([*top, pattern])}" for pattern in placement.drop),
        *("/".join([*top, pattern]) for pattern in outermost),
    )


def _leading_folders(archive: Path, count: int) -> list[str]:
    """Name the folders that every path starts with. Some archives have a dot before them."""
    first_path = run("sh", "-c", 'tar --list --file "$0" | head --lines=1', archive).strip()
    names = first_path.split("/")
    return names[: count + 1] if names[0] == "." else names[:count]


def _payload_of_conda_package(package: Path) -> Path:
    with zipfile.ZipFile(package) as archive:
        (name,) = (name for name in archive.namelist() if name.startswith("pkg-"))
        return Path(archive.extract(name, package.parent))


def _payload_of_debian_package(package: Path) -> Path:
    """A package is an `ar` archive, in which each member follows a header of 60 bytes."""
    with package.open("rb") as file:
        file.seek(len("!<arch>\n"))
        while header := file.read(60):
            name, size = header[:16].decode().strip(" /"), int(header[48:58])
            content = file.read(size + size % 2)[:size]
            if name.startswith("data.tar"):
                payload = package.with_name(name)
                payload.write_bytes(content)
                return payload
    raise InstallError(f"{package.name} holds no files.")


def _unpack_wheel(wheel: Path, placement: Placement) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            member.filename = _SITE_FOLDER.sub("", member.filename)
            is_kept = not placement.keep or _matches(member.filename, placement.keep)
            if is_kept and not member.is_dir() and not _matches(member.filename, placement.drop):
                # zipfile's own way of making folders fails if another thread makes one first.
                Path(placement.folder, member.filename).parent.mkdir(parents=True, exist_ok=True)
                archive.extract(member, placement.folder)


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) or fnmatch(name, f"{pattern}/*") for pattern in patterns)
