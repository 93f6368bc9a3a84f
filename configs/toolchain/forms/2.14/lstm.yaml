# A cell's operands come in this order. Each run has one for the input gate, which may be absent,
# and then one for the forget gate, the candidate and the output gate.
#
#   4 weights of the input, 4 recurrent weights, 3 peepholes,
#   4 biases, the projection's weights and bias,
#   the last output, the memory, 4 weights of the layer norm

LSTM:
  - >-
    float32, T?, T, T, T, T?, T, T, T, T?, T?, T?,
    float32?, float32, float32, float32, T?, float32?,
    float32, float32, float32?, float32?, float32?, float32?
    -> float32; T = float32; kernel_type@3 = 0
  - >-
    float32, T?, T, T, T, T?, T, T, T, T?, T?, T?,
    float32?, float32, float32, float32, T?, float32?,
    float32, float32, float32?, float32?, float32?, float32?
    -> float32; T = int8|uint8/tensor; kernel_type@3 = 0
  # Sparse weights need a projection, and the output gate's tell the kernel of the others.
  - >-
    float32, T?, T, T, T/sparse, T?, T, T, T, T/tensor?, T/tensor?, T/tensor?,
    float32?, float32, float32, float32, T, float32?,
    float32, float32, float32?, float32?, float32?, float32?
    -> float32; T = int8|uint8/tensor|sparse; kernel_type@3 = 0
  - >-
    T, T?, T, T, T, T?, T, T, T, int16?, int16?, int16?,
    int32?, int32, int32, int32, T?, int32?,
    int8|int16/tensor, int16/tensor, int16?, int16?, int16?, int16?
    -> T; T = int8/tensor; kernel_type@3 = 0
  # The basic cell has one matrix of weights, and its last two outputs are scratch.
  - T, T, T, T, T -> T, T, T, T; T = float32; kernel_type@3 = 1; fused_activation_function@0 = 4
  - >-
    T, T, T, int32, int16/tensor -> T, int16, T, int16;
    T = uint8/tensor; kernel_type@3 = 1; fused_activation_function@0 = 4

UNIDIRECTIONAL_SEQUENCE_LSTM:
  - >-
    float32, T?, T, T, T, T?, T, T, T, T?, T?, T?,
    float32?, float32, float32, float32, T?, float32?,
    float32, float32, float32?, float32?, float32?, float32?
    -> float32; T = float32
  - >-
    float32, T?, T, T, T, T?, T, T, T, T?, T?, T?,
    float32?, float32, float32, float32, T?, float32?,
    float32, float32, float32?, float32?, float32?, float32?
    -> float32; T = int8|uint8/tensor
  # Diagonal recurrent weights are never quantised.
  - >-
    float32, T?, T, T, T, float32?, float32, float32, float32, T?, T?, T?,
    float32?, float32, float32, float32, T?, float32?,
    float32, float32, float32?, float32?, float32?, float32?
    -> float32; T = int8|uint8/tensor
  - >-
    T, T?, T, T, T, T?, T, T, T, int16?, int16?, int16?,
    int32?, int32, int32, int32, T?, int32?,
    int8|int16/tensor, int16/tensor, int16?, int16?, int16?, int16?
    -> T; T = int8/tensor

# It has the input, two cells, their states, and an auxiliary input with its weights. The kernel
# reads the last, and a merged batch, in the wrong places.
BIDIRECTIONAL_SEQUENCE_LSTM:
  - >-
    float32,
    T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
    T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
    float32, float32, float32, float32,
    none?, none?, none?, none?, none?, none?, none?, none?, none?
    -> float32, float32; T = float32; merge_outputs@3 = 0
  - >-
    float32,
    T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
    T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
    float32, float32, float32, float32,
    none?, none?, none?, none?, none?, none?, none?, none?, none?
    -> float32, float32; T = int8|uint8/tensor; merge_outputs@3 = 0
