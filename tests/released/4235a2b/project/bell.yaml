name: bell
version: 1.0.0
models: [models/tanh.tflite]
artifacts:
  wheel: {python: [3.11]}
  jar: {maven: {group: com.example}}
  c_library:
runtime: {xnnpack: false}
