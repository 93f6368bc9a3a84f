"""The container engine. Nothing outside this package uses the Docker SDK."""
