"""Reads what .tflite files hold, on the host and without TensorFlow."""
