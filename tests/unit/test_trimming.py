"""What is left out of each kernel."""

from hypothesis import given
from hypothesis import strategies as st

from builder.planning.selection import Selection
from builder.planning.trimming.kernels import TRIMMABLE_FILES, accepted_types, trimmed_files
from builder.toolchain.runtime_tables import (
    RUNTIME_TYPES,
    TREE_TYPES,
    stock_kernels,
)

FLOAT, INT8 = ("float32",), ("int8",)
OP_TYPES = st.dictionaries(
    st.sampled_from(sorted(stock_kernels())),
    st.lists(st.sampled_from(RUNTIME_TYPES), min_size=1, unique=True).map(tuple),
)


def selection(**op_types):
    types = {stock_kernels()[op]: names for op, names in op_types.items()}
    return Selection(tuple(types), {}, True, kernel_types=types)


def every_op():
    return Selection(tuple(stock_kernels().values()), {}, True, all_ops=True, half_precision=True)


def test_a_file_keeps_its_ops_types_and_those_of_shapes():
    files = trimmed_files(selection(ADD=FLOAT, FLOOR=FLOAT))
    assert list(files) == ["kernels/add.cc"]
    assert files["kernels/add.cc"].kept == ("bool", "float32", "int32")
    assert {*files["kernels/add.cc"].cut} == {*TREE_TYPES} - {"bool", "float32", "int32"}


def test_ops_that_share_a_file_share_its_types_and_no_others():
    accepted = accepted_types(selection(MEAN=FLOAT, SUM=INT8, ADD=("uint8",), FLOOR=FLOAT))
    assert {kernel.op: types for kernel, types in accepted.items()} == {
        "MEAN": ("bool", "float32", "int32", "int8"),
        "SUM": ("bool", "float32", "int32", "int8"),
        "ADD": ("bool", "int32", "uint8"),
    }


def test_a_files_compile_does_not_depend_on_which_of_its_ops_are_selected():
    files = trimmed_files(selection(MAX_POOL_2D=FLOAT))
    assert files == trimmed_files(selection(AVERAGE_POOL_2D=FLOAT))
    assert files["kernels/pooling.cc"].functions == (
        "Register_AVERAGE_POOL_2D",
        "Register_L2_POOL_2D",
        "Register_MAX_POOL_2D",
    )


def test_with_every_op_no_type_is_cut_and_no_kernel_is_guarded():
    files = trimmed_files(every_op())
    assert files.keys() == TRIMMABLE_FILES
    assert not any(file.cut for file in files.values())
    assert accepted_types(every_op()) == {}


@given(OP_TYPES)
def test_a_guard_accepts_every_type_that_was_asked_for(op_types):
    for kernel, accepted in accepted_types(selection(**op_types)).items():
        assert set(op_types[kernel.op]) <= set(accepted)


def test_an_empty_selection_trims_nothing():
    assert trimmed_files(selection()) == {}
