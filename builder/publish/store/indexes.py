"""What lets pip and Maven read a store. Each function takes builds' folders, oldest first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from builder.artifacts.wheel.options import LITERT, TFLITE_RUNTIME, distribution_name
from builder.formats.manifest import read_manifest
from builder.formats.maven import Coordinates, metadata_files
from builder.publish.own_files import own_files, remove_files
from builder.support import atomic_files
from builder.support.templates import template_renderer

render = template_renderer("builder.publish")

_PACKAGES = (TFLITE_RUNTIME, LITERT)


def write_simple_index(product: Path, builds: Sequence[Path]) -> None:
    """Write a PEP 503 index, with a page for each package that the product's wheels have had."""
    wheels = {
        name: (f"../../{build.name}/{name}", digest)
        for build in builds
        for digest, name in _wheels_in(build)
    }
    index = product / "simple"
    pages: dict[Path, Mapping[str, tuple[str, str | None]]] = {}
    for package in _PACKAGES:
        own = {name: link for name, link in wheels.items() if name.startswith(f"{package}-")}
        folder = index / distribution_name(package)
        if own or folder.exists():
            pages[folder] = own
    if pages:
        pages[index] = {folder.name: (f"{folder.name}/", None) for folder in pages}
    for folder, links in pages.items():
        page = render("store/simple.html", title=product.name, links=links)
        atomic_files.write_file(folder / "index.html", page.encode())


def _wheels_in(build: Path) -> list[tuple[str, str]]:
    """Give each wheel's digest and name."""
    published = read_manifest(build)
    artifacts = published.artifacts if published else []
    return [(file.sha256, file.path) for file in artifacts if file.path.endswith(".whl")]


def write_maven(store: Path, builds: Sequence[Path], leaving: Sequence[Path]) -> None:
    """Make the store's Maven repository offer these builds, and no longer those that leave."""
    versions_by_module = defaultdict(list)
    for build in builds:
        files = maven_files(build)
        for name in files:
            if not (store / name).exists():
                atomic_files.link_file(build / name, store / name)
        for module in set(map(_module_of, files)):
            versions_by_module[module].append(build.name)

    for module, versions in versions_by_module.items():
        for name, content in _metadata(module, versions).items():
            atomic_files.write_file(store / name, content)

    for build in leaving:
        abandoned = set(map(_module_of, maven_files(build))) - versions_by_module.keys()
        for module in abandoned:
            remove_files(store, _metadata(module, [build.name]))


def maven_files(build: Path) -> list[str]:
    """List the files that a build adds to the store's Maven repository, under the same paths."""
    paths = map(PurePosixPath, own_files(build))
    return [
        str(path) for path in paths if path.parts[0] == "maven" and path.parent.name == build.name
    ]


def _module_of(maven_file: str) -> PurePosixPath:
    """Give the folder that holds every version of the file's module."""
    return PurePosixPath(maven_file).parents[1]


def _metadata(module: PurePosixPath, versions: Sequence[str]) -> dict[str, bytes]:
    _maven, *group, artifact = module.parts
    return metadata_files(Coordinates(".".join(group), artifact, versions[-1]), versions)
