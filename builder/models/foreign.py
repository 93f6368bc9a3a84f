"""Names the files that get mistaken for .tflite models."""

from pathlib import Path

from builder.support.errors import InputError

HEAD_BYTES = 256
"""This much of its start tells what a file is."""

_CONVERT = "Name it in a recipe, with its usual suffix, and `build` will convert it to .tflite."
_DOWNLOAD = "Download the model again, from its raw link."
_UNPACK = "Unpack it and name the .tflite files inside, or end a MediaPipe bundle's name in .task."
_UNKNOWN = "not a TensorFlow Lite model: it lacks the TFL3 mark"

_ZIP_MEMBER_MARK = b"PK\x03\x04"
_ONNX_VERSION_TAG = 0x08
# The version is followed by the producer's name, the graph or the list of op sets.
_ONNX_SECOND_TAGS = (0x12, 0x3A, 0x42)


def has_model_mark(head: bytes) -> bool:
    return head[4:8] == b"TFL3"


def not_a_model(path: Path, head: bytes) -> InputError:
    """Return the error for a file that starts with `head` and is no TensorFlow Lite model."""
    what, remedy = _identify(path.suffix.lower(), head)
    return InputError(f"{path} is {what}.", remedy)


def not_a_bundle(path: Path, head: bytes) -> InputError:
    """Return the error for a .task file that starts with `head` and does not open as a zip."""
    what, remedy = _identify(path.suffix.lower(), head)
    if _ZIP_MEMBER_MARK in head:
        what, remedy = "a truncated or corrupt bundle", "Export, copy or download it again."
    elif what == _UNKNOWN:
        what, remedy = "not a MediaPipe bundle, which is a zip of models", _DOWNLOAD
    return InputError(f"{path} is {what}.", remedy)


def _identify(suffix: str, head: bytes) -> tuple[str, str]:
    """Return what the file is, and what to do about it."""
    if not head:
        return "empty", "Export or download the model again."
    if b"git-lfs" in head[:64]:
        return "a Git LFS pointer, not the model itself", "Run `git lfs pull`."
    if head.startswith(b"\x89HDF"):
        return "a Keras model (HDF5), not a .tflite model", _CONVERT
    if head.startswith(b"PK"):
        if suffix == ".keras" or b"keras_version" in head or b"metadata.json" in head[:64]:
            return "a Keras model, not a .tflite model", _CONVERT
        return "a zip archive, not a .tflite model", _UNPACK
    if head.startswith(b"\x1f\x8b"):
        return "compressed with gzip", "Unpack it first."
    if head.lstrip().lower().startswith((b"<!doctype", b"<html")):
        return "a web page, not a model", _DOWNLOAD
    # A SavedModel opens as an ONNX file does, so a .pb file is not judged by its bytes.
    if suffix == ".onnx" or (suffix != ".pb" and _opens_like_onnx(head)):
        return "an ONNX model, not a .tflite model", "Convert it to .tflite, with onnx2tf for one."
    if suffix in (".pb", ".pbtxt"):
        return "a TensorFlow graph, not a .tflite model", _CONVERT
    if len(head) < 8:
        return "truncated: it is too short to be a model", _DOWNLOAD
    return _UNKNOWN, "Name a .tflite file."


def _opens_like_onnx(head: bytes) -> bool:
    """ONNX is a protocol buffer whose first field is a small version number."""
    if len(head) < 3:
        return False
    first_tag, version, second_tag = head[:3]
    return first_tag == _ONNX_VERSION_TAG and version < 32 and second_tag in _ONNX_SECOND_TAGS
