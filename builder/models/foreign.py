"""Names the files that get mistaken for .tflite models."""

from pathlib import Path

from builder.support.errors import InputError

_CONVERT = "Name it in a recipe, with its usual suffix, and `build` will convert it to .tflite."
_DOWNLOAD = "Download the model again, from its raw link."


def not_a_model(path: Path, head: bytes) -> InputError:
    """The error for a file that starts with `head` and is no TensorFlow Lite flatbuffer."""
    what, remedy = _identify(path.suffix.lower(), head)
    return InputError(f"{path} is {what}.", remedy)


def _identify(suffix: str, head: bytes) -> tuple[str, str]:
    if not head:
        return "empty", "Export or download the model again."
    if b"git-lfs" in head[:64]:
        return "a Git LFS pointer, not the model itself", "Run `git lfs pull`."
    if head.startswith(b"\x89HDF"):
        return "a Keras model (HDF5), not a .tflite model", _CONVERT
    if head.startswith(b"PK"):
        if suffix == ".keras" or b"keras" in head or b"metadata.json" in head[:64]:
            return "a Keras model, not a .tflite model", _CONVERT
        return "a zip archive, not a .tflite model", "Unpack it and name the .tflite files inside."
    if head.startswith(b"\x1f\x8b"):
        return "compressed with gzip", "Unpack it first."
    if head.lstrip().lower().startswith((b"<!doctype", b"<html")):
        return "a web page, not a model", _DOWNLOAD
    # An ONNX file is a protocol buffer that opens with its small IR version, as a SavedModel does.
    opens_with_version = len(head) > 2 and head[0] == 0x08 and head[1] < 32
    if suffix == ".onnx" or (suffix != ".pb" and opens_with_version and head[2] in b"\x12\x3a\x42"):
        return "an ONNX model, not a .tflite model", "Convert it to .tflite, with onnx2tf for one."
    if suffix in (".pb", ".pbtxt"):
        return "a TensorFlow graph, not a .tflite model", _CONVERT
    if len(head) < 8:
        return "truncated: it is too short to be a model", _DOWNLOAD
    return "not a TensorFlow Lite model: it lacks the TFL3 mark", "Name a .tflite file."
