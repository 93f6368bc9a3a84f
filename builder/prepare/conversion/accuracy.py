"""Judges whether what was made from a TensorFlow model is close enough to it."""

from builder.formats.checks import Check, skipped, verdict
from builder.models.model import FLOAT_TOLERANCE
from builder.planning.tensorflow_model import TensorFlowModel
from builder.recipe.schema import ModelEntry
from builder.support.errors import CheckError


def check_accuracy(source: TensorFlowModel, result_name: str, error: float | None) -> Check:
    """Raise at once if the check fails, because there is no point in compiling for such a model."""
    name = f"accuracy of {result_name}"
    if error is None:
        return skipped(name, "the model draws random numbers")

    options = source.options
    inputs = "its calibration data" if options.calibration else "seeded inputs"
    found = (
        f"its outputs are off from {source.path.name}'s by {error:.3g} of their peak, on {inputs}"
    )
    # Only the user can say how much accuracy a smaller model is worth.
    if options.tolerance is None and _is_lossy(options):
        return skipped(name, f"{found}, and the recipe sets no tolerance")
    allowed = FLOAT_TOLERANCE if options.tolerance is None else options.tolerance
    if error > allowed:
        raise CheckError(
            f"{result_name} is over its tolerance of {allowed:g}: {found}.",
            "Raise `tolerance`, quantise less, or calibrate on more typical inputs.",
        )
    return verdict(name, [], f"{found}; {allowed:g} is allowed")


def _is_lossy(options: ModelEntry) -> bool:
    has_lossy_transform = any(step.startswith(("quantize", "round")) for step in options.transforms)
    return options.quantize != "none" or has_lossy_transform
