# The ops that move data. Their kernels copy stored values, whatever scales those have.
GATHER:
  - T, int16|int32|int64 -> T; T = float32|int8|uint8|int16|int32|int64|bool|string/plain|tensor|channel
GATHER_ND:
  - T, int16|int32|int64 -> T; T = float32|int8|uint8|int16|int32|int64|string/plain|tensor|channel
SCATTER_ND:
  - int32, T, int32 -> T; T = float32|int8|uint8|int32|int64|bool/plain|tensor|channel
DYNAMIC_UPDATE_SLICE:
  - T, T, int32 -> T; T = float32|int8|int32|int64|bool/plain|tensor|channel
ONE_HOT:
  - int32|int64, int32, T, T -> T; T = float32|int8|uint8|int32|int64|bool

# The kernel reads the sizes as if they had the type of the starts.
SLICE:
  - T, int32, int32 -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool|string/plain|tensor|channel; rank <= 5
  - T, int64, int64 -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool|string/plain|tensor|channel; rank <= 5
# The kernel has room for five axes, counting both those that it adds and those that it drops.
STRIDED_SLICE:
  - T, int32, int32, int32 -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool|string/plain|tensor|channel; rank <= 5; new_axis_mask@3 = 0; offset@5 = 0
  - T, int32, int32, int32 -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool|string/plain|tensor|channel; rank <= 5; shrink_axis_mask@4 = 0; offset@5 = 0
  - T, int32, int32, int32 -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool|string/plain|tensor|channel; rank <= 4; new_axis_mask@3 = 1|2|4|8|16; offset@5 = 0
  - T, int32, int32, int32 -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool|string/plain|tensor|channel; rank <= 4; shrink_axis_mask@4 = 1|2|4|8|16; offset@5 = 0
  # It sizes its output from offsets as if these masks were not there.
  - T, int32, int32, int32 -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool|string/plain|tensor|channel; rank <= 5; end_mask@1 = 0; ellipsis_mask@2 = 0; new_axis_mask@3 = 0
CONCATENATION:
  - T, T... -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool/plain|tensor|channel; fused_activation_function@1 = 0
PACK:
  - T, T... -> T; T = float32|int8|uint8|int16|int32|int64|uint32/plain|tensor|channel
UNPACK:
  - T -> T, T...; T = float32|int8|uint8|int16|int32|bool/plain|tensor|channel
SPLIT:
  - int32, T -> T, T...; T = float32|int8|uint8|int16|int32/plain|tensor|channel
SPLIT_V:
  - T, int32|int64, int32 -> T, T...; T = float32|int8|uint8|int16|int32|int64/plain|tensor|channel

PAD: &pad
  - T, int32|int64, T? -> T; T = float32|int8|uint8|int16|int32|int64/plain|tensor|channel; rank <= 5
PADV2: *pad
MIRROR_PAD:
  - T, int32|int64 -> T; T = float32|int8|uint8|int16|int32|int64/plain|tensor|channel
TILE:
  - T, int32|int64 -> T; T = float32|int8|uint8|int32|int64|bool|string/plain|tensor|channel
BROADCAST_TO:
  - T, int32|int64 -> T; T = float16|float32|float64|int8|uint8|int16|uint16|int32|uint32|int64|uint64|bool|complex64|complex128/plain|tensor|channel; rank <= 8
FILL:
  - int32|int64, T -> T; T = float16|float32|int8|int16|int32|int64|bool|string
ZEROS_LIKE:
  - T -> T; T = float32|int32|int64
# These kernels take every type that they do not know for float32, which suits only uint32.
MATRIX_DIAG:
  - T -> T; T = float32|int8|uint8|int16|int32|int64|uint32
MATRIX_SET_DIAG:
  - T, T -> T; T = float32|int8|uint8|int16|int32|int64|uint32

TRANSPOSE:
  - T, int32 -> T; T = float32|int8|uint8|int16|int32|int64|bool/plain|tensor|channel; rank <= 6
REVERSE_V2:
  - T, int32 -> T; T = float32|int8|uint8|int16|int32|int64|bool/plain|tensor|channel
REVERSE_SEQUENCE:
  - T, int32|int64 -> T; T = float32|uint8|int16|int32|int64/plain|tensor|channel
DEPTH_TO_SPACE: &depth_and_space
  - T -> T; T = float32|int8|uint8|int32|int64; rank <= 4
SPACE_TO_DEPTH: *depth_and_space
BATCH_TO_SPACE_ND: &batches_and_space
  - T, int32, int32 -> T; T = float32|int8|uint8|int16|int32|int64/plain|tensor|channel; rank <= 4
SPACE_TO_BATCH_ND: *batches_and_space

SELECT:
  - bool, T, T -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool/plain|tensor|channel
# The kernel ends the process if it has to broadcast more than five axes.
SELECT_V2:
  - bool, T, T -> T; T = float32|int8|uint8|int16|int32|int64|uint32|bool/plain|tensor|channel; rank <= 5

SHAPE:
  - any/any -> int32|int64
RANK:
  - any/any -> int32
BROADCAST_ARGS:
  - T, T -> T; T = int32|int64
# Unless the second input is a vector of int32, the new shape comes from the options.
RESHAPE:
  - T -> T; T = fixed|string|int2|int4|uint4/plain|tensor|channel|block|axes
  - T, any -> T; T = fixed|string|int2|int4|uint4/plain|tensor|channel|block|axes
EXPAND_DIMS:
  - T, int32|int64 -> T; T = fixed|string|int2|int4|uint4/plain|tensor|channel
SQUEEZE:
  - T -> T; T = fixed|string|int2|int4|uint4/plain|tensor|channel; rank <= 8
