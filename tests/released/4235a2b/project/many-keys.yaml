format: 1
extends: bell.yaml
name: many-keys
version: 1.4.0
models:
  - models/person_*.tflite
  - {path: models/chime.tflite, tolerance: 0.02}
  - path: models/graph.pbtxt
    inputs: [x]
    outputs: [y]
    class: example::Graph
    quantize: float16
    transforms: [fold_constants, "remove_nodes(op=Identity)"]
artifacts:
  wheel: {archs: [aarch64, x86_64], python: [3.11, 3.13], max_size: 1.5MB}
  aar: {archs: [arm64-v8a, x86_64], min_sdk: 26, api: split, file: doorbell, max_size: 2MiB}
  jar: {archs: [x86_64]}
  c_library: {archs: [linux-aarch64, android-arm64-v8a]}
  aot: {compare: false}
runtime: {xnnpack: true, optimize: size, extra_ops: [GELU], extra_types: [int16]}
resources: {memory: 6g, jobs: 3}
