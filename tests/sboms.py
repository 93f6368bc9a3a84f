"""Reads a bill of materials as a user's tools would."""

import json
from pathlib import Path

from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from license_expression import get_spdx_licensing
from packageurl import PackageURL

# Every Linux runtime holds these.
ALWAYS_LINKED = {"tensorflow", "tflite-builder", "flatbuffers", "libstdc++", "libgcc", "glibc"}
PYTHON_HEADERS = {"numpy", "python"}
XNNPACK_AND_ITS_PARTS = {"xnnpack", "pthreadpool", "fxdiv", "cpuinfo"}


class Sbom:
    """Opening one checks it against CycloneDX's schema, and checks what the schema cannot."""

    def __init__(self, text):
        assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
        self.document = json.loads(text)
        self.product = self.document["metadata"]["component"]
        components = [self.product, *self.document["components"]]
        self._by_ref = {component["bom-ref"]: component for component in components}
        assert len(self._by_ref) == len(components)
        self._edges = {each["ref"]: each["dependsOn"] for each in self.document["dependencies"]}
        reached = {ref for refs in self._edges.values() for ref in refs}
        assert reached == self._by_ref.keys() - {self.product["bom-ref"]}
        for component in components:
            if "purl" in component:
                assert str(PackageURL.from_string(component["purl"])) == component["purl"]

    @classmethod
    def in_folder(cls, folder):
        return cls(Path(folder, "sbom.cdx.json").read_text())

    def parts_of(self, component):
        return [self._by_ref[ref] for ref in self._edges[component["bom-ref"]]]

    def file(self, suffix):
        files = [part for part in self.parts_of(self.product) if part["type"] == "file"]
        (found,) = (file for file in files if file["name"].endswith(suffix))
        return found

    def held_by(self, suffix):
        """Give by name what the artifact whose name ends so holds."""
        parts = self.parts_of(self.file(suffix))
        return {part["name"]: part for part in parts if "properties" not in part}

    def required_by(self, suffix):
        parts = self.parts_of(self.file(suffix))
        return {
            part["purl"]: part["properties"][0]["value"] for part in parts if "properties" in part
        }

    def composition_of(self, suffix):
        ref = self.file(suffix)["bom-ref"]
        (found,) = (each for each in self.document["compositions"] if ref in each["dependencies"])
        return found["aggregate"]


def is_spdx(expression):
    licensing = get_spdx_licensing()
    return all(key.startswith("LicenseRef-") for key in licensing.unknown_license_keys(expression))
