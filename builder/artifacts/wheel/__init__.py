"""A wheel is a drop-in replacement for tflite-runtime, or for ai-edge-litert's interpreter."""
