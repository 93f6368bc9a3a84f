# These kernels take the types and ranks that the tree's lack.
- op: NEG
  versions: [1, 1]
  function: RegisterNeg
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16|bfloat16|int8|int16

- op: SIN
  versions: [1, 2]
  function: RegisterSin
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16

- op: COS
  versions: [1, 2]
  function: RegisterCos
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16

- op: FLOOR
  versions: [1, 1]
  function: RegisterFloor
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16|bfloat16

- op: ROUND
  versions: [1, 1]
  function: RegisterRound
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16|bfloat16

- op: TANH
  versions: [1, 3]
  function: RegisterTanh
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16|bfloat16

- op: LOGISTIC
  versions: [1, 3]
  function: RegisterLogistic
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16|bfloat16

- op: GELU
  versions: [1, 3]
  function: RegisterGelu
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = float16

- op: GELU
  versions: [1, 3]
  function: RegisterInt16Gelu
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = int16/tensor

- op: LOG
  versions: [1, 2]
  function: RegisterInt8Log
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = int8/tensor

- op: LOG
  versions: [1, 2]
  function: RegisterInt16Log
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = int16/tensor

- op: SQRT
  versions: [1, 2]
  function: RegisterQuantizedSqrt
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = int8|int16/tensor

- op: RSQRT
  versions: [1, 3]
  function: RegisterInt16Rsqrt
  sources: [unary.cc, blocks.cc]
  forms:
    - T -> T; T = int16/tensor

- op: SOFTMAX
  versions: [1, 4]
  function: RegisterSoftmax
  sources: [softmax.cc, blocks.cc]
  forms:
    - T -> T; T = float16
    - T -> T; T = int16/tensor

- op: ADD
  versions: [1, 6]
  function: RegisterAdd
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|float16|int32|int64; fused_activation_function@0 = 0|1|2|3
    - T, T -> T; T = int8|uint8|int16/tensor; fused_activation_function@0 = 0|1|2|3
    - T, T -> T; T = int16/plain; fused_activation_function@0 = 0|1|2|3

- op: SUB
  versions: [1, 5]
  function: RegisterSub
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|int32|int64; fused_activation_function@0 = 0|1|2|3
    - T, T -> T; T = int8|uint8|int16/tensor; fused_activation_function@0 = 0|1|2|3

- op: MUL
  versions: [1, 8]
  function: RegisterMul
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|float16|int32|uint32|int64; fused_activation_function@0 = 0|1|2|3
    - T, T -> T; T = int8|uint8|int16/tensor; fused_activation_function@0 = 0|1|2|3
    - T, T -> T; T = int16/plain; fused_activation_function@0 = 0|1|2|3

- op: MUL
  versions: [1, 8]
  function: RegisterComplexMul
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = complex64; fused_activation_function@0 = 0

- op: DIV
  versions: [1, 2]
  function: RegisterDiv
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|int32; fused_activation_function@0 = 0|1|2|3
    - T, T -> T; T = int8|uint8|int16/tensor; fused_activation_function@0 = 0|1|2|3

- op: SQUARED_DIFFERENCE
  versions: [1, 2]
  function: RegisterSquaredDifference
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|int32
    - T, T -> T; T = int8/tensor

- op: MAXIMUM
  versions: [1, 4]
  function: RegisterMaximum
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|float16|bfloat16|int8|uint8|int16|int32|int64

- op: MINIMUM
  versions: [1, 4]
  function: RegisterMinimum
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|float16|bfloat16|int8|uint8|int16|int32|int64

- op: FLOOR_DIV
  versions: [1, 3]
  function: RegisterFloorDiv
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|int8|int16|int32

- op: FLOOR_MOD
  versions: [1, 2]
  function: RegisterFloorMod
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|int8|int16|int32|int64

- op: POW
  versions: [1, 1]
  function: RegisterPow
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32|int32

- op: ATAN2
  versions: [1, 1]
  function: RegisterAtan2
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float16|bfloat16

- op: PRELU
  versions: [1, 1]
  function: RegisterPrelu
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = float32
    - T, T -> T; T = int8|uint8|int16/tensor
    - int16/tensor, int8/tensor -> int16/tensor

- op: BITWISE_XOR
  versions: [1, 1]
  function: RegisterBitwiseXor
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = int8|uint8|int16|uint16|int32|uint32

- op: RIGHT_SHIFT
  versions: [1, 1]
  function: RegisterRightShift
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> T; T = int8|uint8|int16|uint16|int32|uint32

- op: LOGICAL_AND
  versions: [1, 1]
  function: RegisterLogicalAnd
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - bool, bool -> bool

- op: LOGICAL_OR
  versions: [1, 1]
  function: RegisterLogicalOr
  sources: [arithmetic.cc, broadcast.cc, blocks.cc]
  forms:
    - bool, bool -> bool

- op: EQUAL
  versions: [1, 5]
  function: RegisterEqual
  sources: [compare.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> bool; T = float32|float16|int32|int64|bool|string
    - T, T -> bool; T = int8|uint8|int16/tensor
    - T, T -> bool; T = int16/plain

- op: NOT_EQUAL
  versions: [1, 4]
  function: RegisterNotEqual
  sources: [compare.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> bool; T = float32|float16|int32|int64|bool|string
    - T, T -> bool; T = int8|uint8|int16/tensor
    - T, T -> bool; T = int16/plain

- op: LESS
  versions: [1, 3]
  function: RegisterLess
  sources: [compare.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> bool; T = float32|float16|bfloat16|int32|int64
    - T, T -> bool; T = int8|uint8|int16/tensor
    - T, T -> bool; T = int16/plain

- op: GREATER
  versions: [1, 3]
  function: RegisterGreater
  sources: [compare.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> bool; T = float32|float16|bfloat16|int32|int64
    - T, T -> bool; T = int8|uint8|int16/tensor
    - T, T -> bool; T = int16/plain

- op: LESS_EQUAL
  versions: [1, 2]
  function: RegisterLessEqual
  sources: [compare.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> bool; T = float32|float16|int32|int64
    - T, T -> bool; T = int8|uint8|int16/tensor
    - T, T -> bool; T = int16/plain

- op: GREATER_EQUAL
  versions: [1, 3]
  function: RegisterGreaterEqual
  sources: [compare.cc, broadcast.cc, blocks.cc]
  forms:
    - T, T -> bool; T = float32|float16|int32|int64
    - T, T -> bool; T = int8|uint8|int16/tensor
    - T, T -> bool; T = int16/plain

- op: CAST
  versions: [1, 10]
  function: RegisterCast
  sources: [cast.cc]
  forms:
    - fixed|int2|int4|uint4 -> fixed|int2|int4|uint4
