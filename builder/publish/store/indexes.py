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
    """PEP 503."""
    links = {
        name: (f"../../{build.name}/{name}", digest)
        for build in builds
        for sums in build.glob("SHA256SUMS")
        for digest, name in re.findall(r"(?m)^(\w+)  (.+\.whl)$", sums.read_text("utf-8"))
    }
    if links or (product / "simple").exists():
        pages = {f"simple/{_PROJECT}": links, "simple": {_PROJECT: (f"{_PROJECT}/", None)}}
        for folder, listed in pages.items():
            page = render("store/simple.html", title=product.name, links=listed)
            atomic_files.write_file(product / folder / "index.html", page.encode())


def write_maven(store: Path, builds: Sequence[Path], leaving: Sequence[Path]) -> None:
    versions = defaultdict(list)
    for build in builds:
        for module in modules_in(build):
            versions[module].append(build.name)
            if not (store / module / build.name).exists():
                atomic_files.link_folder(build / module / build.name, store / module / build.name)
    for module, listed in versions.items():
        coordinates = Coordinates(".".join(module.parts[1:-1]), module.name, listed[-1])
        for name, content in metadata_files(coordinates, listed).items():
            atomic_files.write_file(store / name, content)
    for module in {module for build in leaving for module in modules_in(build)} - versions.keys():
        for metadata in (store / module).glob(f"{METADATA}*"):
            metadata.unlink()


def modules_in(build: Path) -> list[Path]:
    """Each Maven module's folder, which is the same in the build and in the store."""
    return [path.parent.relative_to(build) for path in build.glob(f"maven/**/{METADATA}")]
