"""The fourth stage of a build: Bazel has made every binary that the artifacts need."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from builder.compile.compiler import Attempt, Compiler
from builder.compile.job import BazelJob, Binary
from builder.compile.memory_history import MemoryHistory
from builder.compile.remote import Remote
from builder.compile.workspaces.slim import slim_job
from builder.compile.workspaces.upstream import upstream_job
from builder.compile.workspaces.xla_code import flex_node_files
from builder.containers.engine.client import Engine
from builder.containers.volumes import CACHE_VOLUME
from builder.planning.memory.budget import ResourceRequest
from builder.prepare.prepared_build import PreparedBuild
from builder.support.logs import new_log
from builder.support.progress import Progress


@dataclass(frozen=True)
class CompiledBuild:
    prepared: PreparedBuild
    folder: Path  # It holds the outputs of all the jobs.
    image: str
    attempts: Sequence[Attempt]
    log: Path


@dataclass(frozen=True)
class CompileSettings:
    """What to build with. None of it can change the bytes that come out."""

    resources: ResourceRequest
    history: MemoryHistory
    use_cache: bool
    remote: Remote | None


def runtime_job(build: PreparedBuild, binaries: Sequence[Binary], scratch: Path) -> BazelJob:
    """Return the job that compiles these runtimes in the workspace that the plan chose."""
    if build.runtime.workspace.is_upstream:
        return upstream_job(build, binaries, scratch)
    job = slim_job(build.runtime.selection, binaries, build.source.patches)
    return replace(job, files={**job.files, **flex_node_files(build.xla_nodes)})


def compile_build(
    build: PreparedBuild,
    jobs: Sequence[BazelJob],
    folder: Path,
    settings: CompileSettings,
    engine: Engine,
    image: str,
    progress: Progress,
) -> CompiledBuild:
    log_path = new_log(build.product.name)
    attempts: list[Attempt] = []
    with (
        log_path.open("w", encoding="utf-8", buffering=1) as log,
        _cache_volume(engine, shared=settings.use_cache) as cache,
    ):
        compiler = Compiler(engine, image, cache, settings.history, progress, log, settings.remote)
        for job in jobs:
            attempts += compiler.compile(job, settings.resources, folder)
    return CompiledBuild(build, folder, image, attempts, log_path)


def _cache_volume(engine: Engine, *, shared: bool) -> AbstractContextManager[str]:
    """Use the cache of all recipes, or an empty one that still keeps a second attempt warm."""
    if shared:
        return nullcontext(engine.volumes.ensure(CACHE_VOLUME))
    return engine.temporary_volume()
