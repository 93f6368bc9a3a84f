"""Runs a script of tests/data/ that makes models, in the TensorFlow image."""

from builder.containers.engine.container import ContainerSpec
from builder.containers.images.tensorflow import ensure_tensorflow
from builder.support.progress import Progress
from builder.support.units import GIB
from builder.toolchain import image_paths


def make_models(engine, script, folder):
    """Copy what the script leaves in out/ to the folder."""
    tensorflow = ensure_tensorflow(engine, Progress())
    environment = {"PYTHONPATH": image_paths.TENSORFLOW_PACKAGES}
    spec = ContainerSpec(tensorflow, ["python3", "make.py"], 2 * GIB, environment=environment)
    with engine.container(spec) as container:
        container.send({"make.py": script})
        output = "\n".join(container.run())
        assert container.wait().code == 0, output
        container.fetch("out", folder)
    return folder
