"""The notation for forms, and which nodes fit them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.toolchain.form_text import form_text, misfits, parse_form
from builder.toolchain.forms import ENCODINGS, ON_TRUST, NodeTraits, Operand, any_fits, narrowed
from builder.toolchain.runtime_tables import slim_kernels

EVERY_FORM = [form for kernels in slim_kernels().values() for k in kernels for form in k.forms]


def operand(text, rank=2):
    type_name, _, encoding = text.partition("/")
    return None if text == "-" else Operand(type_name, encoding or "plain", rank)


def node(text, rank=2, options=b""):
    inputs, outputs = (
        tuple(operand(word, rank) for word in side.split()) for side in text.split("->")
    )
    return NodeTraits(inputs, outputs, options)


@pytest.mark.parametrize(
    ("form", "fitting", "not_fitting"),
    [
        ("float32 -> float32", "float32 -> float32", "float32 -> int8"),
        ("float32 -> float32", "float32 -> float32", "float32 float32 -> float32"),
        ("float32, int32 -> float32", "float32 int32 -> float32", "float32 -> float32"),
        ("float32, int32 -> float32", "float32 int32 -> float32", "float32 - -> float32"),
        ("float32, int32? -> float32", "float32 - -> float32", "float32 int64 -> float32"),
        ("float32, int32? -> float32", "float32 -> float32", "- int32 -> float32"),
        ("T, T -> T; T = int8|bool", "bool bool -> bool", "bool int8 -> bool"),
        ("T -> T; T = int8|bool", "int8 -> int8", "int8 -> bool"),
        ("T... -> T; T = fixed", "int8 int8 int8 -> int8", "int8 int8 int16 -> int8"),
        ("T... -> T; T = fixed", "-> float16", "int4 -> int4"),
        ("int8... -> int8", "int8 -> int8", "int8 - -> int8"),
        ("int8?... -> int8", "int8 - -> int8", "int8 - bool -> int8"),
        ("int8 -> int8", "int8/tensor -> int8", "int8/channel -> int8"),
        ("int4/block -> float32", "int4/block -> float32", "int4/tensor -> float32"),
        ("T/channel -> T; T = int8/tensor", "int8/channel -> int8/tensor", "int8/channel -> int8"),
        ("any/any -> any", "uint4/axes -> string", "float32/external -> float32"),
    ],
)
def test_a_form_holds_each_operand_to_its_rule(form, fitting, not_fitting):
    assert parse_form(form).fits(node(fitting))
    assert not parse_form(form).fits(node(not_fitting))


def test_a_form_bounds_the_rank_and_the_options():
    form = parse_form("bool -> bool; rank <= 4; layout@1 = 0|2")
    assert form.fits(node("bool -> bool", rank=4, options=b"\x07\x02"))
    assert form.fits(node("bool -> bool", options=b"\x07"))
    assert not form.fits(node("bool -> bool", rank=5))
    assert not form.fits(node("bool -> bool", options=b"\x00\x01"))


@pytest.mark.parametrize(
    "text",
    [
        "float32",
        "float33 -> float32",
        "float32/channels -> float32",
        "T -> T",
        "int8..., int8 -> int8",
        "int8 -> int8; rank < 3",
        "int8 -> int8; mode@0 = 32",
        "int8 -> int8; mode@0 = |",
    ],
)
def test_what_is_no_form_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        parse_form(text)


def test_every_form_reads_back_from_an_op_list_as_it_was():
    for form in [*EVERY_FORM, *ON_TRUST, *narrowed(EVERY_FORM, ["int8", "int32"])]:
        assert parse_form(form_text(form)) == form


FEW_TYPES = st.sampled_from(["float32", "int8", "int32"])
OPERANDS = st.builds(Operand, FEW_TYPES, st.sampled_from(ENCODINGS[:3]), st.just(2))
NODES = st.builds(
    NodeTraits, st.lists(OPERANDS, min_size=1, max_size=3).map(tuple), st.tuples(OPERANDS)
)


@given(NODES, st.sets(FEW_TYPES))
def test_narrowing_keeps_exactly_the_nodes_of_the_kept_types(traits, kept):
    forms = [parse_form("T, int8/any?, any?... -> T; T = any"), parse_form("any -> int32")]
    expected = any_fits(forms, traits) and traits.types <= kept
    assert any_fits(narrowed(forms, kept), traits) == expected


def test_a_misfit_is_described_by_what_is_wrong_with_it():
    forms = [parse_form("float32, int8/tensor, float32? -> float32; rank <= 4; layout@0 = 0")]
    nodes = [
        node("float32 int8/tensor -> float32"),
        node("float32 int4/block - -> float32"),
        node("float32 int4/block - -> float32", rank=3),
        node("float32 int8/tensor -> float32", rank=6, options=b"\x01"),
        node("bool " * 500 + "-> bool"),
    ]
    assert misfits("OP", nodes, forms) == [
        "OP from (float32, blockwise int4, none) to (float32)",
        "OP from (float32, quantised int8) to (float32) at rank 6 (the limit is 4) with layout = 1",
        "OP from (500 times bool) to (bool)",
    ]
