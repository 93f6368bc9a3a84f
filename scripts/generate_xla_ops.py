"""Writes configs/toolchain/xla_ops.json: the TensorFlow ops that XLA can compile one at a time.

Run it with the release of TensorFlow that configs/toolchain/tensorflow.yaml names.
"""

import json
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import kernels, op_def_registry

TABLE = Path(__file__).parents[1] / "configs/toolchain/xla_ops.json"


def stands_alone(op: Any) -> bool:
    """An op with state, or one that calls a function, needs more than its own node."""
    calls_a_function = any("func" in attribute.type for attribute in op.attr)
    is_internal = op.name.startswith(("_", "Xla"))
    # For the same seed, XLA draws other numbers than TensorFlow does.
    has_state = op.is_stateful or op.name.startswith("Stateless")
    return bool(op.output_arg) and not (has_state or calls_a_function or is_internal)


def main() -> None:
    # XLA registers its kernels when it first compiles something.
    tf.function(tf.negative, jit_compile=True)(tf.constant(1.0))
    registered = kernels.get_all_registered_kernels().kernel
    names = {kernel.op for kernel in registered if kernel.device_type == "XLA_CPU_JIT"}
    usable = sorted(name for name in names if stands_alone(op_def_registry.get(name)))
    TABLE.write_text(json.dumps(usable, indent=0) + "\n")


if __name__ == "__main__":
    main()
