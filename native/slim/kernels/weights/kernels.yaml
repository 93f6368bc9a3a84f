# A form cannot read `quant_spec`, which is a vector. `quant_spec@5 = 0` says that it is absent.
- op: FULLY_CONNECTED
  versions: [1, 17]
  function: RegisterFullyConnected
  sources: [fully_connected.cc, four_bit_inputs.cc, product.cc, inputs.cc, sparse_rows.cc, scales.cc, numbers.cc]
  forms:
    - float32, int8|int4/channel, float32? -> float32; weights_format@1 = 0; quant_spec@5 = 0
    - float32, int8/sparse_channel, float32? -> float32; weights_format@1 = 0; quant_spec@5 = 0
    - float32, int2|int4/tensor, float32? -> float32; weights_format@1 = 0; quant_spec@5 = 0
    - float32, int2/channel, float32? -> float32; weights_format@1 = 0
    - >-
      float32, int2|int4|uint4|int8|uint8|int16/block, float32? -> float32;
      weights_format@1 = 0; quant_spec@5 = 0
    - float16, float16, float16|float32? -> float16; weights_format@1 = 0; quant_spec@5 = 0
    - >-
      float16, int4|int8/tensor|channel, float16|float32? -> float16;
      weights_format@1 = 0; quant_spec@5 = 0
    - >-
      float16, int2|int4|uint4|int8|uint8|int16/block, float16|float32? -> float16;
      weights_format@1 = 0; quant_spec@5 = 0
    - >-
      int8/tensor, int2|int4|uint4|int8|uint8|int16/block, int32/tensor|channel? -> int8/tensor;
      weights_format@1 = 0; quant_spec@5 = 0
    - >-
      int8/tensor, int2|int4/tensor|channel, int32/plain|tensor|channel? -> int8/tensor;
      weights_format@1 = 0; quant_spec@5 = 0
    - >-
      int8/tensor, int8/sparse_channel, int32/plain|tensor|channel? -> int8/tensor;
      weights_format@1 = 0; quant_spec@5 = 0
    - >-
      int16/tensor, int2|int4|int16/tensor|channel, int32|int64/plain|tensor|channel? ->
      int16/tensor; weights_format@1 = 0; quant_spec@5 = 0

- op: CONV_2D
  versions: [1, 8]
  function: RegisterConv2d
  sources: [convolutions.cc, product.cc, inputs.cc, sparse_rows.cc, scales.cc, numbers.cc]
  forms:
    - float32, int4/tensor|channel, float32 -> float32
    - float16, float16, float16|float32 -> float16
    - int16/tensor, int4/tensor|channel, int32|int64/plain|tensor|channel -> int16/tensor

- op: DEPTHWISE_CONV_2D
  versions: [1, 7]
  function: RegisterDepthwiseConv2d
  sources: [convolutions.cc, product.cc, inputs.cc, sparse_rows.cc, scales.cc, numbers.cc]
  forms:
    - float32, int8/tensor, float32 -> float32
    - float32, int4/tensor|channel, float32 -> float32
    - float16, float16, float16|float32 -> float16
    - int16/tensor, int8/tensor|channel, int32/plain|tensor|channel -> int16/tensor
    - int16/tensor, int4/tensor|channel, int32|int64/plain|tensor|channel -> int16/tensor

- op: TRANSPOSE_CONV
  versions: [1, 5]
  function: RegisterTransposeConv
  sources: [convolutions.cc, product.cc, inputs.cc, sparse_rows.cc, scales.cc, numbers.cc]
  forms:
    - int32, int8/tensor|channel, float32, float32? -> float32
    - int32, int8/tensor|channel, int16/tensor, int64/plain|tensor|channel? -> int16/tensor

- op: BATCH_MATMUL
  versions: [1, 5]
  function: RegisterBatchMatmul
  sources: [batch_matmul.cc, product.cc, inputs.cc, sparse_rows.cc, scales.cc, numbers.cc]
  forms:
    - float32, int8/tensor|channel -> float32
    - float16, float16 -> float16
    - int16/tensor, int8/tensor|channel -> int16/tensor
    - int8/tensor, int8/channel -> int8/tensor

- op: EMBEDDING_LOOKUP
  versions: [1, 6]
  function: RegisterEmbeddingLookup
  sources: [embedding_lookup.cc, scales.cc, numbers.cc]
  forms:
    - int32, int2|int4|uint4|int8|int16/tensor|channel|block -> float32|float16
    - int32, uint8/block -> float32|float16
    - int32, T -> T; T = fixed
    - int32, T -> T; T = int2|int4|uint4

- op: QUANTIZE
  versions: [1, 6]
  function: RegisterQuantize
  sources: [quantize.cc, scales.cc, numbers.cc]
  forms:
    - float32|float16 -> int4|uint4/tensor|channel
    - float16 -> int8|uint8|int16/tensor|channel
    - int8|uint8/tensor -> int16/tensor

- op: DEQUANTIZE
  versions: [1, 10]
  function: RegisterDequantize
  sources: [dequantize.cc, scales.cc, numbers.cc]
  forms:
    - int2|int4|uint4|int8|uint8|int16/tensor|channel|block -> float32|float16
