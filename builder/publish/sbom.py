"""The manifest as a CycloneDX 1.6 bill of materials. It has no clock in it, so it reproduces."""

import json
import uuid
from collections.abc import Iterable
from typing import Any

from packageurl import PackageURL

from builder.formats.manifest import (
    ArtifactRecord,
    ComponentRecord,
    ConversionRecord,
    Manifest,
    ModelRecord,
    RequirementRecord,
    TreeRecord,
)
from builder.support.digests import data_digest

FILENAME = "sbom.cdx.json"

_Json = dict[str, Any]


def sbom_for(manifest: Manifest) -> bytes:
    product_purl = PackageURL("generic", None, manifest.name, manifest.version)
    product = _component(
        "application", manifest.name, version=manifest.version, purl=str(product_purl)
    )
    artifacts = sorted(manifest.artifacts, key=lambda artifact: artifact.path)
    files = [_file(artifact, manifest) for artifact in artifacts]
    models = [*map(_model, manifest.models), *map(_model, manifest.conversions)]

    components = [*files, *models]
    dependencies = [_edges(product, [*files, *models])]
    compositions = []
    for artifact, file in zip(artifacts, files, strict=True):
        parts = _parts_of(artifact, manifest)
        components += parts
        dependencies.append(_edges(file, parts))
        compositions.append({"aggregate": artifact.composition, "dependencies": [file["bom-ref"]]})

    tool = {"type": "application", "name": "tflite-builder", "version": manifest.builder}
    body = {
        "metadata": {"component": product, "tools": {"components": [tool]}},
        "components": list({each["bom-ref"]: each for each in components}.values()),
        "dependencies": dependencies,
        "compositions": compositions,
    }
    serial = uuid.uuid5(uuid.NAMESPACE_OID, data_digest(body))
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": serial.urn}
    return json.dumps({**head, "version": 1, **body}, indent=1).encode() + b"\n"


def _parts_of(artifact: ArtifactRecord, manifest: Manifest) -> list[_Json]:
    # An AOT library holds its models. A runtime is only built for them.
    compiled_in = {each.model for each in artifact.classes}
    return [
        *(_library(component, manifest.tensorflow) for component in artifact.components),
        *map(_requirement, artifact.requires),
        *(_model(model) for model in manifest.conversions if model.name in compiled_in),
    ]


def _edges(component: _Json, parts: Iterable[_Json]) -> _Json:
    return {"ref": component["bom-ref"], "dependsOn": sorted({part["bom-ref"] for part in parts})}


def _file(artifact: ArtifactRecord, manifest: Manifest) -> _Json:
    download = {"file_name": artifact.path}
    purl = artifact.purl or PackageURL("generic", None, manifest.name, manifest.version, download)
    return _component(
        "file", artifact.path, artifact.sha256, version=manifest.version, purl=str(purl)
    )


def _model(model: ModelRecord | ConversionRecord) -> _Json:
    return _component("machine-learning-model", model.name, model.sha256)


def _library(component: ComponentRecord, tree: TreeRecord | None) -> _Json:
    return _component(
        "library",
        component.name,
        component.sha256,
        version=component.version,
        description=component.note,
        licenses=[{"expression": component.licence}] if component.licence else None,
        purl=component.purl,
        pedigree=_pedigree(tree) if tree and component.name == "tensorflow" else None,
    )


def _pedigree(tree: TreeRecord) -> _Json:
    """Say how the recipe's tree differs from the pinned one."""
    pedigree: _Json = {}
    if tree.origin:
        pedigree["commits"] = [{"uid": tree.commit or tree.content}]
        pedigree["notes"] = f"From {tree.origin}"
    if tree.patches:
        pedigree["patches"] = [{"type": "unofficial", "diff": {"url": url}} for url in tree.patches]
    return pedigree


def _requirement(requirement: RequirementRecord) -> _Json:
    # CycloneDX 1.6 has no field for a range of versions, or for a package that is not included.
    return _component(
        "library",
        requirement.name,
        description="It is needed at run time, and is not included.",
        scope="required",
        purl=requirement.purl,
        properties=[{"name": "tflite-builder:requires", "value": requirement.versions}],
    )


def _component(kind: str, name: str, sha256: str | None = None, **fields: object) -> _Json:
    """The reference has a digest of all the rest, so only equal components share one."""
    fields["hashes"] = [{"alg": "SHA-256", "content": sha256}] if sha256 else None
    known = {"type": kind, "name": name, **{key: value for key, value in fields.items() if value}}
    return {"bom-ref": f"{name}:{data_digest(known)[:12]}", **known}
