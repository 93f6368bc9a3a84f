"""The manifest as a CycloneDX 1.6 bill of materials. It has no clock in it, so it reproduces."""

import json
import uuid
from typing import Any

from builder.formats.manifest import Manifest, SourceRecord
from builder.support.digests import data_digest

FILENAME = "sbom.cdx.json"


def sbom_for(manifest: Manifest) -> bytes:
    libraries = [_library(source) for source in manifest.sources if source.licence]
    if (tree := manifest.tensorflow) and tree.origin:
        own = SourceRecord(name="tensorflow", version=tree.version, licence="Apache-2.0")
        commit = {"uid": tree.commit or tree.content}
        notes = f"From {tree.origin}"
        libraries.append({**_library(own), "pedigree": {"commits": [commit], "notes": notes}})
    for library in libraries:
        if library["name"] == "tensorflow" and tree and tree.patches:
            patches = [{"type": "unofficial", "diff": {"url": path}} for path in tree.patches]
            library.setdefault("pedigree", {})["patches"] = patches

    files = [_component("file", a.path, a.sha256) for a in manifest.artifacts]
    # A runtime is built for the models, and does not hold them.
    models = [_component("machine-learning-model", m.name, m.sha256) for m in manifest.models]
    originals = {c.name: c.sha256 for c in manifest.conversions}
    models += [_component("machine-learning-model", *pair) for pair in originals.items()]
    parts = [library["bom-ref"] for library in libraries]
    body = {
        "metadata": {
            "component": {**_component("application", manifest.name), "version": manifest.version},
            "tools": {
                "components": [
                    {"type": "application", "name": "tflite-builder", "version": manifest.builder}
                ]
            },
        },
        "components": [*sorted(files, key=lambda file: file["name"]), *libraries, *models],
        "dependencies": [
            {
                "ref": f"application:{manifest.name}",
                "dependsOn": sorted(component["bom-ref"] for component in files + models),
            },
            *({"ref": ref, "dependsOn": parts} for ref in sorted(f["bom-ref"] for f in files)),
        ],
        # A tree that downloads its own dependencies does not say which they are.
        "compositions": [
            {"aggregate": "incomplete" if tree and tree.dependencies == "download" else "complete"}
        ],
    }
    serial = uuid.uuid5(uuid.NAMESPACE_OID, data_digest(body))
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": serial.urn}
    return json.dumps({**head, "version": 1, **body}, indent=1).encode() + b"\n"


def _component(kind: str, name: str, sha256: str | None = None) -> dict[str, Any]:
    hashes = {"hashes": [{"alg": "SHA-256", "content": sha256}]} if sha256 else {}
    return {"type": kind, "bom-ref": f"{kind}:{name}", "name": name, **hashes}


def _library(source: SourceRecord) -> dict[str, Any]:
    return {
        **_component("library", source.name, source.sha256),
        "version": source.version,
        "licenses": [{"expression": source.licence}],
    }
