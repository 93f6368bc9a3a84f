TOPK_V2:
  - T, int16|int32 -> T, int16|int32; T = float32|int8|uint8|int16|int32|int64

# The option's values are the schema's INT32, which it also has when left out, and INT64.
UNIQUE:
  - T -> T, int32; T = float32|int8|uint8|int16|int32|int64; rank <= 1; idx_out_type@0 = 0|2
  - T -> T, int64; T = float32|int8|uint8|int16|int32|int64; rank <= 1; idx_out_type@0 = 4

WHERE:
  - float32|int8|uint8|int32|uint32|int64|bool -> int64
BUCKETIZE:
  - float32|float64|int32|int64 -> int32
RANGE:
  - T, T, T -> T; T = float32|int32|int64

NON_MAX_SUPPRESSION_V4:
  - float32, float32, int32, float32, float32 -> int32, int32
NON_MAX_SUPPRESSION_V5:
  - float32, float32, int32, float32, float32, float32 -> int32, float32, int32

# The inputs are boxes, scores and anchors. The kernel makes its outputs float32, whatever the model
# declares them to be.
TFLite_Detection_PostProcess:
  - float32, float32, float32 -> float32|uint8...
  - float32, uint8/tensor, float32 -> float32|uint8...
  - uint8/tensor, float32, uint8/tensor -> float32|uint8...
  - uint8/tensor, uint8/tensor, uint8/tensor -> float32|uint8...
