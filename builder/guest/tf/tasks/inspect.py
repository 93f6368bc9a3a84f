"""Summarises each signature of a model, as TensorFlow's summarize_graph did."""

from collections import Counter

from ...tensorflow_messages import InspectFindings, InspectJob, SignatureSummary
from ..answering import answer
from ..batch_norms import count_batch_norms
from ..frozen import FrozenModel
from ..graphs import VARIABLE_OPS, all_nodes, elements_of
from ..loading import load


def inspect(job: InspectJob) -> InspectFindings:
    return InspectFindings([_summarise(model) for model in load(job.source)])


def _summarise(model: FrozenModel) -> SignatureSummary:
    nodes = all_nodes(model.graph)
    ops = Counter(node.op for node in nodes)
    edges = [name for node in nodes for name in node.input]
    return SignatureSummary(
        key=model.signature,
        inputs=model.inputs,
        outputs=model.outputs,
        nodes=len(nodes),
        ops=dict(ops.most_common()),
        parameters=sum(elements_of(node) for node in nodes if node.op == "Const"),
        variables=model.frozen_variables + sum(ops[op] for op in VARIABLE_OPS),
        control_edges=sum(edge.startswith("^") for edge in edges),
        batch_norms=count_batch_norms(model.graph),
    )


if __name__ == "__main__":
    answer(InspectJob, inspect)
