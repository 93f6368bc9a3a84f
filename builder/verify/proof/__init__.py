"""Runs the models on an artifact, and compares the outputs with a reference."""
