"""Looks up the login for one registry, as `docker login` stored it."""

import warnings
from typing import Any

import docker.auth
import docker.errors

from builder.support.errors import SetupError


def login_for(image: str) -> dict[str, Any]:
    """Ask only the helper of this image's registry. Without a login, the result is empty."""
    registry, _ = docker.auth.resolve_repository_name(image)
    settings: Any = docker.auth.load_config()
    try:
        # The SDK warns of a missing helper before it raises the error that says the same.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return settings.resolve_authconfig(registry) or {}
    except (docker.errors.DockerException, ValueError, KeyError) as error:
        helper = f"docker-credential-{settings.get_credential_store(registry)}"
        raise SetupError(
            f"{helper} could not give the login for {registry}: {error.__cause__ or error}",
            "Repair that helper, or take it out of `credsStore` and `credHelpers` in Docker's "
            "config.json and run `docker login`.",
        ) from error
