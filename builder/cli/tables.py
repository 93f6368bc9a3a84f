"""The tables that `build` and `transform` print about TensorFlow models."""

from collections.abc import Sequence

from builder.cli.output import print_rows, say
from builder.formats.manifest import AotRecord, Manifest, StepRecord
from builder.support.units import format_file_size

_NOT_MEASURED = "-"


def print_steps(steps: Sequence[StepRecord]) -> None:
    """Print a row for the graph after each of its transforms."""
    header = ("after", "nodes", "bytes", "batch norms", "error", "latency")
    print_rows([header, *map(_step_row, steps)])


def print_conversions(manifest: Manifest) -> None:
    for conversion in manifest.conversions:
        if conversion.path and conversion.bytes:
            before = format_file_size(conversion.source_bytes)
            after = format_file_size(conversion.bytes)
            error = "" if conversion.error is None else f", error {conversion.error:.2g}"
            say(f"{conversion.name} as {conversion.path}: {before} to {after}{error}", bold=True)
        elif conversion.steps:
            # No .tflite file ships, so the name is only a title for the table.
            say(conversion.name, bold=True)
        if conversion.steps:
            print_steps(conversion.steps)


def print_aot_sizes(manifest: Manifest) -> None:
    rows = []
    for artifact in manifest.artifacts:
        rows += [_aot_row(sizes, platform=artifact.archs[0]) for sizes in artifact.classes]
    if rows:
        say("AOT, beside the interpreter", bold=True)
        print_rows([("class", "for", "program", "constants", "RAM", "runtime + .tflite"), *rows])


def _step_row(step: StepRecord) -> tuple[str, ...]:
    return (
        step.transform if step.changed else f"{step.transform} (changed nothing)",
        f"{step.nodes:,}",
        f"{step.bytes:,}",
        str(step.batch_norms),
        _NOT_MEASURED if step.error is None else f"{step.error:.2g}",
        _NOT_MEASURED if step.milliseconds is None else f"{step.milliseconds:.3f} ms",
    )


def _aot_row(sizes: AotRecord, platform: str) -> tuple[str, ...]:
    ram = _size(sizes.scratch_bytes)
    if sizes.float_scratch_bytes:
        ram += f" ({_size(sizes.float_scratch_bytes)} as float)"
    with_interpreter = _NOT_MEASURED
    if sizes.runtime_bytes:
        with_interpreter = f"{_size(sizes.runtime_bytes)} + {_size(sizes.tflite_bytes)}"
    program = _size(sizes.program_bytes)
    constants = _size(sizes.constants_bytes)
    return sizes.cpp_class, platform, program, constants, ram, with_interpreter


def _size(byte_count: int | None) -> str:
    return _NOT_MEASURED if byte_count is None else format_file_size(byte_count)
