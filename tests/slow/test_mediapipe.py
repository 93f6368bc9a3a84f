"""MediaPipe's models, a bundle and its six custom ops match outputs that are not our own.

A model with a custom op is held to the `mediapipe` package's own inference, and any other to the
reference. The package has no bundle, so one is made of its models, with its own bundler.
"""

import pickle
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from builder.models.reader import read_model
from conformance.case import all_cases
from conformance.families.mediapipe import NOT_AS_MEDIAPIPE
from conformance.tolerances import difference
from helpers import ROOT, build, checks_of, write_recipe

# The package's compiled module works only with these releases of the other two.
REQUIREMENTS = ("mediapipe==0.10.14", "numpy==1.26.4", "protobuf==4.25.3")
BUNDLER = "mediapipe/tasks/python/metadata/metadata_writers/model_asset_bundle_utils.py"
BUNDLE = "face_landmarker.task"
BUNDLED_MODELS = {
    "face_detector.tflite": "face_detection_short_range.tflite",
    "face_landmarks_detector.tflite": "face_landmark_with_attention.tflite",
}
CUSTOM_OPS = {
    *("Convolution2DTransposeBias", "MaxPoolingWithArgmax2D", "MaxUnpooling2D"),
    *("Landmarks2TransformMatrix", "TransformTensorBilinear", "TransformLandmarks"),
}
# Each part is an ellipse: its centre, its radii and its colour.
PORTRAIT = {
    "shoulders": ((1.05, 0.5), (0.38, 0.45), (0.1, 0.15, 0.3)),
    "hair": ((0.35, 0.5), (0.26, 0.21), (0.15, 0.1, 0.05)),
    "face": ((0.45, 0.5), (0.26, 0.18), (0.8, 0.6, 0.5)),
    "left eye": ((0.4, 0.43), (0.015, 0.03), (0.1, 0.1, 0.1)),
    "right eye": ((0.4, 0.57), (0.015, 0.03), (0.1, 0.1, 0.1)),
    "mouth": ((0.58, 0.5), (0.02, 0.06), (0.6, 0.25, 0.25)),
}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mediapipe")
    flags = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", f"--target={folder}"]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, *REQUIREMENTS], check=True)
    return folder


def run_on_mediapipe(package, calls):
    """Each call is a model's path and its inputs. Return the outputs of each."""
    ports = [read_model(path).main.outputs for path, _ in calls]
    jobs = [
        (str(path.resolve()), [values.tobytes() for values in inputs], len(outputs))
        for (path, inputs), outputs in zip(calls, ports, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        jobs_file, answers_file = Path(folder, "jobs"), Path(folder, "answers")
        jobs_file.write_bytes(pickle.dumps(jobs))
        worker = [sys.executable, ROOT / "tests/mediapipe_worker.py"]
        subprocess.run([*worker, package, jobs_file, answers_file], check=True)
        answers = pickle.loads(answers_file.read_bytes())
    return [list(map(as_array, *both)) for both in zip(answers, ports, strict=True)]


def as_array(data, port):
    return np.frombuffer(data, np.float32).reshape(port.shape)


def comparable_cases():
    """The package's graph cannot carry an empty tensor."""
    return [
        case
        for case in all_cases(family_names=["mediapipe"])
        if case.expected and case.expected[0].size and NOT_AS_MEDIAPIPE not in case.name
    ]


def save_model(case, name):
    path = Path(f"{name}.tflite")
    path.write_bytes(case.model)
    return path


def portrait_for(model):
    """Draw a person. In mere noise, a segmentation finds nobody and its mask is all but zero."""
    shape = read_model(model).main.inputs[0].shape
    down, across = np.meshgrid(*(np.linspace(0, 1, side) for side in shape[1:3]), indexing="ij")
    image = np.random.default_rng(0).uniform(0.8, 0.85, shape).astype(np.float32)
    for (y, x), (half_height, half_width), colour in PORTRAIT.values():
        image[0, np.hypot((down - y) / half_height, (across - x) / half_width) < 1] = colour
    return [image]


def has_custom_op(model):
    return any(op.name in CUSTOM_OPS for op in read_model(model).ops)


def write_models(package):
    """Return the names of all the models, and the test data of those that have custom ops."""
    published = [Path(shutil.copy(model, model.name)) for model in package.rglob("*.tflite")]
    assert len(published) == 14
    inputs = {model: portrait_for(model) for model in published if has_custom_op(model)}

    first_cases = {case.op: case for case in reversed(comparable_cases())}
    assert first_cases.keys() == CUSTOM_OPS
    inputs |= {save_model(case, op): case.calls[0] for op, case in first_cases.items()}

    test_data = {}
    answers = run_on_mediapipe(package, list(inputs.items()))
    for model, outputs in zip(inputs, answers, strict=True):
        assert all(np.abs(values).max() > 0.1 for values in outputs), model
        arrays = {f"input_{position}": values for position, values in enumerate(inputs[model])}
        arrays |= {f"output_{position}": values for position, values in enumerate(outputs)}
        test_data[model.name] = f"{model.stem}.npz"
        np.savez(test_data[model.name], **arrays)

    contents = {name: Path(source).read_bytes() for name, source in BUNDLED_MODELS.items()}
    runpy.run_path(package / BUNDLER)["create_model_asset_bundle"](contents, BUNDLE)
    bundled = {f"{BUNDLE}/{name}": source for name, source in BUNDLED_MODELS.items()}
    test_data |= {
        name: test_data[source] for name, source in bundled.items() if source in test_data
    }
    return {model.name for model in published} | test_data.keys() | bundled.keys(), test_data


@pytest.mark.usefixtures("project")
def test_the_numpy_versions_of_the_custom_ops_match_the_package(package):
    cases = comparable_cases()
    calls = [(save_model(case, number), case.calls[0]) for number, case in enumerate(cases)]
    answers = run_on_mediapipe(package, calls)
    problems = {
        str(case): problem
        for case, outputs in zip(cases, answers, strict=True)
        if (problem := difference(case, [case.expected], [outputs]))
    }
    assert {case.op for case in cases} == CUSTOM_OPS
    assert problems == {}


@pytest.mark.usefixtures("image")
def test_every_model_matches_and_no_comparison_is_skipped(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, test_data = write_models(package)
    assert len(names) == 14 + len(CUSTOM_OPS) + len(BUNDLED_MODELS)
    entries = ["'*.tflite'", BUNDLE]
    entries += [f"{{path: {name}, test_data: {file}}}" for name, file in test_data.items()]
    recipe = write_recipe(models=f"[{', '.join(entries)}]", artifacts="c_library: {archs: x86_64}")

    manifest = build(recipe)
    assert [check for check in checks_of(manifest) if check["status"] != "passed"] == []
    comparisons = checks_of(manifest, "outputs of")
    for name in names:
        [own] = [each for each in comparisons if each["name"] == f"outputs of {name} (C, x86_64)"]
        source = "test_data" if name in test_data else "the reference"
        assert own["detail"].startswith(f"match {source};"), own
