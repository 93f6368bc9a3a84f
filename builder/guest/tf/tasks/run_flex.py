"""Answers for a .tflite model with Flex ops, which the reference runtime cannot run.

It also writes each kind of Flex node as a model of its own, with what TensorFlow made of it.
"""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from tensorflow.lite.python import schema_py_generated as schema

from ...run_python import run_model
from ...tensorflow_messages import (
    RESULTS_FILE,
    RunFlexFindings,
    RunFlexJob,
    node_data_file,
    node_model_file,
)
from ...wire import Array, decode_calls, encode_results
from ..answering import OUT, answer
from ..flex_delegate import FlexDelegate, NodeRun
from ..refusal import cause_of

_SCHEMA_VERSION = 3


def run_flex(job: RunFlexJob) -> RunFlexFindings:
    """Try each list of calls in turn, because only the model knows which integers it takes."""
    content = Path(job.model).read_bytes()
    failure = ""
    for number, calls in enumerate(job.candidate_calls):
        delegate = FlexDelegate()
        try:
            with delegate.interpreter(content) as interpreter:
                results = run_model(interpreter, decode_calls(Path(calls).read_bytes()))
        except Exception as error:
            # TensorFlow raises all kinds of exceptions for a bad model or a bad input.
            failure = cause_of(error)
            continue
        (OUT / RESULTS_FILE).write_bytes(encode_results(results))
        runs = list(delegate.node_runs.values())
        for index, run in enumerate(runs):
            _write_node(index, run)
        return RunFlexFindings(number, [run.op for run in runs], failure=None)
    return RunFlexFindings(0, [], failure)


def _write_node(index: int, run: NodeRun) -> None:
    builder = flatbuffers.Builder()
    builder.Finish(_one_node_model(run).Pack(builder), file_identifier=b"TFL3")
    (OUT / node_model_file(index)).write_bytes(builder.Output())

    fed = [values for values, stored in zip(run.inputs, run.is_constant, strict=True) if not stored]
    arrays: dict[str, Any] = {f"input_{position}": each for position, each in enumerate(fed)}
    arrays |= {f"output_{position}": each for position, each in enumerate(run.outputs)}
    np.savez(OUT / node_data_file(index), **arrays)


def _one_node_model(run: NodeRun) -> Any:
    buffers = [schema.BufferT()]
    tensors: list[Any] = []

    def add(values: Array, *, is_constant: bool = False) -> int:
        kind = getattr(schema.TensorType, values.dtype.name.upper())
        tensor = schema.TensorT(shape=list(values.shape), type=kind, name=f"t{len(tensors)}")
        if is_constant:
            tensor.buffer = len(buffers)
            buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        tensors.append(tensor)
        return len(tensors) - 1

    pairs = list(zip(run.inputs, run.is_constant, strict=True))
    inputs = [add(values, is_constant=is_constant) for values, is_constant in pairs]
    outputs = [add(values) for values in run.outputs]
    node = schema.OperatorT(inputs=inputs, outputs=outputs, customOptions=list(run.options))
    fed = [index for index in inputs if not run.is_constant[index]]
    custom = schema.BuiltinOperator.CUSTOM
    code = schema.OperatorCodeT(custom, customCode=f"Flex{run.op}", builtinCode=custom)
    return schema.ModelT(
        version=_SCHEMA_VERSION,
        operatorCodes=[code],
        subgraphs=[schema.SubGraphT(tensors, inputs=fed, outputs=outputs, operators=[node])],
        buffers=buffers,
    )


if __name__ == "__main__":
    answer(RunFlexJob, run_flex)
