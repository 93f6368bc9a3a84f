# The ops that work value by value, or row by row.

ABS:
  - T -> T; T = float32|int32
  - T -> T; T = int8|int16/tensor
  - int16/plain -> int16/plain
NEG:
  - T -> T; T = float32|int32|int64
SIGN:
  - T -> T; T = float32|float64|int32
CEIL: &float_only
  - float32 -> float32
COS: *float_only
FLOOR: *float_only
LOG: *float_only
ROUND: *float_only
SIN: *float_only
SQRT: *float_only
SQUARE: *float_only
LOGICAL_NOT:
  - bool -> bool
COMPLEX_ABS: &part_of_complex
  - complex64 -> float32
  - complex128 -> float64
IMAG: *part_of_complex
REAL: *part_of_complex

ELU: &float_or_int8
  - float32 -> float32
  - int8/tensor -> int8/tensor
RSQRT: *float_or_int8
EXP:
  - float32 -> float32
  - T -> T; T = int8|int16/tensor
GELU: &float_or_8_bits
  - float32 -> float32
  - T -> T; T = int8|uint8/tensor
HARD_SWISH: *float_or_8_bits
LOG_SOFTMAX: *float_or_8_bits
RELU_0_TO_1: *float_or_8_bits
RELU_N1_TO_1: *float_or_8_bits
LEAKY_RELU: &float_or_quantised
  - float32 -> float32
  - T -> T; T = int8|uint8|int16/tensor
LOGISTIC: *float_or_quantised
RELU: *float_or_quantised
RELU6: *float_or_quantised
TANH: *float_or_quantised
SOFTMAX:
  - float32 -> float32
  - T -> T; T = int8|uint8/tensor
  - int8|uint8/tensor -> int16/tensor
  - int16/tensor -> int16/tensor; rank <= 4

# Each kernel below ends the process if it has to broadcast more axes than its forms allow.
# The arithmetic ones ignore any activation but the three kinds of ReLU.
ADD:
  - T, T -> T; T = float32|int32|int64; rank <= 6; fused_activation_function@0 = 0|1|2|3
  - T, T -> T; T = int16/plain; rank <= 6; fused_activation_function@0 = 0|1|2|3
  - T, T -> T; T = int8|uint8|int16/tensor; rank <= 6; fused_activation_function@0 = 0|1|2|3
SUB:
  - T, T -> T; T = float32|int32|int64; rank <= 5; fused_activation_function@0 = 0|1|2|3
  - T, T -> T; T = int8|uint8|int16/tensor; rank <= 5; fused_activation_function@0 = 0|1|2|3
MUL:
  - T, T -> T; T = float32|int32|uint32|int64; rank <= 4; fused_activation_function@0 = 0|1|2|3
  - T, T -> T; T = int16/plain; rank <= 4; fused_activation_function@0 = 0|1|2|3
  - T, T -> T; T = int8|uint8|int16/tensor; rank <= 4; fused_activation_function@0 = 0|1|2|3
  - int16/tensor, int16/tensor -> int8|uint8/tensor; fused_activation_function@0 = 0|1|2|3
  - complex64, complex64 -> complex64; rank <= 4; fused_activation_function@0 = 0
# On uint8 the kernel turns a small quotient into an end of the range, and divides by zero.
DIV:
  - T, T -> T; T = float32|int32; rank <= 5; fused_activation_function@0 = 0|1|2|3
ADD_N:
  - T, T, T... -> T; T = float32|int32
MAXIMUM: &extreme
  - T, T -> T; T = float32|int8|uint8|int16|int32|int64; rank <= 5
MINIMUM: *extreme
FLOOR_DIV:
  - T, T -> T; T = float32|int8|int16|int32; rank <= 4
FLOOR_MOD:
  - T, T -> T; T = float32|int8|int16|int32|int64; rank <= 4
POW:
  - T, T -> T; T = float32|int32; rank <= 4
ATAN2:
  - T, T -> T; T = float32|float64
PRELU:
  - float32, float32 -> float32; rank <= 4
  - T, T -> T; T = int8|uint8/tensor; rank <= 4
SQUARED_DIFFERENCE:
  - T, T -> T; T = float32|int32; rank <= 4
  - T, T -> T; T = int8/tensor; rank <= 4
BITWISE_XOR: &bitwise
  - T, T -> T; T = int8|uint8|int16|uint16|int32|uint32; rank <= 4
RIGHT_SHIFT: *bitwise
LOGICAL_AND: &logical
  - bool, bool -> bool; rank <= 4
LOGICAL_OR: *logical

# The comparisons need a scale on 8-bit integers, and ignore one on int16.
EQUAL:
  - T, T -> bool; T = float32|int32|int64|bool|string; rank <= 4
  - T, T -> bool; T = int8|uint8/tensor; rank <= 4
  - T, T -> bool; T = int16/plain; rank <= 4
NOT_EQUAL:
  - T, T -> bool; T = float32|int32|int64|bool|string; rank <= 4
  - T, T -> bool; T = int8|uint8/tensor; rank <= 4
GREATER: &order
  - T, T -> bool; T = float32|int32|int64; rank <= 4
  - T, T -> bool; T = int8|uint8/tensor; rank <= 4
LESS_EQUAL: *order
GREATER_EQUAL: &order_with_int16
  - T, T -> bool; T = float32|int32|int64; rank <= 4
  - T, T -> bool; T = int8|uint8/tensor; rank <= 4
  - T, T -> bool; T = int16/plain; rank <= 4
LESS: *order_with_int16

CAST:
  - T -> float16|float32|float64|int8|uint8|int16|uint16|int32|uint32|int64|bool|complex64; T = float16|float32|float64|int8|uint8|int16|uint16|int32|uint32|int64|bool|complex64
BITCAST:
  - fixed -> fixed
