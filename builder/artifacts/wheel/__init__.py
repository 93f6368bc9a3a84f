"""A wheel is a drop-in replacement for the tflite-runtime package."""
