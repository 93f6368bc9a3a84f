"""Programs that run inside a container, and the messages that they exchange with the host.

They run on any Python that wheels are built for. Those outside tf/ may import only the standard
library, NumPy and each other.
"""
