"""Float and quantised versions of one model side by side, and why the quantised one lost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from builder.models.model import Model
from builder.models.summary import ModelSummary
from builder.verify.bench.processor import Processor
from builder.verify.bench.timing import Timing

_HEAVY_OPS = ("BATCH_MATMUL", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")


@dataclass(frozen=True)
class QuantizationPair:
    float_model: str
    quantized_model: str
    threads: int
    float_ms: float
    quantized_ms: float
    likely_causes: list[str]  # empty unless the quantised one is slower


def compare_quantized(
    models: Sequence[Model], timings: Sequence[Timing], processor: Processor
) -> Iterator[QuantizationPair]:
    """Twins are models whose inputs and outputs have the same shapes."""
    summaries = {model.name: model.summary for model in models}
    for plain, quantized in product(timings, repeat=2):
        one, other = summaries[plain.model], summaries[quantized.model]
        if (
            (one.quantized, other.quantized) == (False, True)
            and plain.threads == quantized.threads
            and _shapes(one, plain.signature) == _shapes(other, quantized.signature)
        ):
            lost = quantized.median_ms > plain.median_ms
            yield QuantizationPair(
                plain.model,
                quantized.model,
                plain.threads,
                plain.median_ms,
                quantized.median_ms,
                _likely_causes(other, quantized, plain, processor) if lost else [],
            )


def _shapes(model: ModelSummary, signature: str | None) -> list[list[tuple[int, ...]]]:
    entry = next(e for e in (model.main, *model.signatures) if e.key == signature)
    return [sorted(port.shape for port in ports) for ports in (entry.inputs, entry.outputs)]


def _likely_causes(
    model: ModelSummary, timing: Timing, twin: Timing, processor: Processor
) -> list[str]:
    causes = []
    if left := [
        f"{count} x {op}"
        for op, count in timing.other_nodes.items()
        if count > twin.other_nodes.get(op, 0) and op not in ("QUANTIZE", "DEQUANTIZE")
    ]:
        causes.append(f"XNNPACK did not take {', '.join(left)}, which run on the built-in kernels")
    if not processor.has_dot_product:
        causes.append("this processor has no 8-bit dot-product instructions")
    if any(op.name in _HEAVY_OPS and "uint8" in op.types for op in model.ops):
        causes.append("its weights are uint8, which has slower kernels: convert it again, to int8")
    return causes or ["its layers are too small for 8-bit arithmetic to repay the rescaling"]
