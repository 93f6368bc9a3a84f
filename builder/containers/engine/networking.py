"""Which network a container joins when it needs one, and how it reaches the host from there."""

import os

from builder.containers.engine.facts import EngineFacts

NETWORK_SETTING = "TFLITE_BUILDER_NETWORK"

# RootlessKit puts the engine in a network of its own, in which the host has this address.
_HOST_FROM_ROOTLESS_DOCKER = "10.0.2.2"


def network_for(facts: EngineFacts) -> str:
    """Prefer the host's network, because a proxy or a mirror may be reachable only from there."""
    if chosen := os.environ.get(NETWORK_SETTING):
        return chosen
    # Docker keeps containers with remapped users out of the host's network.
    return "bridge" if facts.remaps_users else "host"


def name_of_the_host(facts: EngineFacts) -> str | None:
    """Return what a container must call the host, if its own loopback does not lead there."""
    if facts.is_docker_desktop or facts.is_colima:
        return "host.docker.internal"
    if facts.is_podman_machine:
        return "host.containers.internal"
    if facts.rootless and not facts.is_podman:
        return _HOST_FROM_ROOTLESS_DOCKER
    return None
