"""Runs Bazel within the memory budget, diagnoses a failure and tries again."""
