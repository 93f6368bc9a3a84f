"""The names and numbers of ops and tensor types in today's model format."""

import tflite


def _codes_by_name(enum: type) -> dict[str, int]:
    return {name: code for name, code in vars(enum).items() if name.isupper()}


# The `tflite` package has the schema of 2024. These came later.
_NEWER_OPS = {"STABLEHLO_CASE": 209}
_NEWER_TYPES = {"INT2": 19, "UINT4": 20, "FLOAT8_E4M3FN": 21, "FLOAT8_E5M2": 22}

OP_CODES = _codes_by_name(tflite.BuiltinOperator) | _NEWER_OPS
TYPE_CODES = {
    name.lower(): code for name, code in (_codes_by_name(tflite.TensorType) | _NEWER_TYPES).items()
}

_OP_NAMES = {code: name for name, code in OP_CODES.items()}
_TYPE_NAMES = {code: name for name, code in TYPE_CODES.items()}
_UNKNOWN_OP = "BUILTIN_"


def op_name(code: int) -> str:
    return _OP_NAMES.get(code, f"{_UNKNOWN_OP}{code}")


def op_code(name: str) -> int:
    """Undo `op_name`, even for an op that is newer than this code."""
    return OP_CODES[name] if name in OP_CODES else int(name.removeprefix(_UNKNOWN_OP))


def type_name(code: int) -> str:
    return _TYPE_NAMES.get(code, f"type_{code}")
