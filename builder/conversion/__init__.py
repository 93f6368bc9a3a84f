"""TensorFlow models. TensorFlow itself runs only in a container."""
