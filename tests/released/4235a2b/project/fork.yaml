name: fork
models: [models/tanh.tflite]
artifacts:
  c_library:
source: {git: fork, ref: main}
