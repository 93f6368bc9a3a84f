"""What .tflite files hold, read on the host without TensorFlow."""
