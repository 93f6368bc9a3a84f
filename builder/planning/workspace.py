"""Chooses which of the two Bazel workspaces builds a recipe, and says what each cannot do."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from builder.planning.selection import Selection
from builder.recipe.schema import Source
from builder.support.errors import InputError


@dataclass(frozen=True)
class Workspace:
    """The slim workspace has our own rules and works offline. Upstream has TensorFlow's."""

    name: Literal["slim", "upstream"]
    reason: str
    downloads: bool = False  # It is true if the tree fetches its own dependencies.

    @property
    def is_upstream(self) -> bool:
        return self.name == "upstream"


def choose_workspace(source: Source, selection: Selection) -> Workspace:
    """Choose the slim workspace, unless the recipe needs or asks for TensorFlow's own rules."""
    if needs := list(_beyond_slim(source, selection)):
        reason = f"only TensorFlow's own rules can build {' and '.join(needs)}"
    elif source.workspace == "upstream":
        reason = "the recipe asks for it"
    else:
        return Workspace("slim", "the pinned sources have a kernel for every op")
    return Workspace("upstream", reason, downloads=source.dependencies != "pinned")


def workspace_conflicts(
    source: Source, selection: Selection, *, for_android: bool
) -> Iterator[InputError]:
    """Give an error for each setting that the chosen workspace cannot honour."""
    needs = list(_beyond_slim(source, selection))
    if needs and source.workspace == "slim":
        yield InputError(
            f"source.workspace: the slim workspace cannot build {' or '.join(needs)}.",
            "Write auto or upstream.",
        )
    if not choose_workspace(source, selection).is_upstream:
        return
    if source.dependencies == "pinned" and (for_android or selection.upstream_flex_ops):
        yield InputError(
            "source.dependencies: the pinned ones serve only Linux, and not Flex ops.",
            "Remove it, so that the tree downloads its own.",
        )
    if selection.optimize == "size":
        yield InputError(
            "runtime.optimize: only the slim workspace can optimise for size.", "Remove it."
        )


def _beyond_slim(source: Source, selection: Selection) -> Iterator[str]:
    """Name what only TensorFlow's own rules can build, in words that follow "build"."""
    if source.is_own:
        yield "your own source tree"
    if selection.upstream_flex_ops:
        yield f"their Flex library ({', '.join(selection.upstream_flex_ops)})"
    if selection.gpu:
        yield "the GPU delegate"
    if selection.custom_deps:
        yield "custom ops that depend on its Bazel targets"
    if source.dependencies == "download":
        yield "with the tree's own dependencies"
