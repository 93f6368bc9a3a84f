- op: BIDIRECTIONAL_SEQUENCE_RNN
  versions: [1, 3]
  function: RegisterBidirectionalRnn
  sources: [bidirectional_rnn.cc]
  forms:
    - >-
      float32, T, T, float32, float32, T, T, float32, float32, float32, T?, T?
      -> float32, float32?; T = float32; fused_activation_function@1 = 0|1|2|3|4
    - >-
      float32, T, T, float32, float32, T, T, float32, float32, float32, T?, T?
      -> float32, float32?; T = int8|uint8/tensor; fused_activation_function@1 = 0|1|2|3|4

# configs/toolchain/forms/2.14/lstm.yaml names the operands.
- op: BIDIRECTIONAL_SEQUENCE_LSTM
  versions: [1, 3]
  function: RegisterBidirectionalLstm
  sources: [bidirectional_lstm.cc]
  forms:
    - >-
      float32,
      T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
      T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
      float32, float32, float32, float32,
      float32?, T?, T?, T?, T?, T?, T?, T?, T?
      -> float32, float32?; T = float32; fused_activation_function@0 = 0|1|2|3|4
    - >-
      float32,
      T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
      T?, T, T, T, T?, T, T, T, T?, T?, T?, float32?, float32, float32, float32, T?, float32?,
      float32, float32, float32, float32,
      float32?, T?, T?, T?, T?, T?, T?, T?, T?
      -> float32, float32?; T = int8|uint8/tensor; fused_activation_function@0 = 0|1|2|3|4
