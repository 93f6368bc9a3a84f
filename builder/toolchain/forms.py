"""A form describes nodes that a kernel runs correctly: their types, quantisation, rank and options.

An op's version says none of this. native/slim/runtime/forms.cc applies the same rules in the
runtime, and form_text.py has the notation.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from builder.toolchain.model_format import TYPE_CODES

TYPES = frozenset(TYPE_CODES)
# These are the ways in which a tensor's values can be stored, in the order of the runtime's bits.
ENCODINGS = ("plain", "tensor", "channel", "block", "axes", "sparse", "sparse_channel")
USUAL_ENCODINGS = frozenset({"plain", "tensor"})
ANY_RANK = 255


class Operand(NamedTuple):
    type: str
    encoding: str
    rank: int


class NodeTraits(NamedTuple):
    """This is all that a form can see of a node. An omitted operand is None."""

    inputs: tuple[Operand | None, ...]
    outputs: tuple[Operand | None, ...]
    options: bytes = b""
    """Each slot of the options has its first byte here, which is all of an enum or a bool."""

    @property
    def operands(self) -> list[Operand]:
        return [operand for operand in self.inputs + self.outputs if operand]

    @property
    def types(self) -> set[str]:
        return {operand.type for operand in self.operands}

    @property
    def rank(self) -> int:
        return max((operand.rank for operand in self.operands), default=0)

    def option(self, slot: int) -> int:
        return self.options[slot] if slot < len(self.options) else 0


@dataclass(frozen=True)
class OperandRule:
    types: frozenset[str]
    encodings: frozenset[str] = USUAL_ENCODINGS
    optional: bool = False
    repeats: bool = False
    """Only the last rule of a list can repeat. It then stands for any number of operands."""
    shares_type: bool = False
    """All the operands of a node that have this mark must have one and the same type."""

    def admits(self, operand: Operand | None) -> bool:
        if operand is None:
            return self.optional
        return operand.type in self.types and operand.encoding in self.encodings


@dataclass(frozen=True)
class OptionRule:
    name: str
    slot: int
    values: frozenset[int]


@dataclass(frozen=True)
class Form:
    inputs: tuple[OperandRule, ...]
    outputs: tuple[OperandRule, ...]
    max_rank: int = ANY_RANK
    options: tuple[OptionRule, ...] = ()

    def fits(self, node: NodeTraits) -> bool:
        return self.fits_operands(node) and not any(self.other_objections(node))

    def fits_operands(self, node: NodeTraits) -> bool:
        shared_types = set()
        for rules, operands in ((self.inputs, node.inputs), (self.outputs, node.outputs)):
            if len(operands) > len(rules) and not (rules and rules[-1].repeats):
                return False
            for rule, operand in _paired(rules, operands):
                if not rule.admits(operand):
                    return False
                if operand and rule.shares_type:
                    shared_types.add(operand.type)
        return len(shared_types) <= 1

    def other_objections(self, node: NodeTraits) -> Iterator[str]:
        """Say what else keeps the node from fitting, in words that follow its operands."""
        if node.rank > self.max_rank:
            yield f"at rank {node.rank} (the limit is {self.max_rank})"
        for rule in self.options:
            if node.option(rule.slot) not in rule.values:
                yield f"with {rule.name} = {node.option(rule.slot)}"


_ANY_OPERANDS = (OperandRule(TYPES, frozenset(ENCODINGS), optional=True, repeats=True),)
ON_TRUST = (Form(_ANY_OPERANDS, _ANY_OPERANDS),)
"""These are the forms of a kernel that a user wrote or changed, of which nothing is known."""


def _paired(
    rules: Sequence[OperandRule], operands: Sequence[Operand | None]
) -> Iterator[tuple[OperandRule, Operand | None]]:
    for position, rule in enumerate(rules):
        if rule.repeats:
            yield from ((rule, operand) for operand in operands[position:])
        else:
            yield rule, operands[position] if position < len(operands) else None


def any_fits(forms: Iterable[Form], node: NodeTraits) -> bool:
    return any(form.fits(node) for form in forms)


def narrowed(forms: Iterable[Form], types: Collection[str]) -> tuple[Form, ...]:
    """Return what is left of the forms in a kernel that is compiled for only these types."""

    def narrow(rules: Sequence[OperandRule]) -> tuple[OperandRule, ...]:
        return tuple(replace(rule, types=rule.types.intersection(types)) for rule in rules)

    kept = [
        replace(form, inputs=narrow(form.inputs), outputs=narrow(form.outputs)) for form in forms
    ]
    return tuple(dict.fromkeys(filter(_can_be_met, kept)))


def _can_be_met(form: Form) -> bool:
    return all(rule.types or rule.optional for rule in form.inputs + form.outputs)
