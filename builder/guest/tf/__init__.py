"""The programs of the TensorFlow image. Nothing on the host imports them."""
