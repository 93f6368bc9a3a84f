"""The third stage of a build: every model is in its final form, so the runtime is too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.formats.checks import Check
from builder.planning.artifact_options import ArtifactOptions
from builder.planning.plan import obstacles
from builder.planning.product import Product
from builder.planning.runtime_plan import RuntimePlan, plan_runtime
from builder.prepare.conversion.convert import Conversion, convert_model
from builder.prepare.conversion.worker import TensorFlowWorker
from builder.prepare.conversion.xla_model import XlaModel
from builder.prepare.conversion.xla_nodes import XlaNode, compile_flex_nodes
from builder.prepare.resolved_build import ResolvedBuild
from builder.prepare.sources.tree import Tree
from builder.recipe.schema import Source
from builder.support.errors import raise_together
from builder.toolchain.ndk import Ndk


@dataclass(frozen=True)
class PreparedBuild:
    product: Product
    artifacts: Mapping[str, ArtifactOptions]  # These are only the kinds that will be built now.
    source: Source
    tree: Tree
    ndk: Ndk | None
    runtime: RuntimePlan  # It serves the converted models as well as the recipe's .tflite files.
    conversions: Sequence[Conversion]
    xla_nodes: Sequence[XlaNode]

    @property
    def xla_models(self) -> list[XlaModel]:
        return [made.xla_model for made in self.conversions if made.xla_model]

    @property
    def accuracy_checks(self) -> list[Check]:
        """How close each converted .tflite file is to its original."""
        return [made.accuracy for made in self.conversions if made.accuracy]

    def converted_files(self) -> dict[str, bytes]:
        """The .tflite files that ship beside the runtime, by their path in the output folder."""
        return {
            made.record.path: made.model.summary.path.read_bytes()
            for made in self.conversions
            if made.model and made.record.path
        }


def prepare_build(
    resolved: ResolvedBuild,
    kinds: Sequence[str],
    worker: TensorFlowWorker,
    scratch: Path,
    *,
    reuse: bool,
) -> PreparedBuild:
    """Convert the TensorFlow models, and plan the runtime again with what they became."""
    plan = resolved.plan
    artifacts = {kind: plan.artifacts[kind] for kind in kinds}
    xla_requests = (options.xla_request() for options in artifacts.values())
    xla = next(filter(None, xla_requests), None)
    folder = scratch / "models"
    conversions = [
        convert_model(source, plan, resolved.tree, xla, worker, folder / source.stem, reuse=reuse)
        for source in plan.tensorflow_models
    ]

    converted = [made.model for made in conversions if made.model]
    runtime = plan_runtime(plan.recipe, [*plan.runtime.models, *converted])
    raise_together(obstacles(plan, runtime))
    with_interpreter = (options for options in artifacts.values() if options.has_interpreter)
    platforms = [platform for options in with_interpreter for platform in options.archs]
    xla_nodes = compile_flex_nodes(runtime, platforms, worker, scratch / "flex", reuse=reuse)
    return PreparedBuild(
        product=plan.product,
        artifacts=artifacts,
        source=plan.source,
        tree=resolved.tree,
        ndk=resolved.ndk if plan.needs_ndk(kinds) else None,
        runtime=runtime,
        conversions=conversions,
        xla_nodes=xla_nodes,
    )
