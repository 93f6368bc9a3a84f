RNN: &one_way
  - float32, T, T, float32, float32 -> float32; T = float32
  - float32, T, T, float32, float32 -> float32; T = int8|uint8/tensor
UNIDIRECTIONAL_SEQUENCE_RNN: *one_way

# The kernel reads an auxiliary input in the wrong places, so the last three operands are absent.
BIDIRECTIONAL_SEQUENCE_RNN:
  - >-
    float32, T, T, float32, float32, T, T, float32, float32, none?, none?, none?
    -> float32, float32?; T = float32
  - >-
    float32, T, T, float32, float32, T, T, float32, float32, none?, none?, none?
    -> float32, float32?; T = int8|uint8/tensor

SVDF:
  - float32, T, T, float32?, float32 -> float32; T = float32
  - float32, T, T, float32?, float32 -> float32; T = int8|uint8/tensor
  - >-
    T, T, int16/tensor, int32?, int16/tensor -> T;
    T = int8/tensor; fused_activation_function@1 = 1
