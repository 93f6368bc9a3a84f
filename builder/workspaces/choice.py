"""Which workspace builds a recipe, and what each cannot do."""

from collections.abc import Iterator

from builder.errors import InputError
from builder.recipe.schema import Recipe
from builder.selection import Selection


def choose_workspace(recipe: Recipe, selection: Selection) -> tuple[str, str]:
    """Its name, and the reason."""
    if needs := list(_beyond_slim(recipe, selection)):
        return "upstream", f"only TensorFlow's own rules can build {' and '.join(needs)}"
    if recipe.source.workspace == "upstream":
        return "upstream", "the recipe asks for it"
    return "slim", "the pinned sources have a kernel for every op"


def conflicts(recipe: Recipe, selection: Selection) -> Iterator[InputError]:
    source, artifacts = recipe.source, recipe.artifacts.requested()
    needs = list(_beyond_slim(recipe, selection))
    if needs and source.workspace == "slim":
        yield InputError(
            f"source.workspace: the slim workspace cannot build {' or '.join(needs)}.",
            "Write auto or upstream.",
        )
    if choose_workspace(recipe, selection)[0] == "slim":
        return

    android = any(p.is_android for options in artifacts.values() for p in options.archs)
    if source.dependencies == "pinned" and (android or selection.flex_ops):
        yield InputError(
            "source.dependencies: the pinned ones serve only Linux, and not Flex ops.",
            "Remove it, so that the tree downloads its own.",
        )
    if selection.optimize == "size":
        yield InputError(
            "runtime.optimize: only the slim workspace can optimise for size.", "Remove it."
        )
    if selection.gpu and "aar" not in artifacts:
        yield InputError(
            "runtime.gpu: the GPU delegate ships as an AAR.", "Add `aar` to artifacts."
        )
    for kind in artifacts.keys() & {"jar", "c_library"} if selection.flex_ops else ():
        yield InputError(
            f"artifacts.{kind}: TensorFlow's rules put Flex ops only in an AAR or a wheel.",
            "Move it to a recipe of its own, with the models that need no Flex ops.",
        )
    if recipe.runtime.custom_ops and "wheel" in artifacts:
        yield InputError(
            "artifacts.wheel: TensorFlow's own rules cannot put custom ops in a wheel.",
            "Build the wheel from a recipe of its own, in the slim workspace.",
        )


def _beyond_slim(recipe: Recipe, selection: Selection) -> Iterator[str]:
    if recipe.source.is_own:
        yield "your own source tree"
    if selection.flex_ops:
        yield f"Flex ops ({', '.join(selection.flex_ops)})"
    if selection.gpu:
        yield "the GPU delegate"
    if selection.custom_deps:
        yield "custom ops that depend on its Bazel targets"
    if recipe.source.dependencies == "download":
        yield "with the tree's own dependencies"
