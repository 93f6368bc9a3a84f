# On narrow integers these two divide by the output's scale, so they need one.
MEAN:
  - T, int32 -> T; T = float32|int32|int64
  - T, int32 -> T; T = int8|uint8|int16/tensor
# A sum of int16 is the exception. It ignores scales, and wraps around.
SUM:
  - T, int32 -> T; T = float32|int32|int64
  - T, int32 -> T; T = int8|uint8/tensor
  - T, int32 -> T; T = int16/plain
REDUCE_PROD:
  - T, int32 -> T; T = float32|int8|uint8|int16|int32|int64/plain
  - T, int32 -> T; T = int8|int16/tensor
REDUCE_MAX: &extreme
  - T, int32 -> T; T = float32|int8|uint8|int16|int32|int64
REDUCE_MIN: *extreme
REDUCE_ANY: &logical
  - bool, int32 -> bool
REDUCE_ALL: *logical

# The option's values are the schema's INT32 and INT64.
ARG_MAX: &position
  - float32|int8|uint8|int32|bool, int32|int64 -> int32|int64; output_type@0 = 2|4
ARG_MIN: *position

CUMSUM:
  - T, int32 -> T; T = float32|int32|int64
