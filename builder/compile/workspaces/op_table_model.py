"""Writes a .tflite file that has a table of ops and nothing else."""

from collections.abc import Iterable

import flatbuffers
import tflite

from builder.toolchain.model_format import op_code
from builder.toolchain.runtime_tables import Kernel

# The schema's first field for an op's code is one signed byte. Larger codes put this in it.
_LARGEST_OLD_CODE = 127


def op_table_model(kernels: Iterable[Kernel]) -> bytes:
    """List each op's oldest and newest version, since upstream's tools register all between."""
    builder = flatbuffers.Builder()
    codes = []
    for kernel in kernels:
        name = builder.CreateString(kernel.op) if kernel.custom else None
        number = tflite.BuiltinOperator.CUSTOM if kernel.custom else op_code(kernel.op)
        for version in kernel.versions:
            tflite.OperatorCodeStart(builder)
            tflite.OperatorCodeAddDeprecatedBuiltinCode(builder, min(number, _LARGEST_OLD_CODE))
            tflite.OperatorCodeAddBuiltinCode(builder, number)
            tflite.OperatorCodeAddVersion(builder, version)
            if name:
                tflite.OperatorCodeAddCustomCode(builder, name)
            codes.append(tflite.OperatorCodeEnd(builder))

    tflite.ModelStartOperatorCodesVector(builder, len(codes))
    for code in reversed(codes):
        builder.PrependUOffsetTRelative(code)
    table = builder.EndVector()
    tflite.ModelStart(builder)
    tflite.ModelAddVersion(builder, 3)
    tflite.ModelAddOperatorCodes(builder, table)
    builder.Finish(tflite.ModelEnd(builder), b"TFL3")
    return bytes(builder.Output())
