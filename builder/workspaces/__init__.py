"""Bazel workspaces. Each turns a plan into binaries, and knows nothing of packaging."""
