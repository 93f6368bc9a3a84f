"""Tiny artifacts that pass the audit, unless an argument breaks one thing in them."""

import base64
import hashlib
from pathlib import Path
from typing import NamedTuple

from builder.artifacts.packing import tar_gz_bytes, zip_bytes
from fake_binaries import C_API, JAVA_API, JAVA_PACKAGE, java_class, library

JNI_LIBRARY = "libtensorflowlite_jni.so"
JNI_FUNCTION = "Java_org_tensorflow_lite_Wrapper_run_1it"
ANDROID_MANIFEST = (
    b'<manifest xmlns:android="http://schemas.android.com/apk/res/android">'
    b'<uses-sdk android:minSdkVersion="21"/></manifest>'
)


class FakeArtifact(NamedTuple):
    name: str
    content: bytes


def write_files(folder, files):
    """Write each content at its path below `folder`, as if Bazel had left it there."""
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


def changed(defaults, changes):
    """Apply the changes, in which None removes an entry."""
    merged = defaults | (changes or {})
    return {name: value for name, value in merged.items() if value is not None}


def class_files(changes=None):
    """Make the classes of a runtime. `changes` maps a class to its arguments for `java_class`."""
    classes = {
        name: {} for name in (*JAVA_API, "InterpreterFactoryImpl", "nnapi/NnApiDelegateImpl")
    }
    classes["Interpreter"] = {
        "methods": ["runSignature", "getSignatureKeys"],
        "uses": [JAVA_PACKAGE + "Wrapper", JAVA_PACKAGE + "Tensor"],
    }
    classes["Wrapper"] = {"native": ["run_it"]}
    return {
        f"{JAVA_PACKAGE}{name}.class": java_class(JAVA_PACKAGE + name, **arguments)
        for name, arguments in changed(classes, changes).items()
    }


def android_library(*extra_imports, **changes):
    defaults = {
        "needed": ["libc.so", "liblog.so"],
        "imports": ["memcpy@LIBC", "__android_log_print", *extra_imports],
        "exports": [JNI_FUNCTION],
    }
    return library(**changed(defaults, changes))


def linux_library(*extra_imports, **changes):
    defaults = {
        "needed": ["libc.so.6"],
        "imports": ["memcpy@GLIBC_2.17", *extra_imports],
        "exports": [JNI_FUNCTION, "PyInit__extension", *C_API],
    }
    return library(**changed(defaults, changes))


def aar(arm_library=None, classes=None, files=None):
    members = {
        "AndroidManifest.xml": ANDROID_MANIFEST,
        "classes.jar": zip_bytes(class_files(classes)),
        f"jni/arm64-v8a/{JNI_LIBRARY}": arm_library or android_library(),
        f"jni/x86_64/{JNI_LIBRARY}": android_library(machine="x86_64"),
    }
    return FakeArtifact("a.aar", zip_bytes(changed(members, files)))


def wheel(extension=None, tampering=None, tag="manylinux2014_aarch64"):
    """Make a wheel. `tampering` changes its files after RECORD has been written."""
    members = {
        "sample/__init__.py": b"",
        "sample/interpreter.py": b"",
        "sample/_extension.so": extension or linux_library("PyErr_Print"),
        "sample-1.dist-info/WHEEL": f"Wheel-Version: 1.0\nTag: cp311-cp311-{tag}\n".encode(),
    }
    record = ""
    for name, content in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(content)}\n"
    members["sample-1.dist-info/RECORD"] = record.encode()
    return FakeArtifact(f"sample-1-cp311-cp311-{tag}.whl", zip_bytes(changed(members, tampering)))


def jar(native_library=None):
    members = class_files()
    members[f"native/linux-aarch64/{JNI_LIBRARY}"] = native_library or linux_library()
    return FakeArtifact("a.jar", zip_bytes(members))


def c_library(native_library=None, name="c-linux-aarch64.tar.gz", header=b""):
    members = {
        "lib/libc_api.so": native_library or linux_library(),
        "include/tensorflow/lite/c/c_api.h": header,
    }
    return FakeArtifact(name, tar_gz_bytes(members))
