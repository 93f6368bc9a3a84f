name: porch
version: 1.0.0
models: [../models/tanh.tflite, ../models/logistic.tflite]
artifacts:
  wheel: {python: [3.11]}
runtime: {xnnpack: false}
