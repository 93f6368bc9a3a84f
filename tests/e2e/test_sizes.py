"""The libraries whose sizes docs/benchmarks.md states must not grow."""

import pytest

from builder.models.reader import read_model
from helpers import build, write_recipe
from make_example_models import classifier

pytestmark = pytest.mark.usefixtures("image")

# A library depends on its models' ops and types alone. These are those of the benchmark's float
# MobileNetV2, so a far smaller model gets the same libraries.
MOBILENET_OPS = {
    "ADD": ("float32",),
    "CONV_2D": ("float32",),
    "DEPTHWISE_CONV_2D": ("float32",),
    "FULLY_CONNECTED": ("float32",),
    "MEAN": ("float32", "int32"),
    "SOFTMAX": ("float32",),
}


@pytest.fixture
def model(project):
    path = project / "small_mobilenet.tflite"
    path.write_bytes(classifier(quantized=False))
    assert {op.name: op.types for op in read_model(path).ops} == MOBILENET_OPS
    return path.name


@pytest.mark.parametrize(
    ("artifact", "runtime", "most_bytes"),
    [
        pytest.param("c_library: {archs: aarch64}", "{}", 593_320, id="C"),
        pytest.param("wheel: {archs: aarch64, python: 3.11}", "{}", 562_624, id="Python"),
        pytest.param("jar: {archs: aarch64}", "{}", 627_104, id="JNI"),
        pytest.param(
            "c_library: {archs: aarch64}", "{xnnpack: false, optimize: size}", 296_024, id="least"
        ),
    ],
)
def test_a_benchmark_library_has_not_grown(model, artifact, runtime, most_bytes):
    manifest = build(write_recipe(f"runtime: {runtime}", models=model, artifacts=artifact))
    (library,) = manifest["artifacts"][0]["sizes"]
    print(f"{library['library']} has {library['bytes']:,} bytes")
    assert library["bytes"] <= most_bytes
