# yaml-language-server: $schema=../docs/recipe.schema.json
name: doorbell
version: 1.4.0
models:
  - models/person_*.tflite
  - models/chime.tflite
artifacts:
  wheel: {archs: [aarch64], python: [3.11, 3.13]}
