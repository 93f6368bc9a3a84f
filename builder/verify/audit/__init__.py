"""Checks what is inside an artifact without running it. Nothing here needs an engine."""
