"""Reads a list of graph transforms, written as for TensorFlow's transform_graph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from builder.support.errors import suggest

_ARGUMENTS_BY_TRANSFORM = {
    "add_default_attributes": (),
    "fold_batch_norms": (),
    "fold_constants": ("clear_output_shapes", "exclude_op", "max_constant_size_in_bytes"),
    "fold_old_batch_norms": (),
    "merge_duplicate_nodes": (),
    "obfuscate_names": (),
    "quantize_nodes": ("fallback_min", "fallback_max", "input_min", "input_max", "op", "ignore_op"),
    "quantize_weights": ("minimum_size",),
    "remove_device": (),
    "remove_nodes": ("op", "max_inputs"),
    "round_weights": ("num_steps",),
    "sort_by_execution_order": (),
    "strip_unused_nodes": ("type", "shape", "name", "type_for_name", "shape_for_name"),
}

# A step is `name` or `name(arguments)`. Backslashes may part steps too, because people paste
# commands from a shell.
_STEP = re.compile(
    r"""
    [\s,\\]*
    (?P<name> \w+ ) \s*
    (?: \( (?P<arguments> (?: "[^"]*" | [^"()] )* ) \) )?
    [\s,\\]*
    """,
    re.ASCII | re.VERBOSE,
)
# An argument is `key=value`. Between quotes, a value may hold any printable character but a quote.
_ARGUMENT = re.compile(
    r'\s*(?P<key>\w+)\s*=\s*(?P<value>"[ !#-~]*"|[\w./+-]+)\s*(?:,|$)',
    re.ASCII,
)


@dataclass(frozen=True)
class _OrderRule:
    earlier: tuple[str, ...]
    later: tuple[str, ...]
    reason: str
    may_repeat_afterwards: bool = False  # If so, only the first use of a transform must be earlier.


_BATCH_NORM_FOLDS = ("fold_batch_norms", "fold_old_batch_norms")
_QUANTIZERS = ("quantize_weights", "quantize_nodes")
_ORDER_RULES = (
    _OrderRule(
        earlier=("fold_constants",),
        later=_BATCH_NORM_FOLDS,
        reason="a batch norm folds only once its parameters are constants",
        may_repeat_afterwards=True,
    ),
    _OrderRule(
        earlier=_BATCH_NORM_FOLDS,
        later=(*_QUANTIZERS, "round_weights"),
        reason="folding must see the weights at full precision",
    ),
    _OrderRule(
        earlier=("fold_constants",),
        later=_QUANTIZERS,
        reason="it would turn the weights back into floats",
    ),
)


def parse_transforms(text: str) -> tuple[str, ...]:
    """Return the steps in one spelling, so that spaces and case never cause a rebuild."""
    steps = _match_all(_STEP, text, remedy="Write each as name or name(argument=value).")
    return tuple(_read_step(step["name"].lower(), step["arguments"] or "") for step in steps)


def order_warnings(steps: Sequence[str]) -> Iterator[str]:
    names = [step.partition("(")[0] for step in steps]
    for rule in _ORDER_RULES:
        for name in rule.earlier:
            if too_early := _first_out_of_order(rule, name, names):
                yield f"wrong order: {name} should come before {too_early}, because {rule.reason}"


def _first_out_of_order(rule: _OrderRule, name: str, names: Sequence[str]) -> str | None:
    """Find a transform that comes before `name`, though the rule puts it later."""
    positions = [position for position, other in enumerate(names) if other == name]
    if not positions:
        return None
    position = positions[0] if rule.may_repeat_afterwards else positions[-1]
    return next((other for other in names[:position] if other in rule.later), None)


def _read_step(name: str, arguments_text: str) -> str:
    if name not in _ARGUMENTS_BY_TRANSFORM:
        remedy = suggest(name, _ARGUMENTS_BY_TRANSFORM)
        raise ValueError(f"there is no transform {name[:80]!r}.\n{remedy}")
    arguments = list(_read_arguments(name, arguments_text.strip()))
    if name == "remove_nodes" and not any(argument.startswith("op=") for argument in arguments):
        raise ValueError("remove_nodes names no op.\nWrite remove_nodes(op=Identity).")
    return f"{name}({', '.join(arguments)})" if arguments else name


def _read_arguments(transform: str, text: str) -> Iterator[str]:
    allowed = (*_ARGUMENTS_BY_TRANSFORM[transform], "ignore_errors")
    remedy = 'Write argument=value, with "quotes" around a value that has commas.'
    for argument in _match_all(_ARGUMENT, text, remedy):
        key = argument["key"]
        if key not in allowed:
            raise ValueError(f"{transform} has no argument {key[:80]!r}.\n{suggest(key, allowed)}")
        yield f"{key}={argument['value']}"


def _match_all(pattern: re.Pattern[str], text: str, remedy: str) -> Iterator[re.Match[str]]:
    """Unlike `finditer`, refuse any text that lies between two matches."""
    position = 0
    while position < len(text):
        match = pattern.match(text, position)
        if not match:
            raise ValueError(f"cannot read {text[position:][:60]!r}.\n{remedy}")
        yield match
        position = match.end()
