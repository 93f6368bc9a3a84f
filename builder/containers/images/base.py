"""The Debian image under the toolchain: pulled if a registry answers, or else bootstrapped."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import TextIO

from builder.containers.engine.client import Engine
from builder.containers.network import debian_mirror
from builder.support.errors import SetupError
from builder.support.progress import Update, showing_bytes
from builder.support.secrets import redacted
from builder.toolchain.pins import pins
from builder.toolchain.platforms import linux_machines

_SLIM_OPTIONS = (
    *(f"path-exclude=/usr/share/{folder}/*" for folder in ("doc", "info", "locale", "man")),
    "path-include=/usr/share/doc/*/copyright",
    "force-unsafe-io",
)


def ensure_base(engine: Engine, update: Update, log: TextIO) -> str:
    """Return the tag of a base image, once the engine has one."""
    official, suite = pins().base.image, pins().base.suite
    bootstrapped = f"tflite-builder-base:{suite}"
    for tag in (official, bootstrapped):
        # An engine can hold images for other machines, which it would run under emulation.
        if (image := engine.images.find(tag)) and image.arch == engine.facts.arch:
            return tag

    update(f"pulling {official}", None)
    pull_failure = engine.images.pull_public(official, showing_bytes(update))
    if pull_failure is None:
        return official

    log.write(f"{official} could not be pulled: {redacted(pull_failure)}\n")
    if not shutil.which("mmdebstrap"):
        raise SetupError(
            f"{official} could not be pulled ({pull_failure}).",
            "To make it from Debian's packages instead, run "
            "`sudo apt-get install mmdebstrap debian-archive-keyring`.",
        )
    update(f"no registry answers: bootstrapping Debian {suite}", None)
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "base.tar")
        debian_arch = linux_machines()[engine.facts.arch].debian_arch
        _bootstrap(suite, debian_arch, archive, log)
        engine.images.import_root(archive, bootstrapped)
    return bootstrapped


def _bootstrap(suite: str, arch: str, archive: Path, log: TextIO) -> None:
    command = ["mmdebstrap", "--variant=apt", f"--architectures={arch}"]
    # These install several times faster here than in an image's build.
    command.append(f"--include={','.join(pins().base.packages)}")
    # As in the official slim image, only the licences stay of the documentation.
    command += [f"--dpkgopt={option}" for option in _SLIM_OPTIONS]
    command += [suite, str(archive)]
    if mirror := debian_mirror():
        command.append(mirror)
    with subprocess.Popen(
        command, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, text=True, errors="replace"
    ) as process:
        assert process.stdout
        try:
            log.writelines(map(redacted, process.stdout))  # apt can repeat a proxy's password.
            process.wait()
        finally:
            process.terminate()  # Unlike a kill, this lets it undo its mounts.
            process.stdout.read()  # So does a pipe that stays open until it has ended.
    if process.returncode:
        raise SetupError(
            f"No registry answers, and Debian {suite} could not be bootstrapped.",
            f"Check the network, or set TFLITE_BUILDER_DEBIAN_MIRROR.\nFull log: {log.name}",
        )
