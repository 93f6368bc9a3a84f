"""Lays out a model's files for the TensorFlow container, and tells its job where they are."""

from pathlib import Path

from builder.guest.tensorflow_messages import GraphSource
from builder.planning.tensorflow_model import TensorFlowModel

_CONFIG_FILE = "config"
_CALIBRATION_FILE = "calibration"


def graph_source(model: TensorFlowModel) -> GraphSource:
    options = model.options
    return GraphSource(
        path=model.path_in_container,
        format=model.format,
        signature=options.signature,
        inputs=options.inputs,
        outputs=options.outputs,
        shapes=options.shapes,
        config_path=_CONFIG_FILE if options.config else None,
        calibration_path=_CALIBRATION_FILE if options.calibration else None,
    )


def source_files(model: TensorFlowModel) -> dict[str, Path]:
    """Return each file that `graph_source` names, by its path in the container."""
    files = dict(model.files)
    if model.options.config:
        files[_CONFIG_FILE] = model.options.config
    if model.options.calibration:
        files[_CALIBRATION_FILE] = model.options.calibration
    return files
