"""A recipe at each stage of a build that needs no engine."""

from pathlib import Path

from builder.artifacts.kinds import kind_named
from builder.prepare.prepared_build import prepare_build
from builder.prepare.resolved_build import ResolvedBuild
from builder.prepare.sources.tree import Tree
from builder.workflows.plan import plan_recipe


def resolved(recipe):
    plan = plan_recipe(recipe)
    return ResolvedBuild(plan, plan.kinds(), Tree(), ndk=None)


def prepared(recipe, worker=None):
    """With no worker, the recipe must have nothing for TensorFlow to convert or compile."""
    build = resolved(recipe)
    return prepare_build(build, build.kinds, worker, scratch=Path(), reuse=False)


def binaries_of(build, kind):
    return kind_named(kind).binaries(build, build.artifacts[kind])


def packages_of(build, kind, built):
    return kind_named(kind).pack(build, build.artifacts[kind], Path(built))
