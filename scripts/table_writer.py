"""Writes the tables of the model schema by name, with the parts that `tflite` does not have."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import flatbuffers
import numpy as np
import tflite

_NEWER_MEMBERS = {
    "TensorType": {"INT2": 19, "UINT4": 20, "FLOAT8_E4M3FN": 21, "FLOAT8_E5M2": 22},
    "BuiltinOperator": {"STABLEHLO_CASE": 209},
    "BuiltinOptions2": {"StablehloCaseOptions": 23},
    "QuantizationDetails": {"BlockwiseQuantization": 2, "MultiAxisQuantization": 3},
}

# Each field has its slot, and what the slot holds.
_NUMBER, _OFFSET = "Int32", "UOffsetTRelative"
_BLOCK_FIELDS = {"Scales": (0, _NUMBER), "ZeroPoints": (1, _NUMBER), "BlockSize": (2, _NUMBER)}
_NEWER_FIELDS = {
    "BlockwiseQuantization": {**_BLOCK_FIELDS, "BlockShape": (3, _OFFSET)},
    "MultiAxisQuantization": {**_BLOCK_FIELDS, "QuantizedDimensions": (3, _OFFSET)},
    "StablehloCaseOptions": {"BranchSubgraphIndices": (0, _OFFSET)},
    "FullyConnectedOptions": {"QuantSpec": (5, _OFFSET)},
}
_MOST_SLOTS = 32


def member(enum: str, name: str) -> int | None:
    """Return the number of an enum's member, or None if it has no such member."""
    return getattr(getattr(tflite, enum), name, _NEWER_MEMBERS.get(enum, {}).get(name))


class TableWriter(flatbuffers.Builder):  # type: ignore[misc]
    """Its methods return the offset of what they write."""

    def table(self, name: str, /, **fields: Any) -> int:
        """Each field is a number, or the offset of something already written."""
        self.StartObject(_MOST_SLOTS)  # Unused slots at the end take no room.
        newer = _NEWER_FIELDS.get(name, {})
        for key, value in fields.items():
            if key in newer:
                slot, kind = newer[key]
                getattr(self, f"Prepend{kind}Slot")(slot, value, 0)
            else:
                getattr(tflite, f"{name}Add{key}")(self, value)
        return int(self.EndObject())

    def options(self, name: str, fields: Mapping[str, Any]) -> int:
        """Like `table`, but a field may also be a string, bytes, a list or an array."""
        return self.table(name, **{key: self._field(name, value) for key, value in fields.items()})

    def tables(self, write: Callable[[Any], int], items: Sequence[Any]) -> int:
        offsets = [write(item) for item in items]
        self.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.PrependUOffsetTRelative(offset)
        return int(self.EndVector())

    def numbers(self, values: Any, dtype: Any = "int32") -> int:
        return int(self.CreateNumpyVector(np.array(values, dtype).reshape(-1)))

    def _field(self, table: str, value: Any) -> Any:
        if isinstance(value, str):
            return self.CreateString(value)
        if isinstance(value, bytes):
            return self.CreateByteVector(value)
        if isinstance(value, np.ndarray):
            return self.numbers(value, value.dtype)
        if isinstance(value, list | tuple):
            return self.numbers(value, _list_type(table))
        return value


def _list_type(table: str) -> str:
    if table == "BucketizeOptions":
        return "float32"
    is_wide = table.startswith("Stablehlo") and table != "StablehloCaseOptions"
    return "int64" if is_wide else "int32"
