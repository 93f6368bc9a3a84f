"""Compares the float and quantised versions of a model, and says why a quantised one is slower."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from builder.models.model import Model
from builder.models.summary import ModelSummary
from builder.verify.bench.processor import Processor
from builder.verify.bench.timing import Timing

# These ops have weights, and take most of a model's time.
_HEAVY_OPS = ("BATCH_MATMUL", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
# Only the quantised version has these, so they are no sign that XNNPACK declined something.
_CONVERSION_OPS = ("QUANTIZE", "DEQUANTIZE")

_Shapes = list[tuple[int, ...]]


@dataclass(frozen=True)
class QuantizationPair:
    float_model: str
    quantized_model: str
    threads: int
    float_ms: float
    quantized_ms: float
    likely_causes: list[str]  # This is empty unless the quantised model is slower.


def compare_quantized(
    models: Sequence[Model], timings: Sequence[Timing], processor: Processor
) -> Iterator[QuantizationPair]:
    """Pair each float model with each quantised one whose inputs and outputs have its shapes."""
    summaries = {model.name: model.summary for model in models}
    float_timings = [timing for timing in timings if not summaries[timing.model].quantized]
    quantized_timings = [timing for timing in timings if summaries[timing.model].quantized]
    for float_timing, quantized_timing in product(float_timings, quantized_timings):
        quantized_model = summaries[quantized_timing.model]
        float_shapes = _shapes(summaries[float_timing.model], float_timing.signature)
        quantized_shapes = _shapes(quantized_model, quantized_timing.signature)
        if float_timing.threads != quantized_timing.threads or float_shapes != quantized_shapes:
            continue
        causes = []
        if quantized_timing.median_ms > float_timing.median_ms:
            causes = _likely_causes(quantized_model, quantized_timing, float_timing, processor)
        yield QuantizationPair(
            float_model=float_timing.model,
            quantized_model=quantized_timing.model,
            threads=float_timing.threads,
            float_ms=float_timing.median_ms,
            quantized_ms=quantized_timing.median_ms,
            likely_causes=causes,
        )


def _shapes(model: ModelSummary, signature: str | None) -> tuple[_Shapes, _Shapes]:
    """Return the shapes of the inputs and of the outputs, sorted so that order does not count."""
    entry_point = next(entry for entry in (model.main, *model.signatures) if entry.key == signature)
    inputs = sorted(port.shape for port in entry_point.inputs)
    outputs = sorted(port.shape for port in entry_point.outputs)
    return inputs, outputs


def _likely_causes(
    model: ModelSummary, timing: Timing, float_timing: Timing, processor: Processor
) -> list[str]:
    causes = []
    declined = ", ".join(
        f"{count} x {op}"
        for op, count in timing.other_nodes.items()
        if count > float_timing.other_nodes.get(op, 0) and op not in _CONVERSION_OPS
    )
    if declined:
        causes.append(f"XNNPACK did not take {declined}, which run on the built-in kernels")
    if not processor.has_dot_product:
        causes.append("this processor has no 8-bit dot-product instructions")
    if any(op.name in _HEAVY_OPS and "uint8" in op.types for op in model.ops):
        causes.append("its weights are uint8, which has slower kernels: convert it again, to int8")
    return causes or ["its layers are too small for 8-bit arithmetic to repay the rescaling"]
