"""Exports small Keras 3 models with seeded weights, and lets TensorFlow quantise them."""

from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from corpus.folder import CorpusFolder, folder_from_command_line

CALIBRATION_SAMPLES = 8


def cnn() -> keras.Model:
    return keras.Sequential(
        [
            keras.Input((32, 32, 3)),
            layers.Conv2D(16, 3, strides=2, activation="relu"),
            layers.DepthwiseConv2D(3, padding="same", activation="hard_swish"),
            layers.Conv2D(64, 3, activation="relu"),
            layers.GlobalAveragePooling2D(),
            layers.Dense(32),
        ]
    )


def mlp() -> keras.Model:
    return keras.Sequential(
        [keras.Input((64,)), layers.Dense(96, "relu"), layers.Dense(48, "tanh"), layers.Dense(10)]
    )


def embedding() -> keras.Model:
    return keras.Sequential(
        [
            keras.Input((12,), dtype="int32"),
            layers.Embedding(200, 32),
            layers.Conv1D(48, 3, activation="relu"),
            layers.GlobalMaxPooling1D(),
            layers.Dense(24),
        ]
    )


def lstm() -> keras.Model:
    """With a free batch, a recurrent layer has built-in ops only if it is unrolled."""
    return keras.Sequential([keras.Input((8, 32)), layers.LSTM(32, unroll=True), layers.Dense(4)])


def gru() -> keras.Model:
    """With a fixed batch, a recurrent layer becomes a loop over a subgraph."""
    return keras.Sequential([keras.Input((8, 32), batch_size=1), layers.GRU(32), layers.Dense(4)])


def transformer() -> keras.Model:
    sequence = keras.Input((16, 48))
    attention = layers.MultiHeadAttention(num_heads=4, key_dim=12)(sequence, sequence)
    attended = layers.LayerNormalization()(sequence + attention)
    widened = layers.Dense(96, "gelu")(attended)
    encoded = layers.LayerNormalization()(attended + layers.Dense(48)(widened))
    return keras.Model(sequence, encoded)


FORMS_BY_MODEL: dict[Callable[[], keras.Model], tuple[str, ...]] = {
    cnn: ("float16", "dynamic8", "int8", "16x8"),
    mlp: ("dynamic8", "int8"),
    embedding: ("dynamic8",),
    lstm: ("dynamic8",),
    gru: ("dynamic8",),
    transformer: ("float", "dynamic8", "int8"),
}


def seeded(build: Callable[[], keras.Model]) -> keras.Model:
    # This also restarts the numbers in layers' names, which end up in the file.
    keras.backend.clear_session()
    keras.utils.set_random_seed(0)
    model = build()
    # Biases start as zeros, which the converter drops, so no kernel would have to add one.
    for weight in model.weights:
        if weight.name in ("bias", "beta"):
            weight.assign(keras.random.uniform(weight.shape, -0.1, 0.1))
    return model


def convert(model: keras.Model, form: str) -> bytes:
    def calibration_samples() -> Iterator[list[Any]]:
        random = np.random.default_rng(0)
        for _ in range(CALIBRATION_SAMPLES):
            yield [random.uniform(-1, 1, (1, *model.input_shape[1:])).astype(np.float32)]

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if form != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if form in ("int8", "16x8"):
        converter.representative_dataset = calibration_samples
    if form == "16x8":
        converter.target_spec.supported_ops = [
            tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8,
            # An op with no 16-bit kernel, such as HARD_SWISH, then stays float.
            tf.lite.OpsSet.TFLITE_BUILTINS,
        ]
    return bytes(converter.convert())


def export_all(folder: CorpusFolder) -> None:
    for build, forms in FORMS_BY_MODEL.items():
        name = f"tiny_{build.__name__}"
        for form in folder.missing_forms(name, forms):
            folder.write(name, form, convert(seeded(build), form))


if __name__ == "__main__":
    export_all(folder_from_command_line(__doc__))
