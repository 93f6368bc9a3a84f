import os
from pathlib import Path
from typing import Any

import click
import psutil

from builder.cli import options
from builder.cli.output import json_option, print_json, print_rows, say
from builder.cli.script_flags import ScriptFlags, script_options
from builder.compile.memory_history import MemoryHistory
from builder.planning.memory.budget import (
    MARGIN,
    Budget,
    memory_needed,
    require_limit,
    resource_request,
    size_build,
)
from builder.planning.plan import Plan
from builder.recipe.transforms import order_warnings
from builder.support.errors import NotEnoughMemoryError
from builder.support.terminal_text import printable
from builder.support.units import format_memory
from builder.toolchain.pins import runtime_version
from builder.workflows.plan import plan_recipe


@click.command("plan")
@click.argument("recipe_path", metavar="RECIPE", required=False, type=options.PATH)
@options.only_option
@options.memory_option
@click.option("--cpus", type=click.IntRange(1), help="Plan for this many processors.")
@options.jobs_option
@json_option
@script_options
def command(
    recipe_path: Path | None,
    only: tuple[str, ...],
    memory: str | None,
    cpus: int | None,
    jobs: str | None,
    as_json: bool,
    **script_flags: Any,
) -> None:
    """Show what would be built, and in how much memory.

    Needs no engine. Without --memory and --cpus it plans for this machine.
    """
    from_flags = ScriptFlags(**script_flags).plan(has_recipe=recipe_path is not None)
    plan = from_flags or plan_recipe(recipe_path or Path())
    kinds = plan.kinds(only)
    request = resource_request(plan.recipe, memory, jobs)
    history = MemoryHistory(plan)
    profile = history.profile()
    needed, available = memory_needed(profile), request.memory or psutil.virtual_memory().available
    require_limit(needed, request.memory)
    if available < needed:
        raise NotEnoughMemoryError(
            f"Not enough memory: even with one job this build needs {format_memory(needed)}, and "
            f"this machine has {format_memory(available)} free.",
            "Close other programs, or plan for another machine with --memory.",
        )
    cpus = cpus or os.cpu_count() or 1
    budget = size_build(profile, request, available=available, cpus=cpus)
    for model in plan.tensorflow_models:
        for warning in order_warnings(model.options.transforms):
            click.echo(printable(f"warning: {model.path.name}: {warning}"), err=True)
    document = _describe(plan, kinds, budget, cpus, history.figures)
    if as_json:
        print_json(document)
    else:
        _print(document, budget, history, for_this_machine=request.memory is None)


def _describe(
    plan: Plan, kinds: list[str], budget: Budget, cpus: int, figures: str
) -> dict[str, Any]:
    profile, selection = budget.profile, plan.runtime.selection
    return {
        "name": plan.product.name,
        "version": plan.product.version,
        "runtime": None if plan.source.is_own else runtime_version(),
        "workspace": plan.runtime.workspace.name,
        "workspace_reason": plan.runtime.workspace.reason,
        "models": [
            {"name": model.name, "bytes": model.summary.size} for model in plan.runtime.models
        ],
        "conversions": [
            {
                "name": model.path.name,
                "format": model.format,
                "quantize": model.options.quantize,
                "transforms": model.options.transforms,
            }
            for model in plan.tensorflow_models
        ],
        "ops": selection.op_names,
        "flex_ops": selection.flex_ops,
        "xnnpack": selection.xnnpack,
        "given_up": selection.given_up,
        "needs_ndk": plan.needs_ndk(kinds),
        "artifacts": [
            {"kind": kind, **plan.artifacts[kind].describe(plan.product, selection)}
            for kind in kinds
        ],
        "memory": {
            "limit_bytes": budget.limit,
            "needed_bytes": budget.needed,
            "minimum_bytes": memory_needed(profile),
            "jobs": budget.jobs,
            "cpus": cpus,
            "heap_bytes": profile.heap,
            "jvm_bytes": profile.heap + profile.server_overhead,
            "compile_bytes": profile.compile,
            "link_bytes": profile.link,
            "margin_bytes": MARGIN,
            "figures": figures,
        },
    }


def _print(
    document: dict[str, Any], budget: Budget, history: MemoryHistory, for_this_machine: bool
) -> None:
    def listed(value: object) -> str:
        return ", ".join(value) if isinstance(value, list | tuple) else str(value)

    say(f"{document['name']} {document['version']}", bold=True)
    xnnpack = "with" if document["xnnpack"] else "without"
    to_come = ["and those that conversion brings"] * bool(document["conversions"])
    print_rows(
        [
            (
                "runtime",
                f"TensorFlow Lite {document['runtime'] or 'from your source'}, {xnnpack} XNNPACK",
            ),
            ("workspace", f"{document['workspace']}: {document['workspace_reason']}"),
            *(("for size", cost) for cost in document["given_up"]),
            ("models", listed([m["name"] for m in document["models"] + document["conversions"]])),
            (f"{len(document['ops'])} ops", listed(document["ops"] + to_come)),
            *(
                (a["kind"], "; ".join(f"{k} {listed(v)}" for k, v in a.items() if k != "kind"))
                for a in document["artifacts"]
            ),
        ]
    )
    if document["needs_ndk"]:
        say("  It needs the Android NDK: see --accept-android-licenses and --ndk of `build`.")
    memory = document["memory"]
    say(f"Memory, for {memory['cpus']} processors", bold=True)
    parts = {**budget.parts(), "needed": budget.needed, "the container's limit": budget.limit}
    print_rows((f"{size / 2**20:7,.0f} MiB", part) for part, size in parts.items())
    if budget.needed > budget.limit:
        say("  That many jobs may not fit. If memory runs out, the build goes on with fewer.")
    elif (wanted := memory_needed(budget.profile, memory["cpus"])) > budget.limit:
        say(f"  A job on every processor would need {wanted / 2**20:,.0f} MiB.")
    if memory["figures"] == "learned":
        say(f"  These peaks were raised by earlier builds: {history.path}")
    if memory["figures"] == "estimate":
        say("  These peaks are an estimate, until a build here has measured them.")
    if for_this_machine:
        say("  This is for this machine. `build` measures the engine, whose VM may have less.")
