"""Opens the files that a user names. A path may lead to a pipe or a device, or round in a loop."""

import errno
import os
import stat
from pathlib import Path
from typing import IO

from builder.support.errors import InputError

_LONGEST_PATH_SHOWN = 400

_KINDS_OF_FILE = {
    stat.S_IFDIR: "a folder",
    stat.S_IFIFO: "a pipe",
    stat.S_IFSOCK: "a socket",
    stat.S_IFCHR: "a device",
    stat.S_IFBLK: "a device",
}


def open_file(path: Path, remedy: str) -> IO[bytes]:
    """Open a regular file. Anything else is refused unopened, since opening a pipe can hang."""
    shown = str(path)[:_LONGEST_PATH_SHOWN]
    try:
        if kind := _KINDS_OF_FILE.get(stat.S_IFMT(path.stat().st_mode)):
            raise InputError(f"{shown} is {kind}, not a file.", remedy)
        return path.open("rb")
    except OSError as error:
        raise bad_path(error) or InputError(
            f"Cannot read {shown}: {error.strerror}.", remedy
        ) from error


def read_file(path: Path, most_bytes: int, remedy: str) -> bytes:
    with open_file(path, remedy) as file:
        size = file_size(file)
        if size > most_bytes:
            raise InputError(f"{path} is larger than {most_bytes:,} bytes.", remedy)
        return file.read(size)


def file_size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def real_path(path: Path) -> Path:
    """Follow every link. Unlike Path.resolve, this does not raise if they form a loop."""
    return Path(os.path.realpath(path))


def bad_path(error: OSError) -> InputError | None:
    """Explain an error that comes from a path at which no file could ever be."""
    shown = str(error.filename)[:_LONGEST_PATH_SHOWN]
    if error.errno == errno.ELOOP:
        return InputError(f"{shown} leads into a loop of symbolic links.", "Mend the link.")
    if error.errno == errno.ENAMETOOLONG:
        return InputError(f"{shown} is too long a name for a file.", "Check the path.")
    return None
