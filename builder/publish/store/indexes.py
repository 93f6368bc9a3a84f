"""What lets pip and Maven read a store. Each function takes builds' folders, oldest first."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from builder.formats.maven import METADATA, Coordinates, metadata_files
from builder.support import atomic_files
from builder.support.templates import template_renderer

render = template_renderer("builder.publish")

_PROJECT = "tflite-runtime"


def write_simple_index(product: Path, builds: Sequence[Path]) -> None:
    """Write the two pages of a PEP 503 index, if the product has ever had a wheel."""
    wheels = {
        name: (f"../../{build.name}/{name}", digest)
        for build in builds
        for digest, name in _wheels_in(build)
    }
    index = product / "simple"
    if not wheels and not index.exists():
        return
    pages = {index / _PROJECT: wheels, index: {_PROJECT: (f"{_PROJECT}/", None)}}
    for folder, links in pages.items():
        page = render("store/simple.html", title=product.name, links=links)
        atomic_files.write_file(folder / "index.html", page.encode())


def _wheels_in(build: Path) -> list[tuple[str, str]]:
    """Give each wheel's digest and name."""
    sums = build / "SHA256SUMS"
    if not sums.is_file():
        return []
    return re.findall(r"(?m)^(\w+)  (.+\.whl)$", sums.read_text("utf-8"))


def write_maven(store: Path, builds: Sequence[Path], leaving: Sequence[Path]) -> None:
    """Make the store's Maven repository offer these builds, and no longer those that leave."""
    versions_by_module = defaultdict(list)
    for build in builds:
        for module in modules_in(build):
            versions_by_module[module].append(build.name)
            copy = store / module / build.name
            if not copy.exists():
                atomic_files.link_folder(build / module / build.name, copy)

    for module, versions in versions_by_module.items():
        _maven, *group, artifact = module.parts
        coordinates = Coordinates(".".join(group), artifact, versions[-1])
        for name, content in metadata_files(coordinates, versions).items():
            atomic_files.write_file(store / name, content)

    leaving_modules = {module for build in leaving for module in modules_in(build)}
    for module in leaving_modules - versions_by_module.keys():
        for metadata in (store / module).glob(f"{METADATA}*"):
            metadata.unlink()


def modules_in(build: Path) -> list[Path]:
    """Find each Maven module's folder, which is the same in the build and in the store."""
    return [path.parent.relative_to(build) for path in build.glob(f"maven/**/{METADATA}")]
