"""The second stage of a build: a plan whose source tree, NDK and sysroots are known exactly.

That is enough to tell, with no engine, whether an earlier build is still good.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path

from builder.planning.plan import Plan
from builder.prepare.sources.resolve import ndk_release, resolve_tree
from builder.prepare.sources.tree import Tree
from builder.prepare.sysroot_files import sysroot_stamp
from builder.support.digests import data_digest, file_digest, tree_digest
from builder.support.folders import DOCKERFILES, NATIVE, PACKAGE, TOOLCHAIN_CONFIG, files_under
from builder.support.progress import Progress
from builder.toolchain.ndk import Ndk, find_ndk, missing_ndk


@dataclass(frozen=True)
class ResolvedBuild:
    plan: Plan
    kinds: Sequence[str]  # These are the kinds that were asked for, out of the plan's.
    tree: Tree
    ndk: Ndk | None
    sysroot_stamps: Mapping[str, str] = field(default_factory=dict)  # The keys name platforms.

    def as_version(self, version: str) -> "ResolvedBuild":
        product = replace(self.plan.product, version=version)
        return replace(self, plan=replace(self.plan, product=product))

    def ndk_identity(self, kind: str) -> str | None:
        """Identify the NDK that compiles this kind, if one does."""
        return self.ndk.identity if self.ndk and self.plan.needs_ndk([kind]) else None

    def fingerprint(self, kind: str) -> str:
        """Return a digest that changes whenever this kind's artifacts, or their checks, could."""
        options = self.plan.artifacts[kind]
        sysroots = [self.sysroot_stamps[each.name] for each in options.archs if each.sysroot]
        return data_digest([self._shared_fingerprint, kind, repr(options), sysroots])

    @cached_property
    def _shared_fingerprint(self) -> str:
        plan = self.plan
        return data_digest(
            {
                "product": asdict(plan.product),
                "models": [model.identity() for model in plan.runtime.models],
                "tensorflow_models": [model.identity() for model in plan.tensorflow_models],
                "runtime": repr(plan.recipe.runtime.model_dump(exclude={"custom_ops"})),
                "selection": plan.runtime.selection.digest(),
                "workspace": plan.runtime.workspace.name,
                "dependencies": plan.source.dependencies,
                "tree": repr(self.tree),
                "patches": [file_digest(patch) for patch in plan.source.patches],
                "program": _program_digest(),
            }
        )


def resolve_build(
    plan: Plan,
    kinds: Sequence[str],
    progress: Progress,
    *,
    update_lock: bool = False,
    own_ndk: Path | None = None,
    accept_android_licenses: bool = False,
) -> ResolvedBuild:
    sysroots = {
        platform.name: platform.sysroot
        for options in plan.artifacts.values()
        for platform in options.archs
        if platform.sysroot
    }
    stamps = {name: sysroot_stamp(sysroot) for name, sysroot in sysroots.items()}
    tree = resolve_tree(plan.source, plan.recipe_path, progress, update_lock=update_lock)
    if not plan.needs_ndk(kinds):
        return ResolvedBuild(plan, kinds, tree, ndk=None, sysroot_stamps=stamps)

    uses_the_trees_rules = plan.runtime.workspace.downloads
    ndk = find_ndk(
        own_ndk,
        licence_accepted=accept_android_licenses or plan.recipe.android.accept_licenses,
        release=partial(ndk_release, tree, plan.source) if uses_the_trees_rules else None,
    )
    if ndk is None:
        raise missing_ndk()
    return ResolvedBuild(plan, kinds, tree, ndk, stamps)


@cache
def _program_digest() -> str:
    """Digest our own code and pins, which are inputs of every build too."""
    folders = (PACKAGE, NATIVE, DOCKERFILES, TOOLCHAIN_CONFIG)
    return data_digest([tree_digest(files_under(folder)) for folder in folders])
