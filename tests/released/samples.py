"""Inputs that the tests make, because they are not text: artifacts and a git repository."""

import base64
import hashlib
import io
import tarfile
import zipfile
from pathlib import Path

from fake_binaries import java_class, library
from helpers import git
from released.release import RELEASE

PACKAGE = "org/tensorflow/lite"
JNI_LIBRARY = "libtensorflowlite_jni.so"
JNI_FUNCTION = "Java_org_tensorflow_lite_Wrapper_run"
C_API = [
    "TfLiteModelCreate",
    "TfLiteInterpreterCreate",
    "TfLiteInterpreterAllocateTensors",
    "TfLiteInterpreterInvoke",
    "TfLiteTensorCopyFromBuffer",
    "TfLiteInterpreterDelete",
]
EMPTY_CLASSES = [
    "DataType",
    "Delegate",
    "InterpreterApi",
    "InterpreterFactoryImpl",
    "Tensor",
    "TensorFlowLite",
    "nnapi/NnApiDelegate",
    "nnapi/NnApiDelegateImpl",
]
ANDROID_MANIFEST = (
    b'<manifest xmlns:android="http://schemas.android.com/apk/res/android">'
    b'<uses-sdk android:minSdkVersion="24"/></manifest>'
)


def write_artifacts():
    """One small artifact of each kind, holding the release's op list where the release put it."""
    jar = _classes() | {f"native/linux-aarch64/{JNI_LIBRARY}": _linux([JNI_FUNCTION])}
    c_library = {"lib/libtensorflowlite_c.so": _linux(C_API)}
    c_library["include/tensorflow/lite/c/c_api.h"] = b""
    artifacts = {
        "sample-1-cp311-cp311-manylinux2014_aarch64.whl": _zip(_wheel()),
        "sample.jar": _zip(jar | _op_list("jar")),
        "sample-linux-aarch64.tar.gz": _tar(c_library | _op_list("c_library")),
        "sample.aar": _zip(_aar(page_size=16384)),
        "small-pages.aar": _zip(_aar(page_size=4096)),
    }
    for name, content in artifacts.items():
        Path(name).write_bytes(content)


def make_fork(monkeypatch):
    """The repository that fork.yaml names. Fixed dates give its commit the same hash each time."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("no-git-config").absolute()))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        monkeypatch.setenv(f"GIT_{role}_DATE", "2024-01-01T00:00:00Z")
    Path("fork/tensorflow").mkdir(parents=True)
    Path("fork/tensorflow/tensorflow.bzl").write_bytes(b'VERSION = "2.14.1"\n')
    Path("fork/.bazelversion").write_bytes(b"6.1.0\n")
    git("fork", "init", "--initial-branch=main")
    git("fork", "add", ".")
    git("fork", "commit", "--message=Start")


def _op_list(kind):
    folder = RELEASE / "op-lists" / kind
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.json")}


def _linux(exports):
    return library(needed=["libc.so.6"], imports=["memcpy@GLIBC_2.17"], exports=exports)


def _classes():
    contents = {name: {} for name in EMPTY_CLASSES}
    contents["Interpreter"] = {"methods": ["runSignature", "getSignatureKeys"]}
    contents["Wrapper"] = {"native": ["run"]}
    return {
        f"{PACKAGE}/{name}.class": java_class(f"{PACKAGE}/{name}", **content)
        for name, content in contents.items()
    }


def _wheel():
    files = {"sample/interpreter.py": b"", "sample/_wrapper.so": _linux(["PyInit__wrapper"])}
    files |= _op_list("wheel")
    files["sample-1.dist-info/WHEEL"] = (
        b"Wheel-Version: 1.0\nTag: cp311-cp311-manylinux2014_aarch64\n"
    )
    record = ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(content)}\n"
    return files | {"sample-1.dist-info/RECORD": record.encode()}


def _aar(page_size):
    native = library(imports=["memcpy@LIBC"], exports=[JNI_FUNCTION], alignment=page_size)
    return {
        "AndroidManifest.xml": ANDROID_MANIFEST,
        "classes.jar": _zip(_classes()),
        f"jni/arm64-v8a/{JNI_LIBRARY}": native,
    }


def _zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
