"""Makes sure that the engine has an image with all that a build needs."""

from collections.abc import Iterable

from builder.artifacts.kinds import kind_named
from builder.containers.engine.client import Engine
from builder.containers.images.android import ensure_android
from builder.containers.images.parts import ensure_parts
from builder.containers.images.toolchain import ensure_toolchain
from builder.containers.images.upstream import ensure_upstream
from builder.planning.runtime_plan import RuntimePlan
from builder.prepare.resolved_build import ResolvedBuild
from builder.support.progress import Progress
from builder.toolchain.own_rules import parts_for_own_rules


def image_for_build(
    resolved: ResolvedBuild,
    kinds: Iterable[str],
    runtime: RuntimePlan,
    engine: Engine,
    progress: Progress,
) -> str:
    """The proof's parts come now too, so that no download can fail after a long compile."""
    arch, workspace, kinds = engine.facts.arch, runtime.workspace, list(kinds)
    parts = []
    for kind in kinds:
        parts += kind_named(kind).image_parts(resolved.plan.artifacts[kind], runtime, arch)
    if workspace.is_upstream:
        parts += parts_for_own_rules(arch, downloads=workspace.downloads)

    # Each image is made on top of the one before it, and starts with the parts of that one.
    image = ensure_toolchain(engine, progress, parts)
    if resolved.ndk and resolved.plan.needs_ndk(kinds):
        image = ensure_parts(
            engine, ensure_android(engine, resolved.ndk, progress), parts, progress
        )
    if workspace.downloads:
        assert resolved.tree.bazel, "such a tree is refused unless its Bazel is known"
        image = ensure_upstream(engine, image, resolved.tree.bazel, progress)
    return ensure_parts(engine, image, parts, progress)
