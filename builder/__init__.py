"""tflite-builder. The command is the interface; every Python name in this package is private."""

__version__ = "0.1.0"
