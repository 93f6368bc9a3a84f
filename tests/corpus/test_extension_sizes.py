"""The aarch64 Python extension for any one model is small.

A build for each model would take far too long. An extension for several models holds all that
each of them would get alone, so its size is an upper bound for them all. A group whose extension
is over the limit is split, until every part is under it or is a single model.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest

from builder.planning.selection import Selection
from builder.planning.trimming.kernels import trimmed_files
from builder.support.progress import Progress
from builder.workflows.build import Builder
from builder.workflows.build_options import BuildOptions
from builder.workflows.plan import plan_recipe
from corpus_models import MODELS, recipe_for

LIMIT_BYTES = 1_600_000
# Each of these brings much code of its own, so models that differ in them start in separate groups.
COSTLY_TYPES = {"int8", "int16"}


@dataclass(frozen=True)
class Extension:
    models: list[Path]
    selection: Selection
    bytes: int


def plan_for(models):
    return plan_recipe(recipe_for(models, ["wheel: {archs: aarch64, python: 3.11}"], name="size"))


def selection_for(models):
    return plan_for(models).runtime.selection


def first_groups(models):
    groups = defaultdict(list)
    for model in models:
        files = trimmed_files(selection_for([model])).values()
        types = {name for file in files for name in file.kept}
        groups[frozenset(types & COSTLY_TYPES)].append(model)
    return list(groups.values())


def extensions_for(models, builder):
    plan = plan_for(models)
    (result,) = builder.build_all([plan], Path("dist"))
    (size,) = result.manifest.artifacts[0].sizes
    print(f"{size.bytes:,} bytes for {', '.join(model.stem for model in models)}")
    if size.bytes < LIMIT_BYTES or len(models) == 1:
        return [Extension(models, plan.runtime.selection, size.bytes)]
    half = len(models) // 2
    return extensions_for(models[:half], builder) + extensions_for(models[half:], builder)


@pytest.fixture(scope="module")
def extensions(chosen_models, tmp_path_factory, engine, image):
    builder = Builder(BuildOptions(), lambda: engine, Progress())
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("sizes"))
        # Running the models under qemu costs more than the build, and test_proofs.py does that.
        patch.setattr("builder.workflows.making._prove", lambda *_: None)
        return [
            extension
            for group in first_groups(chosen_models)
            for extension in extensions_for(group, builder)
        ]


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_the_extension_is_under_the_limit(path, extensions):
    (extension,) = [extension for extension in extensions if path in extension.models]
    assert extension.bytes < LIMIT_BYTES

    # The bound holds only if the group's runtime lacks nothing that the model's own would have.
    own, shared = selection_for([path]), extension.selection
    for kernel in own.kernels:
        assert kernel in shared.kernels
        assert set(own.types_of(kernel)) <= set(shared.types_of(kernel))
    assert own.half_precision <= shared.half_precision
