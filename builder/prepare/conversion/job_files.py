"""Lays out a model's files for the TensorFlow container, and tells its job where they are."""

from builder.guest.tensorflow_messages import GraphSource
from builder.planning.tensorflow_model import TensorFlowModel
from builder.prepare.conversion.worker import JobInput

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


def job_input(model: TensorFlowModel) -> JobInput:
    """Gather each file that `graph_source` names."""
    files = dict(model.files)
    if model.options.config:
        files[_CONFIG_FILE] = model.options.config
    if model.options.calibration:
        files[_CALIBRATION_FILE] = model.options.calibration
    return JobInput(model.path, model.size, files)
