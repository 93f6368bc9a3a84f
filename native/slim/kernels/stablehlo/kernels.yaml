# StableHLO's ops, and the two that the converter makes out of its reduce_window.
- op: STABLEHLO_COMPOSITE
  versions: [1, 1]
  function: RegisterStablehloComposite
  sources: [call.cc, caller.cc]
  forms:
    - >-
      fixed|int2|int4|uint4|string|resource/plain|tensor|channel|block|axes... ->
      fixed|int2|int4|uint4|string|resource/plain|tensor|channel|block|axes...

- op: STABLEHLO_CASE
  versions: [1, 1]
  function: RegisterStablehloCase
  sources: [call.cc, caller.cc]
  forms:
    - >-
      int32, fixed|int2|int4|uint4|string|resource/plain|tensor|channel|block|axes... ->
      fixed|int2|int4|uint4|string|resource/plain|tensor|channel|block|axes...

- op: STABLEHLO_GATHER
  versions: [1, 1]
  function: RegisterStablehloGather
  sources: [gather.cc, indexed_windows.cc, box.cc]
  forms:
    - T, int8|int16|int32|int64|uint8|uint16|uint32 -> T; T = fixed

- op: STABLEHLO_SCATTER
  versions: [1, 1]
  function: RegisterStablehloScatter
  sources: [scatter.cc, indexed_windows.cc, body.cc, caller.cc, operations.cc, box.cc]
  forms:
    - T, int8|int16|int32|int64|uint8|uint16|uint32, T -> T; T = fixed

- op: STABLEHLO_PAD
  versions: [1, 1]
  function: RegisterStablehloPad
  sources: [pad.cc, padding.cc, box.cc]
  forms:
    - T, T -> T; T = fixed

- op: DILATE
  versions: [1, 1]
  function: RegisterDilate
  sources: [pad.cc, padding.cc, box.cc]
  forms:
    - T, int32, T -> T; T = fixed

- op: STABLEHLO_REDUCE_WINDOW
  versions: [1, 1]
  function: RegisterStablehloReduceWindow
  sources: [reduce_window.cc, padding.cc, body.cc, caller.cc, operations.cc, box.cc]
  forms:
    - T, T -> T; T = fixed

- op: REDUCE_WINDOW
  versions: [1, 1]
  function: RegisterReduceWindow
  sources: [reduce_window.cc, padding.cc, body.cc, caller.cc, operations.cc, box.cc]
  forms:
    - >-
      T, T, int64, int64, int64 -> T; T = float32|float64|int8|int16|int32|int64|uint8|bool;
      reduce_function@0 = 1|2|3|4|5|6

- op: STABLEHLO_RNG_BIT_GENERATOR
  versions: [1, 1]
  function: RegisterStablehloRngBitGenerator
  sources: [random_bits.cc]
  forms:
    - uint64 -> uint64, int32|int64|uint32|uint64; algorithm@0 = 0|1|2

# The reference adds and multiplies quantised values as if they had no scale, so those are refused.
- op: STABLEHLO_ADD
  versions: [1, 1]
  function: RegisterStablehloAdd
  sources: &elementwise [elementwise.cc, operations.cc, box.cc]
  forms: &arithmetic
    - >-
      T/plain, T/plain -> T/plain;
      T = float16|bfloat16|float32|float64|bool|int8|int16|int32|int64|uint8|uint16|uint32|uint64

- op: STABLEHLO_MULTIPLY
  versions: [1, 1]
  function: RegisterStablehloMultiply
  sources: *elementwise
  forms: *arithmetic

- op: STABLEHLO_MINIMUM
  versions: [1, 1]
  function: RegisterStablehloMinimum
  sources: *elementwise
  forms: &comparing
    - >-
      T, T -> T;
      T = float16|bfloat16|float32|float64|bool|int8|int16|int32|int64|uint8|uint16|uint32|uint64

- op: STABLEHLO_MAXIMUM
  versions: [1, 1]
  function: RegisterStablehloMaximum
  sources: *elementwise
  forms: *comparing

- op: STABLEHLO_AND
  versions: [1, 1]
  function: RegisterStablehloAnd
  sources: *elementwise
  forms:
    - T, T -> T; T = bool|int8|int16|int32|int64|uint8|uint16|uint32|uint64

- op: STABLEHLO_SHIFT_LEFT
  versions: [1, 1]
  function: RegisterStablehloShiftLeft
  sources: *elementwise
  forms:
    - T, T -> T; T = int8|int16|int32|int64|uint8|uint16|uint32|uint64

# Converters write a body with the ordinary ops, on single values of types that those ops lack.
- op: ADD
  versions: [1, 6]
  function: RegisterStablehloAdd
  sources: *elementwise
  forms: &arithmetic_in_a_body
    - >-
      T/plain, T/plain -> T/plain; T = float64|bool|int8|uint8;
      rank <= 0; fused_activation_function@0 = 0

- op: MUL
  versions: [1, 8]
  function: RegisterStablehloMultiply
  sources: *elementwise
  forms: *arithmetic_in_a_body

- op: MINIMUM
  versions: [1, 4]
  function: RegisterStablehloMinimum
  sources: *elementwise
  forms: &comparing_in_a_body
    - T, T -> T; T = float64|bool; rank <= 0

- op: MAXIMUM
  versions: [1, 4]
  function: RegisterStablehloMaximum
  sources: *elementwise
  forms: *comparing_in_a_body
