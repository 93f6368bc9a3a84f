RFFT2D:
  - float32, int32 -> complex64
AudioSpectrogram:
  - float32 -> float32
Mfcc:
  - float32, int32 -> float32

RANDOM_UNIFORM:
  - int32 -> float32
RANDOM_STANDARD_NORMAL:
  - int32 -> float32
MULTINOMIAL:
  - float32, int32 -> int32|int64

SKIP_GRAM:
  - string -> string
# It hashes the bytes of its second input, whatever they stand for.
LSH_PROJECTION:
  - float32, any, float32? -> int32; type@0 = 1|2

FAKE_QUANT:
  - float32 -> float32; narrow_range@3 = 0
NumericVerify:
  - float16|int16, float32 -> float32
  - int8|uint8/plain|tensor|channel, float32 -> float32
