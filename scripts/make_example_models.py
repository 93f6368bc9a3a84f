"""Writes the models in configs/models/. Their weights are seeded noise: they detect nothing."""

import math
from pathlib import Path

import numpy as np

from model_writer import Graph, Tensor, write_model

FOLDER = Path(__file__).parents[1] / "configs/models"
RELU6 = 3


def classifier(*, quantized: bool) -> bytes:
    """One block of a MobileNet, on 32x32 images. The int8 twin returns its logits."""
    random = np.random.RandomState(1)  # unlike Generator, its stream never changes
    graph = Graph("classify")
    step = 0.04

    def activation(name: str, *shape: int) -> Tensor:
        return Tensor(name, shape, "int8", step) if quantized else Tensor(name, shape)

    def parameters(shape: tuple[int, ...], channels: int) -> list[int]:
        weights = random.normal(0, (2 * channels / math.prod(shape)) ** 0.5, shape)
        bias = random.normal(0, 0.1, channels)
        if not quantized:
            return [graph.constant(array.astype(np.float32)) for array in (weights, bias)]
        scale = float(np.abs(weights).max() / 127)
        return [
            graph.constant(np.round(weights / scale).astype(np.int8), scale),
            graph.constant(np.round(bias / (scale * step)).astype(np.int32), scale * step),
        ]

    def version(for_int8: int) -> int:
        return for_int8 if quantized else 1

    image = graph.input(activation("image", -1, 32, 32, 3))
    stem = graph.op(
        "CONV_2D",
        [image, *parameters((16, 3, 3, 3), 16)],
        activation("stem", -1, 16, 16, 16),
        version(3),
        Conv2DOptions={"StrideW": 2, "StrideH": 2, "FusedActivationFunction": RELU6},
    )
    mixed = graph.op(
        "DEPTHWISE_CONV_2D",
        [stem, *parameters((1, 3, 3, 16), 16)],
        activation("mixed", -1, 16, 16, 16),
        version(3),
        DepthwiseConv2DOptions={"StrideW": 1, "StrideH": 1, "DepthMultiplier": 1},
    )
    residual = graph.op(
        "ADD", [stem, mixed], activation("residual", -1, 16, 16, 16), version(2), AddOptions={}
    )
    pooled = graph.op(
        "MEAN",
        [residual, graph.constant(np.array([1, 2], np.int32))],
        activation("pooled", -1, 16),
        version(2),
        ReducerOptions={},
    )
    logits = graph.op(
        "FULLY_CONNECTED",
        [pooled, *parameters((4, 16), 4)],
        activation("logits", -1, 4),
        version(4),
        FullyConnectedOptions={},
    )
    if not quantized:
        graph.op("SOFTMAX", [logits], activation("scores", -1, 4), SoftmaxOptions={"Beta": 1.0})
    return write_model([graph])


def autoencoder() -> bytes:
    """Two signatures."""
    random = np.random.RandomState(2)

    def half(signature: str, source: Tensor, result: Tensor, squash: str) -> Graph:
        graph = Graph(signature)
        weights = random.normal(0, 0.5, (result.shape[1], source.shape[1])).astype(np.float32)
        inputs = [graph.input(source), graph.constant(weights), -1]
        dense = graph.op(
            "FULLY_CONNECTED", inputs, Tensor("dense", result.shape), FullyConnectedOptions={}
        )
        graph.op(squash, [dense], result)
        return graph

    sound, code = Tensor("sound", (1, 16)), Tensor("code", (1, 4))
    return write_model(
        [half("encode", sound, code, "TANH"), half("decode", code, sound, "LOGISTIC")]
    )


def example_models() -> dict[str, bytes]:
    return {
        "person_float.tflite": classifier(quantized=False),
        "person_int8.tflite": classifier(quantized=True),
        "chime.tflite": autoencoder(),
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for filename, content in example_models().items():
        (FOLDER / filename).write_bytes(content)
