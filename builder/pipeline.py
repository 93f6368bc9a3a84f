"""The main job: plan, image, Bazel in a sized container, package, verify, publish."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.android.ndk import Ndk
from builder.artifacts.assembly import pack_and_prove
from builder.artifacts.kinds import KINDS
from builder.compiler import Compiler, cache_volume
from builder.conversion.preparation import prepare
from builder.conversion.worker import Worker
from builder.engine.client import Engine
from builder.errors import CheckError
from builder.image.android import ensure_android
from builder.image.toolchain import ensure_toolchain, toolchain_tag
from builder.image.upstream import ensure_upstream
from builder.logs import new_log
from builder.manifest import ArtifactRecord, Manifest
from builder.memory.admission import require_disk, require_memory
from builder.memory.budget import Request, memory_needed
from builder.memory.capacity import measure_capacity
from builder.memory.history import History
from builder.output_folder import OutputFolder
from builder.plan import Plan
from builder.progress import Progress
from builder.proof.prover import Prover
from builder.recipe.schema import Aot
from builder.records import manifest_for
from builder.remote import Remote
from builder.report import render_report
from builder.sources.patches import patch_files
from builder.workspaces.aot import aot_job
from builder.workspaces.job import BazelJob
from builder.workspaces.slim import slim_job
from builder.workspaces.upstream import upstream_job

_FAILURES_SHOWN = 6
_REMEDIES = {
    "size budget": "Raise max_size, or keep fewer ops, or try `runtime: {xnnpack: false}`.",
    "outputs of": "Check any test_data. To accept the difference, give the model a `tolerance`.",
}


@dataclass(frozen=True)
class Order:
    """A plan, and how and where to carry it out."""

    plan: Plan
    folder: OutputFolder
    request: Request
    kinds: Sequence[str]
    use_cache: bool = True
    ndk: Ndk | None = None
    remote: Remote | None = None
    baseline: Manifest | None = None  # to compare with, if the folder has no earlier build


@dataclass(frozen=True)
class Outcome:
    folder: Path
    manifest: Manifest
    rebuilt: bool


def build(order: Order, engine: Callable[[], Engine], progress: Progress) -> Outcome:
    """`engine` is called only if there is something to build."""
    previous = order.folder.previous()
    kept = _still_valid(order, previous)
    kinds = [kind for kind in order.kinds if kind not in {artifact.kind for artifact in kept}]
    if previous and not kinds and kept == previous.artifacts:
        progress.note(f"{order.plan.name} {order.plan.version} is up to date")
        return Outcome(order.folder.path, previous, rebuilt=False)

    with tempfile.TemporaryDirectory(prefix="tflite-builder-") as scratch:
        built, staged = Path(scratch, "built"), Path(scratch, "staged")
        for artifact in kept:
            order.folder.copy_out(artifact, staged)
        if previous and not kinds:  # the recipe has only dropped an artifact
            manifest = previous.model_copy(update={"artifacts": kept})
        else:
            manifest = _build_kinds(order, kinds, engine(), progress, built, staged)
            manifest.artifacts += kept
        for name, text in patch_files(order.plan.source.patches).items():
            (staged / name).parent.mkdir(parents=True)
            (staged / name).write_bytes(text)
        baseline = previous or order.baseline or order.folder.newest_sibling()
        order.folder.replace(staged, manifest, baseline)
    return Outcome(order.folder.path, manifest, rebuilt=True)


def is_up_to_date(order: Order, published: Manifest) -> bool:
    """Whether the order's folder, which holds `published`, has all that a build would make."""
    kept = _still_valid(order, published)
    return kept == published.artifacts and {a.kind for a in kept} == set(order.kinds)


def _still_valid(order: Order, previous: Manifest | None) -> list[ArtifactRecord]:
    """The published artifacts that need no rebuild. A kind is kept whole or not at all."""
    published = previous.artifacts if previous else []
    stale = {
        artifact.kind
        for artifact in published
        if artifact.kind not in order.plan.artifacts
        or (artifact.kind in order.kinds and not order.use_cache)
        or (artifact.kind in order.kinds and artifact.ndk != _ndk_for(order, artifact.kind))
        or artifact.inputs != order.plan.fingerprint(artifact.kind)
        or not order.folder.is_intact(artifact)
    }
    return [artifact for artifact in published if artifact.kind not in stale]


