"""Graph transforms, as transform_graph spelled them."""

import re
from collections.abc import Iterator, Sequence

from builder.support.errors import suggest

_ARGUMENTS = {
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
_FOLDS = ("fold_batch_norms", "fold_old_batch_norms")
_QUANTIZERS = ("quantize_weights", "quantize_nodes", "round_weights")
_ORDER = [
    (("fold_constants",), _FOLDS, "a batch norm folds only once its parameters are constants"),
    (_FOLDS, _QUANTIZERS, "folding must see the weights at full precision"),
    (("fold_constants",), _QUANTIZERS[:2], "it would turn the weights back into floats"),
]
_STEP = re.compile(r'[\s,\\]*(\w+)\s*(?:\(((?:"[^"]*"|[^"()])*)\))?[\s,\\]*', re.ASCII)
_ARGUMENT = re.compile(r'\s*(\w+)\s*=\s*("[ !#-~]*"|[\w./+-]+)\s*(?:,|$)', re.ASCII)


def parse_transforms(text: str) -> tuple[str, ...]:
    """Each step, in one spelling."""
    steps = []
    for step in _each(_STEP, text, "Write each as name or name(argument=value)."):
        name, arguments = step[1].lower(), []
        if name not in _ARGUMENTS:
            raise ValueError(f"there is no transform {name[:80]!r}.\n{suggest(name, _ARGUMENTS)}")
        allowed = (*_ARGUMENTS[name], "ignore_errors")
        remedy = 'Write argument=value, with "quotes" around a value that has commas.'
        for key, value in (m.groups() for m in _each(_ARGUMENT, (step[2] or "").strip(), remedy)):
            if key not in allowed:
                raise ValueError(f"{name} has no argument {key[:80]!r}.\n{suggest(key, allowed)}")
            arguments.append(f"{key}={value}")
        if name == "remove_nodes" and not any(a.startswith("op=") for a in arguments):
            raise ValueError("remove_nodes names no op.\nWrite remove_nodes(op=Identity).")
        steps.append(f"{name}({', '.join(arguments)})" if arguments else name)
    return tuple(steps)


def order_warnings(steps: Sequence[str]) -> Iterator[str]:
    names = [step.partition("(")[0] for step in steps]
    for earlier, later, why in _ORDER:
        for first in (name for name in earlier if name in names):
            # A second fold_constants is harmless after a fold, and not after a quantiser.
            place = names.index(first) if later is _FOLDS else _last_index(names, first)
            if second := next((name for name in names[:place] if name in later), None):
                yield f"wrong order: {first} should come before {second}, because {why}"


def _last_index(names: list[str], name: str) -> int:
    return len(names) - 1 - names[::-1].index(name)


def _each(pattern: re.Pattern[str], text: str, remedy: str) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(text):
        if not (match := pattern.match(text, position)):
            raise ValueError(f"cannot read {text[position:][:60]!r}.\n{remedy}")
        yield match
        position = match.end()
