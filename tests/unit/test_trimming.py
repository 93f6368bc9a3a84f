"""What is left out of each kernel, and out of XNNPACK."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.planning.selection import Selection
from builder.planning.trimming import xnnpack_ops
from builder.planning.trimming.kernels import TRIMMABLE_FILES, accepted_types, trimmed_files
from builder.planning.trimming.xnnpack import microkernel_paths, trim_xnnpack
from builder.toolchain.runtime_tables import (
    RUNTIME_TYPES,
    TREE_TYPES,
    Kernel,
    stock_kernels,
    xnnpack_table,
)

FLOAT, INT8 = ("float32",), ("int8",)
OP_TYPES = st.dictionaries(
    st.sampled_from(sorted(stock_kernels())),
    st.lists(st.sampled_from(RUNTIME_TYPES), min_size=1, unique=True).map(tuple),
)


def selection(*, half_precision=False, **op_types):
    types = {stock_kernels()[op]: names for op, names in op_types.items()}
    return Selection(tuple(types), {}, True, kernel_types=types, half_precision=half_precision)


def every_op():
    return Selection(tuple(stock_kernels().values()), {}, True, all_ops=True, half_precision=True)


def custom(name):
    return Selection((Kernel(name, "my::Register", True, (1, 1), ()),), {}, True)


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


def test_an_empty_selection_keeps_next_to_nothing():
    assert trimmed_files(selection()) == {}
    trim = trim_xnnpack(selection())
    assert (trim.delegated, trim.kept_configs) == ({}, {"xx_copy"})


def test_a_float_op_keeps_only_float_parts_of_xnnpack():
    trim = trim_xnnpack(selection(ADD=("float32", "int32")))
    assert trim.delegated == {"ADD": FLOAT}
    assert trim.kept_configs == {"f32_vadd", "f32_clamp", "xx_copy"}
    assert {"qs8_vadd", "f16_vadd", "f32_gemm"} <= set(trim.cut_configs)
    assert "create_convolution2d_nhwc_qs8" in trim.cut_operators
    assert "create_convolution2d_nhwc_f32" not in trim.cut_operators


@pytest.mark.parametrize("op_types", [{"ADD": ("int64",)}, {"CUMSUM": FLOAT}])
def test_an_op_or_type_that_xnnpack_lacks_is_not_delegated(op_types):
    assert trim_xnnpack(selection(**op_types)).delegated == {}


def test_a_quantised_op_keeps_its_look_up_table():
    table = {"unary_reference", "x8_lut"}
    assert table <= trim_xnnpack(selection(TANH=INT8)).kept_configs
    assert table.isdisjoint(trim_xnnpack(selection(TANH=FLOAT)).kept_configs)


def test_an_op_that_moves_bytes_takes_every_type_and_keeps_no_arithmetic():
    trim = trim_xnnpack(selection(PAD=FLOAT))
    assert trim.delegated == {"PAD": ("float32", "int8", "uint8")}
    assert trim.kept_configs == {"xx_copy", "xx_fill", "xx_pad"}
    assert trim.cut_operators == trim_xnnpack(selection()).cut_operators


@pytest.mark.parametrize("half_precision", [False, True])
def test_float16_is_kept_only_on_request(half_precision):
    trim = trim_xnnpack(selection(CONV_2D=FLOAT, half_precision=half_precision))
    assert trim.delegated == {"CONV_2D": FLOAT}
    assert ("f16_gemm" in trim.kept_configs) == half_precision
    assert ("f32_to_f16_cvt" in trim.kept_configs) == half_precision
    assert ("create_convolution2d_nhwc_f16" not in trim.cut_operators) == half_precision


@pytest.mark.parametrize(("more_ops", "sparse"), [({}, False), ({"DENSIFY": ("float16",)}, True)])
def test_sparse_layouts_are_kept_only_for_sparse_weights(more_ops, sparse):
    trim = trim_xnnpack(selection(CONV_2D=FLOAT, **more_ops))
    assert trim.sparse == sparse
    assert ("f32_spmm" in trim.kept_configs) == sparse
    assert ("create_convolution2d_nchw_f32" not in trim.cut_operators) == sparse


def test_of_custom_ops_only_mediapipes_convolution_is_delegated():
    trim = trim_xnnpack(custom("Convolution2DTransposeBias"))
    assert trim.delegated == {"CUSTOM": FLOAT}
    assert "f32_gemm" in trim.configs[trim.custom_op]
    assert trim_xnnpack(custom("MaxUnpooling2D")).custom_op is None
    assert trim_xnnpack(custom("ADD")).delegated == {}


@given(OP_TYPES, OP_TYPES)
def test_more_ops_never_cut_more(op_types, more_ops):
    fewer = trim_xnnpack(selection(**op_types))
    more = trim_xnnpack(selection(**(more_ops | op_types)))
    assert set(more.cut_configs) <= set(fewer.cut_configs)
    assert set(more.cut_operators) <= set(fewer.cut_operators)


def test_microkernels_that_configs_share_are_listed_once():
    assert microkernel_paths(["f32_vadd", "f32_vadd"]) == [
        "src/f32-vbinary/gen/f32-vadd-",
        "src/f32-vbinary/gen/f32-vaddc-",
    ]


def test_the_tables_name_only_what_exists():
    # Trimming passes over a name that XNNPACK lacks, so a misspelt one would go unnoticed.
    configs = xnnpack_table().configs.keys()
    spellings = [word for words in xnnpack_ops.TYPE_SPELLINGS.values() for word in words]
    for operations in (
        *xnnpack_ops.OPERATIONS.values(),
        xnnpack_ops.SPARSE_OPERATIONS,
    ):
        for operation in operations:
            assert configs & {f"{spelling}_{operation}" for spelling in spellings}, operation
    for names in (
        *xnnpack_ops.QUANTIZED_CONFIGS.values(),
        *xnnpack_ops.BYTE_MOVING_CONFIGS.values(),
        xnnpack_ops.HALF_PRECISION_CONFIGS,
    ):
        assert set(names) <= configs
    assert {*xnnpack_ops.OPERATIONS, *xnnpack_ops.BYTE_MOVING_CONFIGS} <= stock_kernels().keys()
    assert xnnpack_ops.QUANTIZED_CONFIGS.keys() <= xnnpack_ops.OPERATIONS.keys()
