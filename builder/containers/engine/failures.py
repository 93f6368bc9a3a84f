"""Turns the SDK's many exceptions into errors that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager

import docker.errors
import requests
import urllib3

from builder.support.errors import SetupError

FREE_DISK = "Free some space: `docker system df` shows what the engine holds."


class EngineLostError(SetupError):
    def __init__(self, doing: str) -> None:
        super().__init__(
            f"Lost the connection to the container engine while {doing}.",
            "Check that it is running, then build again. Finished compiles are in the cache.",
        )


@contextmanager
def engine_call(doing: str) -> Iterator[None]:
    """Wrap a use of the SDK. `doing` completes the sentence "The engine failed while ..."."""
    try:
        yield
    except docker.errors.APIError as error:
        reason = str(error.explanation or error)
        remedy = FREE_DISK if "no space left" in reason.lower() else "Run `tflite-builder doctor`."
        raise SetupError(f"The container engine failed while {doing}: {reason}", remedy) from error
    except (
        requests.RequestException,
        urllib3.exceptions.HTTPError,
        docker.errors.DockerException,
        ConnectionError,
    ) as error:
        raise EngineLostError(doing) from error
