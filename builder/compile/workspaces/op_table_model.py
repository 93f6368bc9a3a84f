"""Writes a .tflite file that has a table of ops and nothing else."""

from collections.abc import Iterable

import flatbuffers
import tflite

from builder.toolchain.runtime_tables import Kernel

_LARGEST_OLD_CODE = 127


def op_table_model(kernels: Iterable[Kernel]) -> bytes:
    """Upstream's tools register each op from the lowest version listed to the highest."""
    builder = flatbuffers.Builder()
    codes = []
    for kernel in kernels:
        name = builder.CreateString(kernel.op) if kernel.custom else None
        number = tflite.BuiltinOperator.CUSTOM if kernel.custom else _number(kernel.op)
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


def _number(op: str) -> int:
    """The reader calls an op that is newer than its schema BUILTIN_N."""
    return int(getattr(tflite.BuiltinOperator, op, op.removeprefix("BUILTIN_")))
