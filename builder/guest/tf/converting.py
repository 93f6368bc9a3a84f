"""From frozen graphs to one .tflite model, with a signature for each."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from .frozen import Frozen, Sample
from .refusal import RefusalError, refusing
from .weights import with_small_weights


def convert(
    models: Sequence[Frozen], quantize: str, calibration: Mapping[str, Sequence[Sample]]
) -> bytes:
    with (
        tempfile.TemporaryDirectory() as folder,
        refusing("it cannot be converted", "Check that its ops have TensorFlow Lite versions."),
    ):
        functions = {model.signature: _as_function(model) for model in models}
        tf.saved_model.save(tf.Module(), folder, functions)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, list(functions))
        # That would need a version of FULLY_CONNECTED which the pinned runtime lacks.
        converter._experimental_disable_per_channel_quantization_for_dense_layers = True
        if quantize != "none":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if quantize == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if quantize == "int8":
            converter.representative_dataset = lambda: (
                (model.signature, _by_name(model, sample))
                for model in models
                for sample in calibration[model.signature]
            )
        try:
            return bytes(converter.convert())
        except Exception as error:
            if ops := re.findall(
                r"'tf\.(\w+)' op (?:is neither|requires element_shape)", str(error)
            ):
                raise RefusalError(
                    f"TensorFlow Lite has no built-in op for {', '.join(sorted(set(ops)))}",
                    "Avoid it, or convert the model yourself with SELECT_TF_OPS and set "
                    "`runtime: {flex: true}`.",
                ) from error
            raise


def run_converted(content: bytes, model: Frozen, samples: Sequence[Sample]) -> list[Sample]:
    with refusing("the converted model does not run", "Try another `quantize`, or fix `shapes`."):
        runner = tf.lite.Interpreter(model_content=content).get_signature_runner(model.signature)
        results = (runner(**_by_name(model, sample)) for sample in samples)
        return [[result[port.name] for port in model.outputs] for result in results]


def _by_name(model: Frozen, sample: Sample) -> dict[str, Any]:
    return {port.name: value for port, value in zip(model.inputs, sample, strict=True)}


def _as_function(model: Frozen) -> Any:
    graph = with_small_weights(model, "none", barrier=False).graph

    def call(**inputs: Any) -> dict[str, Any]:
        outputs = tf.graph_util.import_graph_def(
            graph,
            input_map={port.tensor: inputs[port.name] for port in model.inputs},
            return_elements=[port.tensor for port in model.outputs],
        )
        return {port.name: value for port, value in zip(model.outputs, outputs, strict=True)}

    specs = {port.name: port.spec() for port in model.inputs}
    return tf.function(call, autograph=False).get_concrete_function(**specs)
