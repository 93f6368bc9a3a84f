# Select TF (Flex) ops, which compute as TensorFlow's own kernels do on a CPU.
# compiled_node.cc has no row, because it serves whichever ops XLA compiled for a recipe.

- op: [FlexAcos, FlexAcosh, FlexAsin, FlexAsinh, FlexAtan, FlexAtanh, FlexCosh, FlexErf, FlexErfc, FlexExpm1,
    FlexLog1p, FlexSelu, FlexSinh, FlexSoftplus, FlexSoftsign, FlexTan]
  custom: true
  versions: [1, 1]
  function: RegisterFlexRealFunction
  sources: [functions.cc, node_def.cc]
  forms:
    - T -> T; T = float16|float32|float64

- op: [FlexIsFinite, FlexIsInf, FlexIsNan]
  custom: true
  versions: [1, 1]
  function: RegisterFlexRealFunction
  sources: [functions.cc, node_def.cc]
  forms:
    - float16|float32|float64 -> bool

- op: FlexIdentity
  custom: true
  versions: [1, 1]
  function: RegisterFlexIdentity
  sources: [identity.cc]
  forms:
    - T -> T; T = fixed/plain

- op: FlexAvgPool3D
  custom: true
  versions: [1, 1]
  function: RegisterFlexAvgPool3D
  sources: [volume_pooling.cc, node_def.cc]
  forms:
    - float32 -> float32; rank <= 5

- op: FlexMaxPool3D
  custom: true
  versions: [1, 1]
  function: RegisterFlexMaxPool3D
  sources: [volume_pooling.cc, node_def.cc]
  forms:
    - float32 -> float32; rank <= 5

- op: FlexExtractImagePatches
  custom: true
  versions: [1, 1]
  function: RegisterFlexExtractImagePatches
  sources: [patches.cc, node_def.cc]
  forms:
    - T -> T; T = fixed/plain; rank <= 4

- op: FlexCropAndResize
  custom: true
  versions: [1, 1]
  function: RegisterFlexCropAndResize
  sources: [crops.cc, node_def.cc]
  forms:
    - float32|int8|int32|uint8/plain, float32, int32, int32 -> float32; rank <= 4

- op: FlexCombinedNonMaxSuppression
  custom: true
  versions: [1, 1]
  function: RegisterFlexCombinedNonMaxSuppression
  sources: [suppression.cc, node_def.cc]
  forms:
    - float32, float32, int32, int32, float32, float32 -> float32, float32, float32, int32; rank <= 4

- op: [FlexFFT, FlexFFT2D, FlexFFT3D, FlexIFFT, FlexIFFT2D, FlexIFFT3D]
  custom: true
  versions: [1, 1]
  function: RegisterFlexFourier
  sources: [fourier.cc, node_def.cc]
  forms:
    - T -> T; T = complex64|complex128

- op: [FlexRFFT, FlexRFFT2D, FlexRFFT3D]
  custom: true
  versions: [1, 1]
  function: RegisterFlexFourier
  sources: [fourier.cc, node_def.cc]
  forms:
    - float32, int32 -> complex64
    - float64, int32 -> complex128

- op: [FlexIRFFT, FlexIRFFT2D, FlexIRFFT3D]
  custom: true
  versions: [1, 1]
  function: RegisterFlexFourier
  sources: [fourier.cc, node_def.cc]
  forms:
    - complex64, int32 -> float32
    - complex128, int32 -> float64

- op: FlexAngle
  custom: true
  versions: [1, 1]
  function: RegisterFlexAngle
  sources: [complex_numbers.cc]
  forms:
    - complex64 -> float32
    - complex128 -> float64

- op: FlexComplex
  custom: true
  versions: [1, 1]
  function: RegisterFlexComplex
  sources: [complex_numbers.cc]
  forms:
    - float32, float32 -> complex64
    - float64, float64 -> complex128

- op: FlexConj
  custom: true
  versions: [1, 1]
  function: RegisterFlexConj
  sources: [complex_numbers.cc]
  forms:
    - T -> T; T = complex64|complex128

- op: FlexEmptyTensorList
  custom: true
  versions: [1, 1]
  function: RegisterFlexEmptyTensorList
  sources: [list_writers.cc, tensor_list.cc, node_def.cc]
  forms:
    - int32|int64, int32 -> variant

- op: FlexTensorListReserve
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListReserve
  sources: [list_writers.cc, tensor_list.cc, node_def.cc]
  forms:
    - int32|int64, int32 -> variant

- op: FlexTensorListFromTensor
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListFromTensor
  sources: [list_writers.cc, tensor_list.cc, node_def.cc]
  forms:
    - fixed/plain, int32|int64 -> variant

- op: FlexTensorListSetItem
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListSetItem
  sources: [list_writers.cc, tensor_list.cc, node_def.cc]
  forms:
    - variant, int32, fixed/plain -> variant

- op: FlexTensorListPushBack
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListPushBack
  sources: [list_writers.cc, tensor_list.cc, node_def.cc]
  forms:
    - variant, fixed/plain -> variant

- op: FlexTensorListResize
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListResize
  sources: [list_writers.cc, tensor_list.cc, node_def.cc]
  forms:
    - variant, int32 -> variant

- op: FlexTensorListGetItem
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListGetItem
  sources: [list_readers.cc, tensor_list.cc]
  forms:
    - variant, int32, int32 -> fixed/plain

- op: FlexTensorListGather
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListGather
  sources: [list_readers.cc, tensor_list.cc]
  forms:
    - variant, int32, int32 -> fixed/plain

- op: FlexTensorListStack
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListStack
  sources: [list_readers.cc, tensor_list.cc]
  forms:
    - variant, int32 -> fixed/plain

- op: FlexTensorListPopBack
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListPopBack
  sources: [list_readers.cc, tensor_list.cc]
  forms:
    - variant, int32 -> variant, fixed/plain

- op: FlexTensorListLength
  custom: true
  versions: [1, 1]
  function: RegisterFlexTensorListLength
  sources: [list_readers.cc, tensor_list.cc]
  forms:
    - variant -> int32
