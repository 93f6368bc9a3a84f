"""Writes the TensorFlow models that the tests use into out/. It runs in the TensorFlow image."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
random = np.random.default_rng(0)
Path("out").mkdir()


def weights(*shape, low=-0.5):
    return random.uniform(low, low + 1, shape).astype(np.float32)


def frozen(build):
    """Save the graph that the function builds, under the function's name."""
    with tf.Graph().as_default() as graph:
        build()
    Path(f"out/{build.__name__}.pb").write_bytes(graph.as_graph_def().SerializeToString())


@frozen
def matmul():
    """Its inputs have no shapes, which a tfcompile config must then give."""
    x = v1.placeholder(tf.float32, name="x_hold")
    y = v1.placeholder(tf.float32, name="y_hold")
    tf.matmul(x, y, name="x_y_prod")


@frozen
def batch_norms():
    """It has both spellings of a batch norm, among the clutter that training leaves."""
    x = v1.placeholder(tf.float32, (1, 12, 12, 3), "x")
    x = tf.nn.conv2d(tf.identity(x), tf.identity(weights(3, 3, 3, 32)), 1, "SAME")
    statistics = [tf.identity(weights(32, low=0.5)) for _ in range(4)]
    x = tf.nn.relu(v1.nn.fused_batch_norm(x, *statistics, is_training=False)[0])
    x = tf.nn.conv2d(tf.debugging.check_numerics(x, "x"), weights(3, 3, 32, 32) / 8, 2, "SAME")
    x = tf.nn.batch_normalization(x, *statistics, 1e-3)
    tf.reduce_sum(x, name="loss")
    tf.matmul(tf.reduce_mean(x, (1, 2)), weights(32, 10), name="y")


@frozen
def every_call():
    """It reaches each function of the AOT runtime."""
    x = v1.placeholder(tf.float32, (2, 7, 6, 4), "x")
    steps = v1.placeholder(tf.int32, (), "steps")
    dilated = tf.raw_ops.Conv2D(
        input=x, filter=weights(2, 3, 4, 6), strides=[1] * 4, padding="SAME", dilations=[1, 2, 1, 1]
    )
    rows = tf.reshape(x, (42, 8))
    results = {
        "dilated": dilated,
        "depthwise": tf.nn.depthwise_conv2d(x, weights(3, 2, 4, 1), [1, 2, 2, 1], "SAME"),
        "grouped": tf.nn.depthwise_conv2d(x, weights(2, 3, 4, 2), [1] * 4, "VALID"),
        "transposed": tf.nn.conv2d_transpose(x, weights(3, 2, 5, 4), (2, 14, 12, 5), 2),
        "gram": tf.matmul(rows, rows[:, :5], transpose_a=True),
        "batched": tf.matmul(x, tf.tanh(x[:, :, :5]), transpose_b=True),
        "top": tf.math.top_k(tf.reshape(x, (2, 168)), 3).indices,
        "order": tf.argsort(x, axis=1),
        "looped": tf.while_loop(
            lambda i, _: i < steps + 2, lambda i, v: (i + 1, tf.sin(v)), (0, rows)
        )[1],
        "chosen": tf.cond(steps > 0, lambda: rows * 2, lambda: tf.exp(rows)),
    }
    for name, value in results.items():
        tf.identity(value, name)


@frozen
def dynamic():
    """AOT refuses its free batch size."""
    tf.tanh(v1.placeholder(tf.float32, (None, 3), "x"), "y")


@frozen
def unsupported():
    """Neither TensorFlow Lite nor XLA has AsString."""
    x = v1.placeholder(tf.float32, (2, 2), "x")
    tf.strings.to_number(tf.strings.as_string(x), name="y")


keras.utils.set_random_seed(0)
layers = keras.layers
classifier = keras.Sequential(
    [
        keras.Input((16, 16, 3), name="image"),
        layers.Conv2D(16, 3, strides=2, activation="relu"),
        layers.DepthwiseConv2D(3),
        layers.GlobalAveragePooling2D(),
        layers.Dense(64),
    ]
)
classifier.save("out/classifier.keras")
np.savez("out/images.npz", random.uniform(-1, 1, (20, 16, 16, 3)))

# These names are out of alphabetical order, to show whether the model's own order is kept.
zeta = keras.Input((4,), name="zeta")
alpha = keras.Input((4,), name="alpha")
keras.Model([zeta, alpha], {"score": zeta - alpha, "aux": zeta * 2}).save("out/two_inputs.keras")

# One SavedModel has no signatures. The other has two, and neither is the default.
module = tf.Module()
module.matrix = tf.Variable(weights(4, 4))
tf.saved_model.save(module, "out/unsigned")
spec = tf.TensorSpec((1, 4))
signatures = {
    "encode": tf.function(lambda sound: {"code": tf.tanh(sound @ module.matrix)}),
    "decode": tf.function(lambda code: {"sound": tf.sigmoid(code @ module.matrix)}),
}
traced = {key: function.get_concrete_function(spec) for key, function in signatures.items()}
tf.saved_model.save(module, "out/pair", traced)
