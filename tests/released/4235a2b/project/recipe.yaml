format: 1
name: chime
version: 0.1.0
models:
- models/chime.tflite
artifacts:
  wheel:
    archs: [aarch64]  # or x86_64
    python: [3.10, 3.11, 3.12, 3.13]  # fewer is quicker
