"""The ways in which a TensorFlow model is stored.

Planning needs only this of the messages for TensorFlow, which take long to import.
"""

from typing import Literal

ModelFormat = Literal["keras", "saved_model", "graph"]
