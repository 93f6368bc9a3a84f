# The custom ops of MediaPipe's models, in the versions that the mediapipe package runs on a CPU.

- op: Convolution2DTransposeBias
  custom: true
  versions: [1, 1]
  function: RegisterConvolution2DTransposeBias
  sources: [transpose_convolution.cc]
  forms:
    - float32, float32, float32 -> float32; rank <= 4

- op: MaxPoolingWithArgmax2D
  custom: true
  versions: [1, 1]
  function: RegisterMaxPoolingWithArgmax2D
  sources: [pooling.cc]
  forms:
    - float32 -> float32, float32; rank <= 4

- op: MaxUnpooling2D
  custom: true
  versions: [1, 1]
  function: RegisterMaxUnpooling2D
  sources: [pooling.cc]
  forms:
    - float32, float32 -> float32; rank <= 4

- op: Landmarks2TransformMatrix
  custom: true
  versions: [2, 2]
  function: RegisterLandmarks2TransformMatrix
  sources: [transforms.cc, options.cc]
  forms:
    - float32 -> float32; rank <= 3

- op: TransformTensorBilinear
  custom: true
  versions: [2, 2]
  function: RegisterTransformTensorBilinear
  sources: [transforms.cc, options.cc]
  forms:
    - float32, float32 -> float32; rank <= 4

- op: TransformLandmarks
  custom: true
  versions: [2, 2]
  function: RegisterTransformLandmarks
  sources: [transforms.cc, options.cc]
  forms:
    - float32, float32 -> float32; rank <= 3
