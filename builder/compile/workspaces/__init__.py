"""The two Bazel workspaces. Each returns binaries and knows nothing of packaging."""
