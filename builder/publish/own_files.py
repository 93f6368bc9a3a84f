"""The rule for deleting from a build's folder: a file goes only if we can show that we made it.

The proof is a valid manifest in that folder. It lists the artifacts and their companions, and the
summaries are always written beside it. Everything else is the user's, and is kept.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from builder.formats import manifest
from builder.formats.manifest import Manifest, read_manifest
from builder.publish import sbom
from builder.support.errors import InputError

REPORT = "report.html"
CHECKSUMS = "SHA256SUMS"
SUMMARIES = (manifest.FILENAME, REPORT, CHECKSUMS, sbom.FILENAME)


def listed_files(build: Manifest) -> set[str]:
    """Name every file of a build, by its path in the build's folder."""
    names = set(SUMMARIES)
    for artifact in build.artifacts:
        names |= {artifact.path, *artifact.companions}
    if build.tensorflow:
        names |= build.tensorflow.patches.keys()
    return names


def own_files(folder: Path) -> list[str]:
    """List the files that a build left in the folder, and that are still there.

    Only names that a walk finds count, so a manifest cannot point at anything outside its folder.
    """
    build = read_manifest(folder)
    listed = listed_files(build) if build else set()
    return [name for name in _files_in(folder) if name in listed]


def users_files(folder: Path) -> list[str]:
    return sorted(set(_files_in(folder)) - set(own_files(folder)))


def set_aside(folder: Path) -> Path:
    """Give the hidden name that a build's folder has while it is being removed."""
    return folder.with_name(f".{folder.name}.outgoing")


def finish_removal(folder: Path) -> None:
    """Delete our files from the folder that was set aside, and return the user's to `folder`.

    The manifest goes last, so a run that was killed halfway can be finished by calling this again.
    """
    outgoing = set_aside(folder)
    if not outgoing.is_dir():
        return
    ours = own_files(outgoing)
    remove_files(outgoing, [name for name in ours if name != manifest.FILENAME])
    for entry in sorted(outgoing.iterdir()):
        if entry.name not in ours or _is_folder(entry):
            folder.mkdir(exist_ok=True)
            _move_back(entry, folder / entry.name)
    (outgoing / manifest.FILENAME).unlink(missing_ok=True)
    outgoing.rmdir()


def remove_files(root: Path, names: Iterable[str]) -> None:
    """Delete these files, and each folder below `root` that is left empty by that."""
    for name in names:
        (root / name).unlink(missing_ok=True)
        for parent in PurePosixPath(name).parents[:-1]:
            if _is_folder(root / parent) and not any((root / parent).iterdir()):
                (root / parent).rmdir()


def obstructions(folder: Path, new_build: Path) -> list[str]:
    """List what the user has in the folder at the very places that a new build needs."""
    ours = set(own_files(folder))
    found = []
    for name in _entries_in(folder):
        wanted = new_build / name
        can_merge = _is_folder(folder / name) and wanted.is_dir()
        if name not in ours and wanted.exists() and not can_merge:
            found.append(name)
    return found


def _move_back(source: Path, destination: Path) -> None:
    if not os.path.lexists(destination):
        source.rename(destination)
    elif _is_folder(source) and _is_folder(destination):
        for entry in sorted(source.iterdir()):
            _move_back(entry, destination / entry.name)
        source.rmdir()
    else:
        raise InputError(
            f"{source} is not ours to delete, and cannot go back because {destination} exists.",
            "Move one of the two away, and run this again.",
        )


def _files_in(folder: Path) -> list[str]:
    return [name for name in _entries_in(folder) if not _is_folder(folder / name)]


def _entries_in(folder: Path) -> Iterator[str]:
    """Walk everything below the folder. A link counts as a file, and is never followed."""
    for parent, folder_names, file_names in os.walk(folder):
        for name in sorted(folder_names + file_names):
            yield Path(parent, name).relative_to(folder).as_posix()


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
