"""`bench` times a recipe's models on its runtime, and TensorFlow models in TensorFlow."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.graph_flags import graph_options, model_from_flags
from builder.cli.output import json_option, print_json, print_rows, say
from builder.planning.tensorflow_model import tensorflow_format
from builder.recipe.values import parse_memory
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.support.units import format_memory
from builder.verify.bench.quantization import QuantizationPair
from builder.verify.bench.timing import Timing
from builder.verify.board.ssh import Board
from builder.workflows.bench import Benchmark, Settings, run_benchmark
from builder.workflows.build_options import BuildOptions
from builder.workflows.plan import plan_recipe
from builder.workflows.tensorflow_tasks import TensorFlowTiming, time_in_tensorflow


def _thread_counts(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9][0-9]{0,2}(, ?[1-9][0-9]{0,2})*", text):
        raise ValueError("write counts separated by commas, such as 1,4.")
    return sorted({int(count) for count in text.split(",")})


@click.command("bench")
@click.argument("recipe_path", metavar="RECIPE", type=options.PATH)
@click.option("--host", metavar="USER@HOST", help="Run on this Linux board, over SSH.")
@click.option("--threads", type=_thread_counts, metavar="N,M", help="Thread counts [1 and all].")
@click.option(
    "--seconds", type=click.FloatRange(0, 3600), default=2.0, help="How long to time each [2]."
)
@graph_options
@building_options
@json_option
def command(
    recipe_path: Path,
    host: str | None,
    threads: list[int] | None,
    seconds: float,
    inputs: str | None,
    outputs: str | None,
    shapes: str | None,
    flags: BuildOptions,
    as_json: bool,
) -> None:
    """Time each model on the recipe's runtime, and show what XNNPACK took.

    In place of a recipe, a TensorFlow model is timed in TensorFlow, as benchmark_model did.
    """
    progress = Progress()
    benchmark = None
    if tensorflow_format(recipe_path):
        if host or threads:
            raise InputError("TensorFlow runs on the engine, on one thread.", "Name a recipe.")
        tensorflow_models = [model_from_flags(recipe_path, inputs, outputs, shapes)]
    else:
        if inputs or outputs or shapes:
            raise InputError(
                "A recipe states its own inputs, outputs and shapes.", "Put them in it."
            )
        settings = Settings(Board(host) if host else None, threads or (), seconds)
        plan = plan_recipe(recipe_path)
        benchmark = run_benchmark(plan, flags, settings, progress)
        if not as_json:
            _print_benchmark(benchmark)
        # TensorFlow runs only on the engine, and its times there say nothing about a board.
        tensorflow_models = [] if host else list(plan.tensorflow_models)

    memory = parse_memory(flags.memory or "auto")
    in_tensorflow = time_in_tensorflow(tensorflow_models, seconds, memory, progress)
    if as_json:
        print_json(_as_json(benchmark, in_tensorflow))
    else:
        _print_tensorflow_timings(in_tensorflow)


def _as_json(
    benchmark: Benchmark | None, in_tensorflow: Sequence[TensorFlowTiming]
) -> dict[str, Any]:
    document = asdict(benchmark) if benchmark else {}
    document["tensorflow"] = [
        {"model": result.model_name, **asdict(result.timing)} for result in in_tensorflow
    ]
    return document


def _print_benchmark(benchmark: Benchmark) -> None:
    processor = benchmark.processor
    say(f"{benchmark.machine}: {processor.model}, {processor.cores} x {processor.arch}", bold=True)
    say(f"  {' '.join(processor.features)}")

    timings_by_title: defaultdict[str, list[Timing]] = defaultdict(list)
    for timing in benchmark.timings:
        title = f"{timing.model}, {timing.signature}" if timing.signature else timing.model
        timings_by_title[title].append(timing)
    for title, timings in timings_by_title.items():
        say(title, bold=True)
        _print_timings(timings)
    if not any(timing.stock_runtime for timing in benchmark.timings):
        say("To compare with the stock runtime, install ai-edge-litert for python3 there.")
    if benchmark.twins:
        _print_quantization_pairs(benchmark.twins)


def _print_timings(timings: Sequence[Timing]) -> None:
    """Print a row for each thread count, and then the ops of the run with the fewest threads."""
    stock_runtime = timings[0].stock_runtime
    rows = [("threads", "median", "p90", "memory", stock_runtime or "")]
    for timing in timings:
        median = _duration(timing.median_ms)
        p90 = _duration(timing.p90_ms)
        memory = format_memory(timing.memory_bytes)
        rows.append((str(timing.threads), median, p90, memory, _beside_stock(timing)))
    print_rows(rows)

    fewest_threads = timings[0]
    delegated = sum(fewest_threads.xnnpack_nodes.values())
    nodes = delegated + sum(fewest_threads.other_nodes.values())
    print_rows(
        [
            ("delegated", f"{delegated} of {nodes} nodes"),
            ("on XNNPACK", _node_counts(fewest_threads.xnnpack_nodes)),
            ("built in", _node_counts(fewest_threads.other_nodes)),
            *_op_rows("time by op", fewest_threads.all_ops),
        ]
    )


def _beside_stock(timing: Timing) -> str:
    if timing.stock_median_ms:
        ratio = timing.median_ms / timing.stock_median_ms
        return f"{_duration(timing.stock_median_ms)}; ours takes {ratio:.2f} times as long"
    return "cannot run it" if timing.stock_runtime else ""


def _print_quantization_pairs(pairs: Sequence[QuantizationPair]) -> None:
    say("Float and quantised", bold=True)
    for pair in pairs:
        say(
            f"  threads {pair.threads}: {pair.float_model} {_duration(pair.float_ms)}, "
            f"{pair.quantized_model} {_duration(pair.quantized_ms)}"
        )
        for cause in pair.likely_causes:
            say(f"    slower, probably because {cause}")


def _print_tensorflow_timings(results: Sequence[TensorFlowTiming]) -> None:
    for result in results:
        timing = result.timing
        say(f"{result.model_name}, {timing.signature}, in TensorFlow on one thread", bold=True)
        say(f"  median {_duration(timing.median_ms)}, p90 {_duration(timing.p90_ms)}")
        print_rows(_op_rows("slowest", timing.slowest_ops))


def _op_rows(title: str, milliseconds_by_op: Mapping[str, float]) -> list[tuple[str, str]]:
    rows: list[tuple[str, str]] = []
    for op, milliseconds in milliseconds_by_op.items():
        heading = "" if rows else title
        rows.append((heading, f"{_duration(milliseconds)}  {op}"))
    return rows


def _duration(milliseconds: float) -> str:
    return f"{milliseconds:.3f} ms" if milliseconds >= 0.1 else f"{1000 * milliseconds:.1f} us"


def _node_counts(nodes_by_op: Mapping[str, int]) -> str:
    return ", ".join(f"{count} x {op}" for op, count in nodes_by_op.items()) or "nothing"
