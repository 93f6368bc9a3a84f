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
    """The URL of a Docker API that lives as long as the block."""
    command = ["podman"]
    # Podman's default runtime, crun, refuses a machine that mounts both versions of cgroups.
    if Path("/sys/fs/cgroup/unified").is_dir() and shutil.which("runc"):
        command.append("--runtime=runc")
    with tempfile.TemporaryDirectory(prefix="tflite-builder-") as folder:
        socket, log = Path(folder, "podman.sock"), Path(folder, "podman.log")
        with log.open("wb") as output:
            service = subprocess.Popen(
                [*command, "system", "service", f"--time={_IDLE_SECONDS}", f"unix://{socket}"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C must not end it before we have cleaned up
            )
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not socket.exists():
                if service.poll() is not None or time.monotonic() > deadline:
                    reason = log.read_text(errors="replace").strip()
                    raise SetupError(
                        f"Podman's service did not start: {reason}",
                        "Check that `podman info` works, or start Docker.",
                    )
                time.sleep(0.05)
            yield f"unix://{socket}"
        finally:
            service.terminate()
            service.wait()
