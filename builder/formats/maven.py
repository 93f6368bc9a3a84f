"""An AAR or jar, laid out as a Maven repository."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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
        """Of all its versions."""
        return f"maven/{self.group.replace('.', '/')}/{self.artifact}"


def repository_files(
    product_name: str,
    own: Coordinates,
    packaging: str,
    content: bytes,
    api: Coordinates | None = None,
) -> dict[str, bytes]:
    stem = f"{own.folder}/{own.version}/{own.artifact}-{own.version}"
    pom = render("pom.xml", own=own, packaging=packaging, api=api, name=product_name)
    files = {f"{stem}.{packaging}": content, f"{stem}.pom": pom.encode()}
    return _with_checksums(files) | metadata_files(own, [own.version])


def metadata_files(module: Coordinates, versions: Sequence[str]) -> dict[str, bytes]:
    """`versions` are oldest first."""
    text = render(METADATA, own=module, versions=versions)
    return _with_checksums({f"{module.folder}/{METADATA}": text.encode()})


def _with_checksums(files: Mapping[str, bytes]) -> dict[str, bytes]:
    sums = {f"{name}.sha1": hashlib.sha1(data).hexdigest().encode() for name, data in files.items()}
    return {**files, **sums}
