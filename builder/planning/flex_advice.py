"""Explains what upstream's Flex library costs, and how a model might do without it."""

import re
from collections.abc import Mapping
from pathlib import Path

from builder.planning.memory.budget import memory_needed
from builder.planning.memory.profile import shipped_profile
from builder.support.errors import InputError
from builder.support.units import format_memory
from builder.toolchain.runtime_tables import stock_kernels

_ALTERNATIVES = {
    r"Erfc?": "if it comes from GELU, call tf.nn.gelu, which converts to the built-in GELU",
    r"TensorList\w+": "fix the batch size and sequence length, so that the list is lowered",
    r"Save\w*|Restore\w*|\w+Grad\w*|\w+Backprop\w*": "export only the signatures for inference",
    r"\w*(String|Regex|Unicode|Sentencepiece)\w*": "move the text processing into the app",
}
_BUILT_IN_UNDER_ANOTHER_NAME = {
    "AddV2": "ADD",
    "BiasAdd": "ADD",
    "MatMul": "FULLY_CONNECTED",
    "RealDiv": "DIV",
}


def refuse_flex(model: Path, reasons_by_op: Mapping[str, str]) -> InputError:
    """Return the error for a model that needs the library, which its recipe does not allow."""
    memory = format_memory(memory_needed(shipped_profile("flex")))
    cost = (
        f"{model} needs TensorFlow's Flex library, which compiles much of TensorFlow itself: "
        f"expect hours, at least {memory} of memory, and a second library of several MB "
        "per Android ABI, or over 150 MB on Linux."
    )
    advice = [f"{op}: {reason}; {advice_for(op)}." for op, reason in sorted(reasons_by_op.items())]
    return InputError(
        "\n".join([cost, *advice]),
        "Convert the model again without them, or accept the cost with `runtime: {flex: true}` "
        "(with --input_models, --flex).",
    )


def advice_for(flex_op: str) -> str:
    name = flex_op.removeprefix("Flex")
    for pattern, advice in _ALTERNATIVES.items():
        if re.fullmatch(pattern, name):
            return f"converting again may avoid it: {advice}"
    if built_in := _built_in_equivalent(name):
        return f"converting again may avoid it: {built_in} is built in, for common types and ranks"
    return "no built-in op is known to replace it"


def _built_in_equivalent(tensorflow_op: str) -> str | None:
    """Most built-in ops differ only in spelling, as BATCH_MATMUL does from BatchMatMulV2."""
    if tensorflow_op in _BUILT_IN_UNDER_ANOTHER_NAME:
        return _BUILT_IN_UNDER_ANOTHER_NAME[tensorflow_op]
    unversioned = re.sub(r"V\d$", "", tensorflow_op).upper()
    return next((op for op in stock_kernels() if op.replace("_", "") == unversioned), None)
