"""Gathers the components of one artifact from the evidence in its binaries."""

from collections.abc import Iterable
from pathlib import Path

from builder.artifacts.components import catalogue
from builder.artifacts.components.evidence import examine_library, projects_in_archive
from builder.formats.manifest import ComponentRecord
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.parts.from_source import needs_math_part
from builder.toolchain.platforms import Platform


class Inventory:
    def __init__(self, build: PreparedBuild, components: Iterable[ComponentRecord]) -> None:
        self._build = build
        self._found = list(components)
        self.is_complete = True

    @property
    def components(self) -> list[ComponentRecord]:
        """A project appears twice only if two platforms have different builds of it."""
        unique = {(each.name, each.purl or ""): each for each in self._found}
        return [unique[key] for key in sorted(unique)]

    def add_interface(self) -> None:
        """The Python modules, Java classes and C headers beside a runtime are TensorFlow's."""
        self._found.append(catalogue.tensorflow(self._build))

    def add_library(self, debug_symbols: bytes, platform: Platform) -> None:
        evidence = examine_library(debug_symbols, platform)
        pinned = not self._build.runtime.workspace.downloads
        known = catalogue.known_components(self._build, platform, evidence.python, pinned=pinned)
        self._found += [known.get(name, ComponentRecord(name=name)) for name in evidence.projects]
        self.is_complete &= pinned and evidence.is_complete and evidence.projects <= known.keys()


def components_of_static_library(
    symbols_of_twin: Path, build: PreparedBuild, platform: Platform
) -> list[ComponentRecord]:
    """The archive holds what a shared library of the same code does, and its mathematics."""
    inventory = Inventory(build, [catalogue.musl_math()] if needs_math_part(platform) else [])
    inventory.add_library(symbols_of_twin.read_bytes(), platform)
    return inventory.components


def components_of_aot_library(
    library: bytes, build: PreparedBuild, platform: Platform
) -> list[ComponentRecord]:
    # It is built in the slim workspace, whichever tree the recipe's runtimes come from.
    known = catalogue.known_components(build, platform, pinned=True)
    projects = projects_in_archive(library, platform)
    return [catalogue.xla(), catalogue.our_code(), *(known[name] for name in projects)]
