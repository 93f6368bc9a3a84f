"""Lays out a selection's forms as the arrays that native/slim/runtime/forms.h declares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from builder.planning.trimming.kernels import HeldOp
from builder.toolchain.form_text import form_text
from builder.toolchain.forms import Form, OperandRule, OptionRule
from builder.toolchain.model_format import op_code
from builder.toolchain.runtime_tables import Kernel

Rule = TypeVar("Rule")


@dataclass
class RuleArray(Generic[Rule]):
    """Forms that have the same rules share them."""

    rules: list[Rule] = field(default_factory=list)
    _starts: dict[tuple[Rule, ...], int] = field(default_factory=dict)

    def start_of(self, rules: tuple[Rule, ...]) -> int:
        if rules not in self._starts:
            self._starts[rules] = len(self.rules)
            self.rules += rules
        return self._starts[rules]


@dataclass(frozen=True)
class FormRow:
    kernel: Kernel
    form: Form
    first_operand_rule: int
    first_option_rule: int

    @property
    def op_code(self) -> int:
        return op_code("CUSTOM" if self.kernel.custom else self.kernel.op)

    @property
    def text(self) -> str:
        return form_text(self.form)


@dataclass(frozen=True)
class FormTables:
    rows: Sequence[FormRow]
    operand_rules: Sequence[OperandRule]
    option_rules: Sequence[OptionRule]


def form_tables(ops: Iterable[HeldOp]) -> FormTables:
    operands = RuleArray[OperandRule]()
    options = RuleArray[OptionRule]()
    rows = [
        FormRow(
            kernel=kernel,
            form=form,
            first_operand_rule=operands.start_of(form.inputs + form.outputs),
            first_option_rule=options.start_of(form.options),
        )
        for op in ops
        for kernel, form in op.forms
    ]
    return FormTables(rows, operands.rules, options.rules)
