# What the products in this folder share. `nightly` does not build a file that others extend.
models: models/*.tflite
runtime:
  extra_types: [int8]  # so that any of the models can be quantised later
