"""The wheel: a drop-in replacement for the tflite-runtime package."""
