# The kernels ignore an activation that is not a kind of ReLU, and on integers a ReLU needs a scale.
AVERAGE_POOL_2D: &pool
  - float32 -> float32; rank <= 4; fused_activation_function@5 = 0|1|2|3
  - T -> T; T = int8|uint8|int16/tensor; rank <= 4; fused_activation_function@5 = 0|1|2|3
  - T -> T; T = int8|uint8|int16; rank <= 4; fused_activation_function@5 = 0
MAX_POOL_2D: *pool
L2_POOL_2D:
  - float32 -> float32; rank <= 4; fused_activation_function@5 = 0|1|2|3

L2_NORMALIZATION:
  - float32 -> float32; rank <= 4; fused_activation_function@0 = 0
  - T -> T; T = int8|uint8/tensor; rank <= 4; fused_activation_function@0 = 0
LOCAL_RESPONSE_NORMALIZATION:
  - float32 -> float32; rank <= 4

# The two ways of sampling exclude each other.
RESIZE_BILINEAR:
  - T, int32 -> T; T = float32|int8|uint8|int16; rank <= 4; align_corners@2 = 0
  - T, int32 -> T; T = float32|int8|uint8|int16; rank <= 4; half_pixel_centers@3 = 0
RESIZE_NEAREST_NEIGHBOR:
  - T, int32 -> T; T = float32|int8|uint8|int16; rank <= 4
