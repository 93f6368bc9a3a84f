"""`plan` shows what would be built, and in how much memory."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from builder.cli import options
from builder.cli.output import json_option, print_json, print_rows, say
from builder.cli.script_flags import ScriptFlags, script_options
from builder.planning.apis import Api, UncarriedPort, cannot_carry, uncarried_ports
from builder.planning.flex import FlexServing, flex_servings
from builder.planning.memory.budget import MARGIN, memory_needed, resource_request
from builder.planning.plan import Plan
from builder.recipe.transforms import order_warnings
from builder.support.terminal_text import printable
from builder.support.units import format_memory
from builder.toolchain.pins import runtime_version
from builder.workflows.forecast import MemoryForecast, forecast_memory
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
    plan = ScriptFlags(**script_flags).plan(has_recipe=recipe_path is not None)
    plan = plan or plan_recipe(recipe_path or Path())
    kinds = plan.kinds(only)
    forecast = forecast_memory(plan, resource_request(plan.recipe, memory, jobs), cpus)
    for model in plan.tensorflow_models:
        for warning in order_warnings(model.options.transforms):
            click.echo(printable(f"warning: {model.path.name}: {warning}"), err=True)
    if as_json:
        print_json({**_describe_plan(plan, kinds), "memory": _describe_memory(forecast)})
    else:
        _print_plan(plan, kinds)
        _print_memory(forecast)


def _describe_plan(plan: Plan, kinds: Sequence[str]) -> dict[str, Any]:
    selection = plan.runtime.selection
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
        "flex_ops": sorted({serving.op for serving in _flex_servings(plan)}),
        "flex_servings": [asdict(serving) for serving in _flex_servings(plan)],
        "xnnpack": selection.xnnpack,
        "given_up": selection.given_up,
        "patch_effects": list(selection.patches.explain()),
        "needs_ndk": plan.needs_ndk(kinds),
        "artifacts": [
            {"kind": kind, **plan.artifacts[kind].describe(plan.product, selection)}
            for kind in kinds
        ],
        "uncarried_ports": [
            {"artifact": kind, "api": api.name, "model": model, **asdict(port)}
            for kind, api, model, ports in _uncarried(plan, kinds)
            for port in ports
        ],
    }


def _flex_servings(plan: Plan) -> list[FlexServing]:
    summaries = [model.summary for model in plan.runtime.models]
    return flex_servings(summaries, by_upstream=plan.recipe.runtime.flex)


def _uncarried(
    plan: Plan, kinds: Sequence[str]
) -> Iterator[tuple[str, Api, str, list[UncarriedPort]]]:
    """For each kind and model, give the ports that the kind's API cannot carry, if any."""
    for kind in kinds:
        artifact = plan.artifacts[kind]
        for model in plan.runtime.models if artifact.has_interpreter else ():
            if ports := uncarried_ports(model.summary, artifact.language_api):
                yield kind, artifact.language_api, model.name, ports


def _describe_memory(forecast: MemoryForecast) -> dict[str, Any]:
    budget = forecast.budget
    profile = budget.profile
    return {
        "limit_bytes": budget.limit,
        "needed_bytes": budget.needed,
        "minimum_bytes": memory_needed(profile),
        "jobs": budget.jobs,
        "cpus": forecast.cpus,
        "heap_bytes": profile.heap,
        "jvm_bytes": profile.heap + profile.server_overhead,
        "compile_bytes": profile.compile,
        "link_bytes": profile.link,
        "margin_bytes": MARGIN,
        "figures": forecast.history.figures,
    }


def _print_plan(plan: Plan, kinds: Sequence[str]) -> None:
    selection, workspace = plan.runtime.selection, plan.runtime.workspace
    release = "from your source" if plan.source.is_own else runtime_version()
    with_or_without = "with" if selection.xnnpack else "without"
    models = [model.name for model in plan.runtime.models]
    models += [model.path.name for model in plan.tensorflow_models]
    ops = selection.op_names
    op_count = len(ops)
    if plan.tensorflow_models:
        ops = [*ops, "and those that conversion brings"]

    rows = [
        ("runtime", f"TensorFlow Lite {release}, {with_or_without} XNNPACK"),
        ("workspace", f"{workspace.name}: {workspace.reason}"),
        *(("patches", effect) for effect in selection.patches.explain()),
        *(("for size", cost) for cost in selection.given_up),
        ("models", _as_text(models)),
        (f"{op_count} op" if op_count == 1 else f"{op_count} ops", _as_text(ops)),
        *(("Flex op", serving.explain()) for serving in _flex_servings(plan)),
    ]
    for kind in kinds:
        settings = plan.artifacts[kind].describe(plan.product, selection)
        if not plan.needs_ndk([kind]):
            settings.pop("min_sdk", None)
        rows.append((kind, "; ".join(f"{key} {_as_text(settings[key])}" for key in settings)))
    say(str(plan.product), bold=True)
    print_rows(rows)
    uncarried = list(_uncarried(plan, kinds))
    for kind, api, model, ports in uncarried:
        say(f"  In the {kind}, for {model}, {cannot_carry(api, ports)}.")
    if uncarried:
        say("  To call such a model there, export it with float32 inputs and outputs.")
    if plan.needs_ndk(kinds):
        say("  It needs the Android NDK: see --accept-android-licenses and --ndk of `build`.")


def _print_memory(forecast: MemoryForecast) -> None:
    budget, history = forecast.budget, forecast.history
    say(f"Memory, for {forecast.cpus} processors", bold=True)
    parts = {**budget.parts(), "needed": budget.needed, "the container's limit": budget.limit}
    print_rows((format_memory(size).rjust(11), part) for part, size in parts.items())

    for_every_processor = memory_needed(budget.profile, forecast.cpus)
    if budget.needed > budget.limit:
        say("  That many jobs may not fit. If memory runs out, the build goes on with fewer.")
    elif for_every_processor > budget.limit:
        say(f"  A job on every processor would need {format_memory(for_every_processor)}.")
    if history.figures == "learned":
        say(f"  These peaks were raised by earlier runs of this build: {history.path}")
    if history.figures == "estimate":
        say("  These peaks are an estimate, until a build here has measured them.")
    if forecast.is_for_this_machine:
        say("  This is for this machine. `build` measures the engine, whose VM may have less.")


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        value = [f"{item} for {platform}" for platform, item in value.items()]
    return ", ".join(value) if isinstance(value, list | tuple) else str(value)
