"""A private Podman service, for machines that have Podman and no running engine."""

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
def podman_service() -> Iterator[str]:
    """Yield the URL of a Docker API that lives as long as the block."""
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
