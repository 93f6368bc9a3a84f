"""Programs that run inside the container, on any Python that wheels are built for.

They may import only the standard library, NumPy and each other.
"""
