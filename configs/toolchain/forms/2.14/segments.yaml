SEGMENT_SUM:
  - T, int32 -> T; T = float32|int32
UNSORTED_SEGMENT_SUM: &unsorted
  - T, int32, int32 -> T; T = float32|int32
UNSORTED_SEGMENT_PROD: *unsorted
UNSORTED_SEGMENT_MAX: *unsorted
UNSORTED_SEGMENT_MIN: *unsorted

SPARSE_TO_DENSE:
  - int32|int64, int32|int64, T, T -> T; T = float32|int8|uint8|int32|int64; rank <= 4
DENSIFY:
  - T/sparse|sparse_channel -> T/plain|tensor|channel; T = float32|float16|int8

HASHTABLE_LOOKUP:
  - int32, int32, T -> T, uint8; T = fixed|string
EMBEDDING_LOOKUP_SPARSE:
  - int32, int32, int32, float32, float32 -> float32
