"""Docker or Podman. Nothing outside this package uses the Docker SDK."""
