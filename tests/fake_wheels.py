"""Tiny wheels with any tags and files, as other people publish them."""

import base64
import hashlib

from builder.artifacts.packing import zip_bytes
from fake_artifacts import FakeArtifact, changed
from fake_binaries import library

EXTENSION = "sample/_extension.so"
MACH_O = b"\xcf\xfa\xed\xfe" + bytes(300)
PE = b"MZ" + bytes(300)
INTERPRETER_TEXT = "tflite: Node number 1 failed to invoke"


def shared(*imports, needs=(), **changes):
    """Make a glibc library for aarch64, unless `changes` has other arguments for `library`."""
    defaults = {"needed": ["libc.so.6", *needs], "imports": ["memcpy@GLIBC_2.17", *imports]}
    return library(**defaults | changes)


def extension(*imports, **changes):
    return shared("PyErr_Print", *imports, **{"exports": ["PyInit__extension"]} | changes)


def musl_extension(*imports, needs=()):
    needed = ["libc.musl-aarch64.so.1", *needs]
    return extension(needed=needed, imports=["memcpy", "PyErr_Print", *imports])


def wheel(
    module=None,
    platform="manylinux2014_aarch64",
    python="cp311-cp311",
    files=None,
    listed_tag=None,
    unrecorded=None,
):
    """`files` changes the usual ones before RECORD is written, and `unrecorded` after."""
    tag = f"{python}-{platform}"
    usual = {
        "sample/interpreter.py": b"",
        EXTENSION: module or extension(),
        "sample-1.dist-info/WHEEL": f"Wheel-Version: 1.0\nTag: {listed_tag or tag}\n".encode(),
    }
    members = changed(usual, files)
    record = ""
    for name, content in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(content)}\n"
    members["sample-1.dist-info/RECORD"] = record.encode()
    return FakeArtifact(f"sample-1-{tag}.whl", zip_bytes(members | (unrecorded or {})))


def wheel_of(files, platform="manylinux2014_aarch64", python="py3-none"):
    """Make a wheel that has neither interpreter.py nor its extension."""
    without_api = {"sample/interpreter.py": None, EXTENSION: None}
    return wheel(platform=platform, python=python, files=without_api | files)


def wheel_with_suffix(suffix, machine="aarch64", **arguments):
    files = {EXTENSION: None, f"sample/_extension{suffix}": extension(machine=machine)}
    return wheel(files=files, **arguments)
