"""Lays out an AAR or a jar as a Maven repository."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from packageurl import PackageURL

from builder.support.templates import template_renderer

render = template_renderer("builder.formats")

METADATA = "maven-metadata.xml"


@dataclass(frozen=True)
class Coordinates:
    group: str
    artifact: str
    version: str

    @property
    def folder(self) -> str:
        """Return the folder that holds all the module's versions."""
        return f"maven/{self.group.replace('.', '/')}/{self.artifact}"

    @property
    def gradle_line(self) -> str:
        return f'implementation("{self.group}:{self.artifact}:{self.version}")'

    def purl(self, packaging: str) -> str:
        """Return the module's package URL, in which a jar's type goes without saying."""
        qualifiers = {} if packaging == "jar" else {"type": packaging}
        return str(PackageURL("maven", self.group, self.artifact, self.version, qualifiers))


def repository_files(
    product_name: str,
    own: Coordinates,
    packaging: str,
    content: bytes,
    api: Coordinates | None = None,
) -> dict[str, bytes]:
    """Return the files of one version by path. `api` is a module that it depends on."""
    stem = f"{own.folder}/{own.version}/{own.artifact}-{own.version}"
    pom = render("pom.xml", own=own, packaging=packaging, api=api, name=product_name)
    files = {f"{stem}.{packaging}": content, f"{stem}.pom": pom.encode()}
    return _with_checksums(files) | metadata_files(own, [own.version])


def metadata_files(module: Coordinates, versions: Sequence[str]) -> dict[str, bytes]:
    """Return the files that list a module's `versions`, which are given oldest first."""
    releases = [version for version in versions if not version.endswith("SNAPSHOT")]
    text = render(METADATA, own=module, versions=versions, releases=releases)
    return _with_checksums({f"{module.folder}/{METADATA}": text.encode()})


def _with_checksums(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Maven checks each download against the .sha1 file beside it."""
    result = dict(files)
    for name, content in files.items():
        result[f"{name}.sha1"] = hashlib.sha1(content).hexdigest().encode()
    return result
