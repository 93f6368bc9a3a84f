"""What Select TF (Flex) ops cost, and how a model might do without them."""

import re
from collections.abc import Sequence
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
_RENAMED = {"AddV2": "ADD", "BiasAdd": "ADD", "MatMul": "FULLY_CONNECTED", "RealDiv": "DIV"}


def refuse_flex(model: Path, ops: Sequence[str]) -> InputError:
    memory = format_memory(memory_needed(shipped_profile("flex")))
    return InputError(
        "\n".join(
            [
                f"{model} needs Select TF (Flex) ops, which compile much of TensorFlow itself: "
                f"expect hours, at least {memory} of memory, and a second library of several MB "
                "per Android ABI, or over 150 MB on Linux.",
                *(f"{op}: {advice_for(op)}." for op in ops),
            ]
        ),
        "Convert the model again without them, or accept the cost with `runtime: {flex: true}` "
        "(with --input_models, --flex).",
    )


def advice_for(flex_op: str) -> str:
    name = flex_op.removeprefix("Flex")
    for pattern, advice in _ALTERNATIVES.items():
        if re.fullmatch(pattern, name):
            return f"converting again may avoid it: {advice}"
    squashed = re.sub(r"V\d$", "", name).upper()
    twins = (op for op in stock_kernels() if op.replace("_", "") == squashed)
    if twin := _RENAMED.get(name) or next(twins, None):
        return f"converting again may avoid it: {twin} is built in, for common types and ranks"
    return "no built-in op is known to replace it"
