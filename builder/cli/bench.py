import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.graph_flags import graph_options, model_from_flags
from builder.cli.output import json_option, print_json, print_rows, say
from builder.planning.tensorflow_model import tensorflow_format
from builder.prepare.conversion.one_off import run_task
from builder.recipe.values import parse_memory
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.support.units import format_memory
from builder.verify.bench.machines import Board
from builder.workflows.bench import Benchmark, Settings, run_benchmark
from builder.workflows.build_options import BuildOptions
from builder.workflows.plan import plan_recipe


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
    document: dict[str, Any] = {}
    if tensorflow_format(recipe_path):
        if host or threads:
            raise InputError("TensorFlow runs on the engine, on one thread.", "Name a recipe.")
        sources = [model_from_flags(recipe_path, inputs, outputs, shapes)]
    else:
        if inputs or outputs or shapes:
            raise InputError(
                "A recipe states its own inputs, outputs and shapes.", "Put them in it."
            )
        settings = Settings(Board(host) if host else None, threads or (), seconds)
        plan = plan_recipe(recipe_path)
        benchmark = run_benchmark(plan, flags, settings, Progress())
        document, sources = asdict(benchmark), [] if host else list(plan.tensorflow_models)
        if not as_json:
            _print(benchmark)

    memory = parse_memory(flags.memory or "auto")
    document["tensorflow"] = [
        {"model": model.path.name, **timing}
        for model in {model.path: model for model in sources}.values()
        for timing in run_task("Timing", model, memory, task="bench", seconds=seconds)[0]["timings"]
    ]
    if as_json:
        print_json(document)
        return
    for timing in document["tensorflow"]:
        say(f"{timing['model']}, {timing['signature']}, in TensorFlow on one thread", bold=True)
        say(f"  median {_ms(timing['median_ms'])}, p90 {_ms(timing['p90_ms'])}")
        print_rows(_slowest(timing["slowest_ops"]))


def _print(benchmark: Benchmark) -> None:
    cpu = benchmark.processor
    say(f"{benchmark.machine}: {cpu.model}, {cpu.cores} x {cpu.arch}", bold=True)
    say(f"  {' '.join(cpu.features)}")
    for name in dict.fromkeys((timing.model, timing.signature) for timing in benchmark.timings):
        timings = [t for t in benchmark.timings if (t.model, t.signature) == name]
        say(", ".join(filter(None, name)), bold=True)
        print_rows(
            [
                ("threads", "median", "p90", "memory"),
                *(
                    (str(t.threads), _ms(t.median_ms), _ms(t.p90_ms), format_memory(t.memory_bytes))
                    for t in timings
                ),
            ]
        )
        first = timings[0]
        print_rows(
            [
                ("on XNNPACK", _counted(first.xnnpack_nodes)),
                ("built in", _counted(first.other_nodes)),
                *_slowest(first.slowest_ops),
            ]
        )
    if benchmark.twins:
        say("Float and quantised", bold=True)
    for twins in benchmark.twins:
        say(
            f"  threads {twins.threads}: {twins.float_model} {_ms(twins.float_ms)}, "
            f"{twins.quantized_model} {_ms(twins.quantized_ms)}"
        )
        for cause in twins.likely_causes:
            say(f"    slower, probably because {cause}")


def _slowest(ops: Mapping[str, float]) -> list[tuple[str, str]]:
    return [("" if n else "slowest", f"{_ms(ops[op])}  {op}") for n, op in enumerate(ops)]


def _ms(milliseconds: float) -> str:
    return f"{milliseconds:.3f} ms" if milliseconds >= 0.1 else f"{1000 * milliseconds:.1f} us"


def _counted(nodes: Mapping[str, int]) -> str:
    return ", ".join(f"{count} x {op}" for op, count in nodes.items()) or "nothing"
