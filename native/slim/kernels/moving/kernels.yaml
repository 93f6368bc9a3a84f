# These kernels take the types, indices and ranks that the tree's lack.
- op: GATHER
  versions: [1, 8]
  function: RegisterGather
  sources: [gather.cc, copier.cc, sizing.cc]
  forms:
    - T, int16|int32|int64 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: GATHER_ND
  versions: [1, 6]
  function: RegisterGatherNd
  sources: [gather.cc, copier.cc, sizing.cc]
  forms:
    - T, int16|int32|int64 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: DYNAMIC_UPDATE_SLICE
  versions: [1, 6]
  function: RegisterDynamicUpdateSlice
  sources: [update_slice.cc, copier.cc, sizing.cc]
  forms:
    - T, T, int32|int64 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: SLICE
  versions: [1, 8]
  function: RegisterSlice
  sources: [slice.cc, copier.cc, sizing.cc]
  forms:
    - T, int32|int64, int32|int64 -> T; T = fixed|string|int2|int4|uint4/plain|tensor|channel

- op: STRIDED_SLICE
  versions: [1, 8]
  function: RegisterStridedSlice
  sources: [slice.cc, copier.cc, sizing.cc]
  forms:
    - T, int32, int32, int32 -> T; T = fixed|string|int2|int4|uint4/plain|tensor|channel

- op: CONCATENATION
  versions: [1, 7]
  function: RegisterConcatenation
  sources: [join.cc, copier.cc, sizing.cc]
  forms:
    # It never rescales, so it must not be given the 8-bit integers, whose scales the tree's heeds.
    - >-
      T, T... -> T; fused_activation_function@1 = 0;
      T = float16|bfloat16|float64|float8_e4m3fn|float8_e5m2|complex64|complex128/plain|tensor|channel
    - >-
      T, T... -> T; fused_activation_function@1 = 0;
      T = int2|int4|uint4|uint16|uint64/plain|tensor|channel

- op: PACK
  versions: [1, 5]
  function: RegisterPack
  sources: [join.cc, copier.cc, sizing.cc]
  forms:
    - T, T... -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: UNPACK
  versions: [1, 6]
  function: RegisterUnpack
  sources: [split.cc, copier.cc, sizing.cc]
  forms:
    - T -> T, T...; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: SPLIT
  versions: [1, 5]
  function: RegisterSplit
  sources: [split.cc, copier.cc, sizing.cc]
  forms:
    - int32|int64, T -> T, T...; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: SPLIT_V
  versions: [1, 3]
  function: RegisterSplitV
  sources: [split.cc, copier.cc, sizing.cc]
  forms:
    - T, int32|int64, int32|int64 -> T, T...; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: [PAD, PADV2]
  versions: [1, 6]
  function: RegisterPad
  sources: [pad.cc, copier.cc, sizing.cc]
  forms:
    - T, bool|int8|int16|int32|int64, T? -> T; T = fixed/plain|tensor|channel

- op: MIRROR_PAD
  versions: [1, 3]
  function: RegisterMirrorPad
  sources: [pad.cc, copier.cc, sizing.cc]
  forms:
    - T, int32|int64 -> T; T = fixed/plain|tensor|channel

- op: TILE
  versions: [1, 3]
  function: RegisterTile
  sources: [repeat.cc, copier.cc, sizing.cc]
  forms:
    - T, int32|int64 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: BROADCAST_TO
  versions: [2, 5]
  function: RegisterBroadcastTo
  sources: [repeat.cc, copier.cc, sizing.cc]
  forms:
    - T, int32|int64 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: FILL
  versions: [1, 5]
  function: RegisterFill
  sources: [repeat.cc, copier.cc, sizing.cc]
  forms:
    - int32|int64, T -> T; T = fixed|int2|int4|uint4

- op: TRANSPOSE
  versions: [1, 9]
  function: RegisterTranspose
  sources: [reorder.cc, copier.cc, sizing.cc]
  forms:
    - T, int32|int64 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: REVERSE_V2
  versions: [1, 4]
  function: RegisterReverse
  sources: [reorder.cc, copier.cc, sizing.cc]
  forms:
    - T, int32 -> T; T = fixed|int2|int4|uint4/plain|tensor|channel

- op: SPACE_TO_BATCH_ND
  versions: [1, 4]
  function: RegisterSpaceToBatch
  sources: [space_and_batch.cc, copier.cc, sizing.cc]
  forms:
    - T, int32, int32 -> T; T = fixed/plain|tensor|channel

- op: BATCH_TO_SPACE_ND
  versions: [1, 4]
  function: RegisterBatchToSpace
  sources: [space_and_batch.cc, copier.cc, sizing.cc]
  forms:
    - T, int32, int32 -> T; T = fixed/plain|tensor|channel

- op: SELECT
  versions: [1, 4]
  function: RegisterSelect
  sources: [select.cc, copier.cc, sizing.cc]
  forms:
    - bool, T, T -> T; T = fixed/plain|tensor|channel

- op: SELECT_V2
  versions: [1, 2]
  function: RegisterSelectV2
  sources: [select.cc, copier.cc, sizing.cc]
  forms:
    - bool, T, T -> T; T = fixed/plain|tensor|channel