def _ndk_for(order: Order, kind: str) -> str | None:
    return order.ndk.identity if order.ndk and order.plan.needs_ndk([kind]) else None


def _build_kinds(
    order: Order,
    kinds: Sequence[str],
    engine: Engine,
    progress: Progress,
    built: Path,
    staged: Path,
) -> Manifest:
    history = History(order.plan)
    progress.note(f"Building {order.plan.name} {order.plan.version}")
    _require_room(engine, memory_needed(history.profile()), progress)
    worker = Worker(lambda: engine, progress, order.request.memory)
    prepared = prepare(order.plan, kinds, worker, built.parent, reuse=order.use_cache)
    plan, image = prepared.plan, ensure_toolchain(engine, progress)
    ndk = order.ndk if plan.needs_ndk(kinds) else None
    if ndk:
        image = ensure_android(engine, ndk, progress)
    if plan.workspace == "upstream":
        bazel = plan.tree.bazel if plan.downloads else None
        image = ensure_upstream(engine, image, bazel, progress)

    log_path = new_log(plan.name)
    with (
        log_path.open("w", encoding="utf-8", buffering=1) as log,
        cache_volume(engine, shared=order.use_cache) as cache,
    ):
        compiler = Compiler(engine, image, cache, history, progress, log, order.remote)
        runs = [
            compiler.compile(job, order.request, built) for job in _jobs(plan, kinds, built.parent)
        ]

    prover = Prover(engine, image, progress, order.request.memory)
    android_image = (lambda: image) if ndk else None
    artifacts = pack_and_prove(prepared, kinds, built, staged, prover, android_image)
    for artifact in artifacts:
        artifact.inputs = order.plan.fingerprint(artifact.kind)
        artifact.ndk = _ndk_for(order, artifact.kind)
    manifest = manifest_for(plan, image, [attempt for run in runs for attempt in run], artifacts)
    manifest.conversions = prepared.records
    _require_checks(manifest, log_path.with_suffix(".html"))
    return manifest


def _jobs(plan: Plan, kinds: Sequence[str], scratch: Path) -> Iterator[BazelJob]:
    binaries = [b for kind in kinds for b in KINDS[kind].binaries(plan, plan.artifacts[kind])]
    if binaries and plan.workspace == "upstream":
        yield upstream_job(plan, binaries, scratch)
    elif binaries:
        yield slim_job(plan.selection, binaries, plan.source.patches)
    if isinstance(options := plan.artifacts.get("aot"), Aot) and "aot" in kinds:
        yield aot_job(plan, options)


def _require_room(engine: Engine, memory: int, progress: Progress) -> None:
    """Before any image is built."""
    if removed := engine.remove_orphans():
        progress.note(f"Removed {removed} container(s) that a killed build left behind")
    image = toolchain_tag() if engine.images.has(toolchain_tag()) else None
    capacity = measure_capacity(engine, image)
    require_memory(engine, capacity, memory)
    require_disk(capacity, has_image=image is not None)


def _require_checks(manifest: Manifest, report: Path) -> None:
    failed = [(a.path, check) for a in manifest.artifacts for check in a.checks if check.blocks]
    if not failed:
        return
    report.write_text(render_report(manifest, None), encoding="utf-8")
    # One fault shows on every Python and NumPy. Its first showing is enough here.
    by_reason = {check.reason: f"{path}: {check.name}" for path, check in reversed(failed)}
    lines = [f"{where}: {reason}" for reason, where in reversed(by_reason.items())]
    remedies = [
        text
        for start, text in _REMEDIES.items()
        if any(c.name.startswith(start) for _, c in failed)
    ]
    raise CheckError(
        "\n  ".join(["A check did not pass, so nothing was published:", *lines[:_FAILURES_SHOWN]]),
        "\n".join([*remedies, f"Every check: {report}"]),
    )
