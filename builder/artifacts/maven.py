"""An AAR or jar, laid out as a Maven repository."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from builder.plan import AAR_SUFFIXES, Plan
from builder.recipe.schema import Aar, Jar
from builder.rendering import render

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


def modules_of(plan: Plan) -> dict[str, Coordinates]:
    """The jar's coordinates under `jar`, and each AAR's under the interface of its library."""
    modules = {}
    if isinstance(aar := plan.artifacts.get("aar"), Aar):
        stem = aar.maven.artifact or f"{plan.name}-tflite"
        for name in plan.aar_files():
            modules[name] = Coordinates(aar.maven.group, stem + AAR_SUFFIXES[name], plan.version)
    if isinstance(jar := plan.artifacts.get("jar"), Jar):
        artifact = jar.maven.artifact or f"{plan.name}-tflite-jvm"
        modules["jar"] = Coordinates(jar.maven.group, artifact, plan.version)
    return modules


def repository_files(
    plan: Plan, own: Coordinates, packaging: str, content: bytes, api: Coordinates | None = None
) -> dict[str, bytes]:
    stem = f"{own.folder}/{own.version}/{own.artifact}-{own.version}"
    pom = render("maven/pom.xml", own=own, packaging=packaging, api=api, name=plan.name)
    files = {f"{stem}.{packaging}": content, f"{stem}.pom": pom.encode()}
    return _with_checksums(files) | metadata_files(own, [own.version])


def metadata_files(module: Coordinates, versions: Sequence[str]) -> dict[str, bytes]:
    """`versions` are oldest first."""
    text = render(f"maven/{METADATA}", own=module, versions=versions)
    return _with_checksums({f"{module.folder}/{METADATA}": text.encode()})


def _with_checksums(files: Mapping[str, bytes]) -> dict[str, bytes]:
    sums = {f"{name}.sha1": hashlib.sha1(data).hexdigest().encode() for name, data in files.items()}
    return {**files, **sums}
