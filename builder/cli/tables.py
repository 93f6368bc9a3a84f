"""The tables about TensorFlow models."""

from collections.abc import Sequence

from builder.cli.output import print_rows, say
from builder.formats.manifest import Manifest, StepRecord
from builder.support.units import format_file_size


def print_steps(steps: Sequence[StepRecord]) -> None:
    """A graph after each of its transforms."""
    rows = [
        (
            step.transform + ("" if step.changed else " (changed nothing)"),
            f"{step.nodes:,}",
            f"{step.bytes:,}",
            str(step.batch_norms),
            "-" if step.error is None else f"{step.error:.2g}",
            "-" if step.milliseconds is None else f"{step.milliseconds:.3f} ms",
        )
        for step in steps
    ]
    print_rows([("after", "nodes", "bytes", "batch norms", "error", "latency"), *rows])


def print_conversions(manifest: Manifest) -> None:
    for made in manifest.conversions:
        if made.path and made.bytes:
            sizes = f"{format_file_size(made.source_bytes)} to {format_file_size(made.bytes)}"
            error = "" if made.error is None else f", error {made.error:.2g}"
            say(f"{made.name} as {made.path}: {sizes}{error}", bold=True)
        elif made.steps:
            say(made.name, bold=True)
        if made.steps:
            print_steps(made.steps)


def print_aot_sizes(manifest: Manifest) -> None:
    def size(count: int | None) -> str:
        return "-" if count is None else format_file_size(count)

    rows = [
        (
            c.cpp_class,
            artifact.archs[0],
            size(c.program_bytes),
            size(c.constants_bytes),
            size(c.scratch_bytes)
            + (f" ({size(c.float_scratch_bytes)} as float)" if c.float_scratch_bytes else ""),
            f"{size(c.runtime_bytes)} + {size(c.tflite_bytes)}" if c.runtime_bytes else "-",
        )
        for artifact in manifest.artifacts
        for c in artifact.classes
    ]
    if rows:
        say("AOT, beside the interpreter", bold=True)
        print_rows([("class", "for", "program", "constants", "RAM", "runtime + .tflite"), *rows])
