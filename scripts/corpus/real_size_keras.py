"""Exports MobileNetV2 at its full size and with seeded weights, for the speed benchmark."""

import keras
import numpy as np

from corpus.folder import folder_from_command_line
from corpus.from_keras import convert

NAME = "mobilenet_v2"
IMAGE = (224, 224, 3)


def mobilenet() -> keras.Model:
    keras.utils.set_random_seed(0)
    model = keras.applications.MobileNetV2(IMAGE, weights=None)
    # With untouched batch-norm statistics the signal dies out, and the output is constant.
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    images = np.random.default_rng(0).uniform(-1, 1, (4, *IMAGE)).astype(np.float32)
    model(images, training=True)
    return model


if __name__ == "__main__":
    folder = folder_from_command_line(__doc__)
    for form in folder.missing_forms(NAME, ("float", "int8")):
        folder.write(NAME, form, convert(mobilenet(), form))
