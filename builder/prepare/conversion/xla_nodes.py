"""Has XLA compile the Flex nodes that no kernel of ours serves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.guest.tensorflow_messages import (
    CompileNodesJob,
    GraphPort,
    NodeOperand,
    NodeToCompile,
    XlaLayout,
    constants_file,
    kernels_file,
)
from builder.models.flex_nodes import FlexNode
from builder.planning.runtime_plan import RuntimePlan
from builder.prepare.conversion.worker import JobInput, TensorFlowWorker
from builder.toolchain.platforms import Platform

_DIGITS_IN_A_NAME = 16


@dataclass(frozen=True)
class XlaNode:
    """This is one Flex node after XLA."""

    node: FlexNode
    name: str  # It is unique, and may be used in C++.
    outputs: Sequence[GraphPort]
    layouts: Mapping[str, XlaLayout]  # There is one for each platform's name.
    folder: Path

    def kernels(self, platform: str) -> Path:
        return self.folder / kernels_file(platform)

    def constants(self, platform: str) -> Path:
        return self.folder / constants_file(platform)


def compile_flex_nodes(
    runtime: RuntimePlan,
    platforms: Sequence[Platform],
    worker: TensorFlowWorker,
    scratch: Path,
    *,
    reuse: bool,
) -> list[XlaNode]:
    """Each model is a job of its own, so that a refusal can name it."""
    waiting = {node.digest(): node for node in runtime.selection.compiled_nodes}
    triples = {platform.name: platform.llvm_triple for platform in platforms}
    compiled = []
    for number, model in enumerate(runtime.models):
        digests = dict.fromkeys(node.digest() for node in model.summary.flex_nodes)
        nodes = [waiting.pop(digest) for digest in digests if digest in waiting]
        if not nodes or not triples:
            continue
        job = CompileNodesJob([_as_request(node) for node in nodes], triples)
        out = scratch / str(number)
        given = JobInput(Path(model.name), size=0, files={})
        findings = worker.run_cached("Compiling the Flex ops of", given, job, out, reuse=reuse)
        for node, request, made in zip(nodes, job.nodes, findings.nodes, strict=True):
            name = request.name
            compiled.append(XlaNode(node, name, made.outputs, made.layouts, out / name))
    return sorted(compiled, key=lambda each: each.name)


def _as_request(node: FlexNode) -> NodeToCompile:
    return NodeToCompile(
        name=f"node_{node.digest()[:_DIGITS_IN_A_NAME]}",
        op=node.tensorflow_op,
        attributes=[attribute.hex() for attribute in node.attributes or ()],
        inputs=[
            NodeOperand(each.type, each.shape, None if each.value is None else each.value.hex())
            for each in node.inputs
        ],
    )
