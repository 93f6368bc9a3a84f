"""The kinds of artifact, by their key in a recipe."""

from pathlib import Path

from builder.artifacts.aar import AAR
from builder.artifacts.aot import AOT
from builder.artifacts.c_library import C_LIBRARY
from builder.artifacts.jar import JAR
from builder.artifacts.wheel import WHEEL
from builder.audit.aot import find_contents
from builder.audit.archive import Members

KINDS = {"wheel": WHEEL, "aar": AAR, "jar": JAR, "c_library": C_LIBRARY, "aot": AOT}


def kind_of(path: Path, members: Members) -> str:
    """By its suffix, or for a file that has been renamed, by what it holds."""
    if kind := {".whl": "wheel", ".aar": "aar", ".jar": "jar"}.get(path.suffix.lower()):
        return kind
    if find_contents(members):
        return "aot"
    if "AndroidManifest.xml" in members:
        return "aar"
    if any(name.endswith(".dist-info/WHEEL") for name in members):
        return "wheel"
    return "jar" if any(name.endswith(".class") for name in members) else "c_library"
