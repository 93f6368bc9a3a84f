"""Finds the TensorFlow tree that a build compiles: the pinned one, or the user's."""
