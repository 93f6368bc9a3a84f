"""Reaches Podman, for machines that have it and no running engine."""

import json
import platform
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from builder.support.errors import SetupError

_START_SECONDS = 30
# Should this process be killed, the service ends by itself after this long with no request.
_IDLE_SECONDS = 1800


@contextmanager
def podman_address() -> Iterator[str]:
    """Yield the URL of a Docker API that answers for as long as the block runs."""
    if platform.system() == "Linux":
        with _private_service() as address:
            yield address
    else:
        yield _address_of_machine()


def _address_of_machine() -> str:
    """On macOS and Windows, Podman runs in a virtual machine that serves the API already."""
    done = subprocess.run(["podman", "machine", "inspect"], capture_output=True)
    machines = json.loads(done.stdout) if done.returncode == 0 else []
    for machine in machines or []:
        if machine["State"] == "running":
            connection = machine["ConnectionInfo"]
            if pipe := connection.get("PodmanPipe"):
                return "npipe://" + str(pipe["Path"]).replace("\\", "/")
            return f"unix://{connection['PodmanSocket']['Path']}"
    raise SetupError(
        "No container engine answers, and Podman's virtual machine is not running.",
        "Run `podman machine start`, after `podman machine init` the first time, or start Docker.",
    )


@contextmanager
def _private_service() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="tflite-builder-") as folder:
        socket = Path(folder, "podman.sock")
        log = Path(folder, "podman.log")
        url = f"unix://{socket}"
        with log.open("wb") as output:
            service = subprocess.Popen(
                [*_podman_command(), "system", "service", f"--time={_IDLE_SECONDS}", url],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C must not end it before we have cleaned up.
            )
        try:
            _wait_until_listening(service, socket, log)
            yield url
        finally:
            service.terminate()
            service.wait()


def _podman_command() -> list[str]:
    # Podman's default runtime, crun, refuses a machine that mounts both versions of cgroups.
    if Path("/sys/fs/cgroup/unified").is_dir() and shutil.which("runc"):
        return ["podman", "--runtime=runc"]
    return ["podman"]


def _wait_until_listening(service: subprocess.Popen[bytes], socket: Path, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not socket.exists():
        if service.poll() is not None or time.monotonic() > deadline:
            reason = log.read_text(errors="replace").strip()
            raise SetupError(
                f"Podman's service did not start: {reason}",
                "Check that `podman info` works, or start Docker.",
            )
        time.sleep(0.05)
