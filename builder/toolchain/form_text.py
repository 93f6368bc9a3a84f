"""The notation for forms, which docs/adding-an-op.md explains, and words for a node that fits none.

    T, int32|int64, int32? -> T; T = float32|int8/tensor|channel; rank <= 5; weights_format@1 = 0

Artifacts store their forms this way, so whatever this has once read it must go on reading.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from builder.toolchain.forms import (
    ANY_RANK,
    ENCODINGS,
    TYPES,
    USUAL_ENCODINGS,
    Form,
    NodeTraits,
    Operand,
    OperandRule,
    OptionRule,
    any_fits,
)

_SHARED = "T"
_TYPE_GROUPS = {
    "any": TYPES,
    "fixed": TYPES - {"string", "resource", "variant", "int2", "int4", "uint4"},
    "none": frozenset[str](),
}
_ENCODING_GROUPS = {"any": frozenset(ENCODINGS)}
_OPTION_VALUES = range(32)  # The runtime keeps a bit for each.
_MOST_OPERANDS_NAMED = 12
_MOST_REPEATS_SPELLED_OUT = 4

_CHOICE = r"(?P<types>[\w|]+)(?:/(?P<encodings>[\w|]+))?"
_OPERAND = re.compile(rf"{_CHOICE}(?P<optional>\?)?(?P<repeats>\.\.\.)?")
_SHARED_CLAUSE = re.compile(rf"{_SHARED} = {_CHOICE}")
_RANK_CLAUSE = re.compile(r"rank <= (?P<rank>\d{1,2})")
_OPTION_CLAUSE = re.compile(r"(?P<name>\w+)@(?P<slot>\d{1,2}) = (?P<values>[\d|]+)")


def parse_form(text: str) -> Form:
    """Raise a ValueError if the text is no form."""
    signature, *clauses = (part.strip() for part in text.split(";"))
    shared = None
    max_rank = ANY_RANK
    options = []
    for clause in clauses:
        if match := _SHARED_CLAUSE.fullmatch(clause):
            shared = OperandRule(_types(match), _encodings(match, USUAL_ENCODINGS))
        elif match := _RANK_CLAUSE.fullmatch(clause):
            max_rank = int(match["rank"])
        elif match := _OPTION_CLAUSE.fullmatch(clause):
            options.append(_option_rule(match))
        else:
            raise ValueError(f"{clause!r} is no clause of a form")
    inputs, arrow, outputs = signature.partition("->")
    if not arrow:
        raise ValueError(f"{signature!r} has no arrow between its inputs and its outputs")
    return Form(_rules(inputs, shared), _rules(outputs, shared), max_rank, tuple(options))


def _rules(text: str, shared: OperandRule | None) -> tuple[OperandRule, ...]:
    rules = tuple(_rule(part.strip(), shared) for part in text.split(",")) if text.strip() else ()
    if any(rule.repeats for rule in rules[:-1]):
        raise ValueError(f"only the last operand of {text!r} may repeat")
    return rules


def _rule(text: str, shared: OperandRule | None) -> OperandRule:
    match = _OPERAND.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is no operand")
    shares_type = match["types"] == _SHARED
    base = shared if shared and shares_type else OperandRule(_types(match))
    return OperandRule(
        types=base.types,
        encodings=_encodings(match, base.encodings),
        optional=bool(match["optional"]),
        repeats=bool(match["repeats"]),
        shares_type=shares_type,
    )


def _types(match: re.Match[str]) -> frozenset[str]:
    return _chosen(match["types"], TYPES, _TYPE_GROUPS)


def _encodings(match: re.Match[str], default: frozenset[str]) -> frozenset[str]:
    text = match["encodings"]
    return _chosen(text, ENCODINGS, _ENCODING_GROUPS) if text else default


def _chosen(
    text: str, known: Collection[str], groups: Mapping[str, frozenset[str]]
) -> frozenset[str]:
    chosen: set[str] = set()
    for name in text.split("|"):
        if name not in known and name not in groups:
            raise ValueError(f"{name!r} is no type or encoding that can stand there")
        chosen.update(groups.get(name, [name]))
    return frozenset(chosen)


def _option_rule(match: re.Match[str]) -> OptionRule:
    values = frozenset(map(int, match["values"].split("|")))
    if not values.issubset(_OPTION_VALUES):
        raise ValueError(f"the values of {match['name']} must be under {len(_OPTION_VALUES)}")
    return OptionRule(match["name"], int(match["slot"]), values)


def form_text(form: Form) -> str:
    inputs, outputs = (", ".join(map(_rule_text, rules)) for rules in (form.inputs, form.outputs))
    parts = [f"{inputs} -> {outputs}".strip()]
    if shared := next((rule for rule in form.inputs + form.outputs if rule.shares_type), None):
        parts.append(f"{_SHARED} = {_types_text(shared.types)}")
    if form.max_rank != ANY_RANK:
        parts.append(f"rank <= {form.max_rank}")
    for option in form.options:
        parts.append(f"{option.name}@{option.slot} = {'|'.join(map(str, sorted(option.values)))}")
    return "; ".join(parts)


def _rule_text(rule: OperandRule) -> str:
    text = _SHARED if rule.shares_type else _types_text(rule.types)
    if rule.encodings != USUAL_ENCODINGS:
        text += "/" + "|".join(name for name in ENCODINGS if name in rule.encodings)
    return text + ("?" if rule.optional else "") + ("..." if rule.repeats else "")


def _types_text(types: frozenset[str]) -> str:
    # A later release may know more types, but an artifact also lists those that it knows.
    return "any" if types == TYPES else "|".join(sorted(types)) or "none"


def misfits(op: str, nodes: Iterable[NodeTraits], forms: Sequence[Form]) -> list[str]:
    """Describe each kind of node that fits none of the forms."""
    described = (_misfit(op, node, forms) for node in nodes if not any_fits(forms, node))
    return list(dict.fromkeys(described))


def _misfit(op: str, node: NodeTraits, forms: Sequence[Form]) -> str:
    inputs, outputs = (", ".join(_operand_words(side)) for side in (node.inputs, node.outputs))
    near_misses = [list(form.other_objections(node)) for form in forms if form.fits_operands(node)]
    nearest = min(near_misses, key=len, default=[])
    return " ".join([f"{op} from ({inputs}) to ({outputs})", *nearest])


_ENCODING_WORDS = {
    "plain": "{}",
    "tensor": "quantised {}",
    "channel": "per-channel {}",
    "block": "blockwise {}",
    "axes": "{} with scales on several axes",
    "sparse": "sparse {}",
    "sparse_channel": "sparse per-channel {}",
    "external": "{} in an external buffer",
    "unknown": "{} with an unknown kind of quantisation",
}


def describe_operand(operand: Operand) -> str:
    return _ENCODING_WORDS[operand.encoding].format(operand.type)


def _operand_words(operands: Sequence[Operand | None]) -> Iterator[str]:
    words = (describe_operand(operand) if operand else "none" for operand in operands)
    runs = [(text, len(list(run))) for text, run in groupby(words)]
    for text, length in runs[:_MOST_OPERANDS_NAMED]:
        is_short = length <= _MOST_REPEATS_SPELLED_OUT
        yield from [text] * length if is_short else [f"{length} times {text}"]
    if len(runs) > _MOST_OPERANDS_NAMED:
        yield "and more"
