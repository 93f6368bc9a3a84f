- op: L2_NORMALIZATION
  versions: [1, 2]
  function: RegisterL2Normalization
  sources: [l2_normalization.cc]
  forms:
    - float32 -> float32; fused_activation_function@0 = 0
    - T -> T; T = int8|uint8/tensor; fused_activation_function@0 = 0

- op: RESIZE_NEAREST_NEIGHBOR
  versions: [1, 4]
  function: RegisterResizeNearestNeighbor
  sources: [resize_nearest_neighbor.cc]
  forms:
    - T, int32 -> T; T = float16|bfloat16|float8_e4m3fn|float8_e5m2; rank <= 4
    - T, int32 -> T; T = uint16|int32|uint32|bool; rank <= 4
