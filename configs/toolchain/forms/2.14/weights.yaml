# Activations 0 to 3 are none and the three kinds of ReLU. The kernels refuse or ignore the others.
# With float inputs, uint8 weights hold int8 values, as the first converters wrote them.

# A form cannot read `quant_spec`, which is a vector. `quant_spec@5 = 0` says that it is absent.
# Float inputs are answered wrongly with a scale for each channel, and with int4 weights of any size
# that takes the fast path.
FULLY_CONNECTED:
  - >-
    float32, float32/plain|sparse, float32? -> float32;
    fused_activation_function@0 = 0|1|2|3; weights_format@1 = 0; quant_spec@5 = 0
  - float32, int8|uint8/tensor|sparse, float32? -> float32; weights_format@1 = 0; quant_spec@5 = 0
  - >-
    int8/tensor, int8/tensor|channel|sparse, int32/plain|tensor|channel? -> int8/tensor;
    fused_activation_function@0 = 0|1|2|3; weights_format@1 = 0; quant_spec@5 = 0
  - >-
    int8/tensor, int4/tensor, int32? -> int8/tensor;
    fused_activation_function@0 = 0|1|2|3; weights_format@1 = 0; quant_spec@5 = 0
  - >-
    int16/tensor, int8/tensor|channel, int32|int64/plain|tensor|channel? -> int16/tensor;
    fused_activation_function@0 = 0|1|2|3; weights_format@1 = 0; quant_spec@5 = 0
  - >-
    uint8/tensor, uint8/tensor, int32? -> uint8/tensor;
    fused_activation_function@0 = 0|1|2|3; weights_format@1 = 0; quant_spec@5 = 0
  - >-
    uint8/tensor, uint8/tensor, int32 -> int16/tensor;
    fused_activation_function@0 = 0|1|2|3; weights_format@1 = 0; quant_spec@5 = 0
  - >-
    uint8/tensor, uint8/tensor, int32 -> int16/tensor, uint8;
    fused_activation_function@0 = 0; weights_format@1 = 1; quant_spec@5 = 0

CONV_2D:
  - float32, float32, float32 -> float32; fused_activation_function@3 = 0|1|2|3
  - float32, int8/tensor|channel, float32 -> float32; fused_activation_function@3 = 0|1|2|3
  - float32, uint8/tensor, float32 -> float32; fused_activation_function@3 = 0|1|2|3
  - uint8/tensor, uint8/tensor, int32 -> uint8/tensor; fused_activation_function@3 = 0|1|2|3
  - >-
    int8/tensor, int8|int4/tensor|channel, int32/plain|tensor|channel -> int8/tensor;
    fused_activation_function@3 = 0|1|2|3
  - >-
    int16/tensor, int8/tensor|channel, int32|int64/plain|tensor|channel -> int16/tensor;
    fused_activation_function@3 = 0|1|2|3

# Only the int16 kernel survives without a bias. With float inputs, it reads a scale for each
# channel even if the weights have just one.
DEPTHWISE_CONV_2D:
  - float32, float32, float32 -> float32; fused_activation_function@4 = 0|1|2|3
  - float32, int8/channel, float32 -> float32; fused_activation_function@4 = 0|1|2|3
  - uint8/tensor, uint8/tensor, int32 -> uint8/tensor; fused_activation_function@4 = 0|1|2|3
  - >-
    int8/tensor, int8|int4/tensor|channel, int32/plain|tensor|channel -> int8/tensor;
    fused_activation_function@4 = 0|1|2|3
  - >-
    int16/tensor, int8/tensor|channel, int64/plain|tensor|channel -> int16/tensor;
    fused_activation_function@4 = 0|1|2|3
  - int16/tensor, int8/tensor|channel -> int16/tensor; fused_activation_function@4 = 0|1|2|3

# Without an int64 bias the int16 kernel sums in 32 bits, even if the node asks for 64 (type 4).
TRANSPOSE_CONV:
  - int32, float32, float32, float32? -> float32; fused_activation_function@3 = 0|1|2|3
  - int32, uint8/tensor, uint8/tensor, int32? -> uint8/tensor; fused_activation_function@3 = 0|1|2|3
  - >-
    int32, int8/tensor|channel, int8/tensor, int32/plain|tensor|channel? -> int8/tensor;
    fused_activation_function@3 = 0|1|2|3
  - >-
    int32, int8/tensor|channel, int16/tensor, int64/plain|tensor|channel -> int16/tensor;
    fused_activation_function@3 = 0|1|2|3
  - >-
    int32, int8/tensor|channel, int16/tensor, int32/plain|tensor|channel? -> int16/tensor;
    fused_activation_function@3 = 0|1|2|3; quantized_bias_type@4 = 0|2

BATCH_MATMUL:
  - float32, float32 -> float32; rank <= 5
  # With two axes of batches, it gives a row the scale of another.
  - float32, int8/tensor -> float32; rank <= 3
  - int8/tensor, int8/tensor -> int8/tensor; rank <= 5
  - int8, int8 -> int32; rank <= 5
  - int16/tensor, int16/tensor -> int16/tensor; rank <= 5

EMBEDDING_LOOKUP:
  - int32, T -> T; T = float32|int8|uint8
  - int32, int8|uint8/tensor -> float32

QUANTIZE:
  - float32 -> int8|uint8|int16/tensor|channel
  - int8|uint8/tensor -> int8|uint8/tensor
  - int16/tensor -> int8|int16|int32/tensor
  - int32/tensor -> int8|int16/tensor

DEQUANTIZE:
  - int8|uint8/tensor|channel -> float32
  - int16/tensor -> float32
  - float16 -> float32
