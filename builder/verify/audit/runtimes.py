"""Recognises a TensorFlow Lite runtime in a library, whichever API it offers."""

from builder.verify.audit.archive import Members
from builder.verify.audit.libraries import Libraries

C_API_FUNCTION = "TfLiteInterpreterCreate"

# Every interpreter, TensorFlow Lite Micro's too, has these words in its message for a failed op.
_MESSAGE = b"failed to invoke"
_NAMES = (b"tflite", b"TfLite")


def libraries_with_a_runtime(members: Members, libraries: Libraries) -> list[str]:
    """Name those that export the C API, or that have an interpreter hidden inside them."""
    return [
        name
        for name, library in libraries.items()
        if C_API_FUNCTION in library.exports or _embeds_an_interpreter(members[name])
    ]


def _embeds_an_interpreter(content: bytes) -> bool:
    return _MESSAGE in content and any(name in content for name in _NAMES)
