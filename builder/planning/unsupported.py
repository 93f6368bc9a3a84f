"""Says why a runtime could not run a model, and what to do about it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from builder.models.summary import ModelSummary, OpUse
from builder.planning.accelerator_advice import needs_vendor_delegate
from builder.planning.flex import beyond_slim
from builder.planning.flex_advice import refuse_flex
from builder.planning.kernel_offer import offered_kernels
from builder.recipe.schema import Runtime, Source
from builder.support.errors import InputError
from builder.toolchain.form_text import misfits
from builder.toolchain.pins import runtime_version
from builder.toolchain.runtime_tables import RUNTIME_TYPES, Kernel

_PINNED_SOURCE = Source()
_MOST_MISFITS_NAMED = 3
_NAME_A_LATER_TREE = "or name a TensorFlow tree that has it as `source`"


def unsupported(
    model: ModelSummary, runtime: Runtime, source: Source = _PINNED_SOURCE
) -> Iterator[InputError]:
    """Give each reason why the runtime could not run the model."""
    if not runtime.flex and (reasons := beyond_slim(model)):
        yield refuse_flex(model.path, reasons)

    offer = offered_kernels(model.ops, runtime, source)
    for op in model.ops:
        if op.flex:
            continue
        if op.key not in offer:
            yield _missing_op(model.path, op)
        # What a user's own tree has is not known, so its versions and types are taken on trust.
        elif not source.is_own:
            yield from _unserved_nodes(model.path, op, offer[op.key])

    unknown_types = [name for name in model.types if name not in RUNTIME_TYPES]
    if unknown_types and not source.is_own:
        yield InputError(
            f"{model.path} has tensors of type {', '.join(unknown_types)}, "
            "which the runtime lacks.",
            "Convert the model to float32, float16 or int8.",
        )


def beyond_the_tree(
    model: ModelSummary, runtime: Runtime, source: Source, reason: str
) -> Iterator[InputError]:
    """Refuse a model that needs kernels of ours, which the upstream workspace does not have."""
    if model.flex_nodes and not runtime.flex:
        why = f"only the slim workspace has another way, and it is not used because {reason}"
        yield refuse_flex(model.path, dict.fromkeys((node.op for node in model.flex_nodes), why))
    offer = offered_kernels(model.ops, runtime, source, with_ours=False)
    needs = [
        op.name
        for op in model.ops
        if not op.flex
        and (op.key not in offer or any(_unserved_nodes(model.path, op, offer[op.key])))
    ]
    if needs:
        tree = "your tree" if source.is_own else f"TensorFlow Lite {runtime_version()}"
        yield InputError(
            f"{model.path} uses {', '.join(dict.fromkeys(needs))} in a way that {tree} lacks. "
            f"Only the slim workspace adds that, and the upstream one is used because {reason}.",
            f"Give the model a recipe of its own, {_NAME_A_LATER_TREE}.",
        )


def _missing_op(model: Path, op: OpUse) -> InputError:
    if problem := needs_vendor_delegate(model, op):
        return problem
    if op.custom:
        return InputError(
            f"{model} uses the custom op {op.name!r}, which the runtime does not have.",
            "Give its sources and register function under runtime.custom_ops, by that name.",
        )
    return InputError(
        f"{model} uses {op.name}, which the runtime lacks.",
        f"Export the model without that op, {_NAME_A_LATER_TREE}.",
    )


def _unserved_nodes(model: Path, op: OpUse, kernels: Sequence[Kernel]) -> Iterator[InputError]:
    oldest, newest = kernels[0].versions
    if not oldest <= op.version <= newest:
        yield InputError(
            f"{model} uses version {op.version} of {op.name}; "
            f"the runtime has versions {oldest} to {newest}.",
            f"Export the model with an earlier converter, {_NAME_A_LATER_TREE}.",
        )
        return
    forms = [form for kernel in kernels for form in kernel.forms]
    for misfit in misfits(op.name, op.traits, forms)[:_MOST_MISFITS_NAMED]:
        yield InputError(f"{model} uses {misfit}, which no kernel runs.", _remedy_for_misfit(op))


def _remedy_for_misfit(op: OpUse) -> str:
    if any(operand.encoding == "external" for node in op.traits for operand in node.operands):
        return "Export the model with its weights inside the file."
    return (
        f"Export the model with that node in float32 or in fewer dimensions, {_NAME_A_LATER_TREE}."
    )
