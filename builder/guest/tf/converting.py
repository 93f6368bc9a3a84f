"""Turns frozen graphs into one .tflite model, with a signature for each."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tensorflow as tf

from ..tensorflow_messages import Quantization
from ..wire import Array
from .flex_delegate import FlexDelegate
from .frozen import FrozenModel, PortValues, tensor_spec
from .refusal import RefusalError, refusing
from .weights import with_small_weights

_MISSING_OP = re.compile(r"'tf\.(\w+)' op (?:is neither|requires element_shape)")
_REMEDY_IF_IT_DOES_NOT_RUN = (
    "A free size is tried as 1, so state larger ones with `shapes`. "
    "Otherwise try another `quantize`, or avoid the op that failed."
)


class NoBuiltInOpError(RefusalError):
    """The model might convert with Flex ops."""


def convert(
    models: Sequence[FrozenModel],
    quantize: Quantization,
    calibration: Mapping[str, Sequence[PortValues]],
    *,
    per_channel_dense: bool,
    with_flex_ops: bool,
) -> bytes:
    """Return the .tflite file. `calibration` has the samples of each signature."""

    def representative_dataset() -> Iterator[tuple[str, dict[str, Array]]]:
        for model in models:
            for sample in calibration[model.signature]:
                yield model.signature, _by_input_name(model, sample)

    with (
        tempfile.TemporaryDirectory() as folder,
        refusing("it cannot be converted", "Check that its ops have TensorFlow Lite versions."),
    ):
        # The converter takes the signatures' keys from a SavedModel, so the graphs go through one.
        functions = {model.signature: _as_function(model) for model in models}
        tf.saved_model.save(tf.Module(), folder, functions)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, list(functions))
        if not per_channel_dense:
            converter._experimental_disable_per_channel_quantization_for_dense_layers = True
        if with_flex_ops:
            converter.target_spec.supported_ops.add(tf.lite.OpsSet.SELECT_TF_OPS)
            # XLA can serve many ops that upstream's library leaves out.
            converter._experimental_allow_all_select_tf_ops = True
            # The converter fails if it tries to lower a list whose items have no fixed shape.
            converter._experimental_lower_tensor_list_ops = False
        if quantize != "none":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if quantize == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if quantize == "int8":
            converter.representative_dataset = representative_dataset
        return _run_converter(converter)


def run_converted(
    content: bytes, model: FrozenModel, samples: Sequence[PortValues]
) -> list[PortValues]:
    with (
        refusing("the converted model does not run", _REMEDY_IF_IT_DOES_NOT_RUN),
        FlexDelegate().interpreter(content) as interpreter,
    ):
        runner = interpreter.get_signature_runner(model.signature)
        outputs: list[PortValues] = []
        for sample in samples:
            results = runner(**_by_input_name(model, sample))
            outputs.append([results[port.name] for port in model.outputs])
        return outputs


def _run_converter(converter: Any) -> bytes:
    try:
        return bytes(converter.convert())
    except Exception as error:
        if missing_ops := sorted(set(_MISSING_OP.findall(str(error)))):
            raise NoBuiltInOpError(
                f"TensorFlow Lite has no built-in op for {', '.join(missing_ops)}",
                "Avoid it, or convert the model yourself with SELECT_TF_OPS.",
            ) from error
        raise


def _by_input_name(model: FrozenModel, sample: PortValues) -> dict[str, Array]:
    return {port.name: value for port, value in zip(model.inputs, sample, strict=True)}


def _as_function(model: FrozenModel) -> Any:
    # The converter does its own quantising. This only rewrites what `quantize_weights` left.
    graph = with_small_weights(model, "none", barrier=False).graph

    def call(**inputs: Any) -> dict[str, Any]:
        outputs = tf.graph_util.import_graph_def(
            graph,
            input_map={port.tensor: inputs[port.name] for port in model.inputs},
            return_elements=[port.tensor for port in model.outputs],
        )
        return {port.name: value for port, value in zip(model.outputs, outputs, strict=True)}

    specs = {port.name: tensor_spec(port) for port in model.inputs}
    return tf.function(call, autograph=False).get_concrete_function(**specs)
