"""Programs that run inside the container, on any Python that wheels are built for.

Those outside tf/ may import only the standard library, NumPy and each other.
"""
