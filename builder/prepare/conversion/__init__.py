"""Converts and compiles TensorFlow models. TensorFlow runs only in a container."""
