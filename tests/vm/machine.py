"""A Debian virtual machine with cgroup v2, in which several engines run side by side.

It is emulated, so it needs no support from the processor. Its ports are on this machine's
loopback and ask for no login, and all that it writes is thrown away when it ends.
"""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import requires
from pathlib import Path

from builder.containers.network import debian_mirror
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import files_under
from helpers import ROOT, free_port

SUITE = "forky"  # Debian's next release has the current Docker and Podman.
PYTHON = "3.14"
PACKAGES = (
    *("linux-image-cloud-amd64", "systemd-sysv", "udev", "dbus-user-session", "libpam-systemd"),
    *("docker.io", "docker-cli", "rootlesskit", "slirp4netns", "iptables", "iproute2", "procps"),
    *("podman", "crun", "passt", "netavark", "uidmap", "socat", "passwd", "python3"),
)
FILES = Path(__file__).with_name("root")

# root/etc/systemd/ has a unit that serves each of these ports.
SHELL_PORT = 2370
ENGINE_PORTS = {"docker": 2371, "rootless-docker": 2372, "rootless-podman": 2373, "remapped": 2374}
# Rootless Docker takes qemu's usual network for its own.
NETWORK = "192.168.76.0/24"
HOST = "192.168.76.2"

MEMORY = "5G"
BOOT_SECONDS = 900


@dataclass(frozen=True)
class VirtualMachine:
    ports: dict[int, int]  # Each port of the guest's has one on this machine.

    def address_of(self, engine):
        return f"tcp://127.0.0.1:{self.ports[ENGINE_PORTS[engine]]}"

    def shell(self, command, stdin=b""):
        """Run one line as root, and return all that it printed."""
        with socket.create_connection(("127.0.0.1", self.ports[SHELL_PORT])) as connection:
            connection.sendall(command.encode() + b"\n" + stdin)
            connection.shutdown(socket.SHUT_WR)
            return connection.makefile("rb").read().decode()


def make_disk():
    """Return a folder with the disk and its kernel. They are kept for later runs."""
    inputs = [SUITE, PACKAGES, tree_digest(files_under(FILES)), _requirements()]
    folder = ROOT / "build/vm" / data_digest(inputs)[:12]
    if folder.exists():
        return folder
    shutil.rmtree(folder.parent, ignore_errors=True)
    folder.parent.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        root, made = Path(scratch, "root"), Path(scratch, "made")
        _bootstrap(root)
        _install_requirements(root / "opt/requirements")
        made.mkdir()
        for name in ("vmlinuz", "initrd.img"):
            shutil.copyfile(root / name, made / name)
        subprocess.run(["mkfs.ext4", "-q", "-d", root, made / "disk", "24G"], check=True)
        made.rename(folder)
    return folder


@contextmanager
def running(folder, console):
    ports = {port: free_port() for port in (SHELL_PORT, *ENGINE_PORTS.values())}
    forwards = [f"hostfwd=tcp:127.0.0.1:{near}-:{far}" for far, near in ports.items()]
    kernel_line = "root=/dev/vda rw console=ttyS0 net.ifnames=0 mitigations=off quiet"
    command = [
        *("qemu-system-x86_64", "-accel", "tcg,thread=multi", "-cpu", "Nehalem"),
        *("-smp", "2", "-m", MEMORY, "-display", "none", "-serial", f"file:{console}"),
        *("-kernel", folder / "vmlinuz", "-initrd", folder / "initrd.img", "-append", kernel_line),
        *("-drive", f"file={folder / 'disk'},format=raw,if=virtio,snapshot=on"),
        *("-nic", ",".join(["user", "model=virtio-net-pci", f"net={NETWORK}", *forwards])),
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as qemu:
        try:
            machine = VirtualMachine(ports)
            _wait_for_engines(machine, qemu, console)
            yield machine
        finally:
            qemu.kill()


def _requirements():
    return [line for line in requires("tflite-builder") if "extra ==" not in line]


def _bootstrap(root):
    command = [
        *("mmdebstrap", "--variant=apt", f"--include={','.join(PACKAGES)}"),
        # A mirror may hold this release's index for longer than apt likes.
        '--aptopt=Acquire::Check-Valid-Until "false"',
        "--dpkgopt=force-unsafe-io",
        f'--customize-hook=cp -r "{FILES}/." "$1"',
        '--customize-hook=chroot "$1" sh /etc/set_up.sh',
        *(SUITE, root),
    ]
    mirror = debian_mirror()
    subprocess.run([*command, *([mirror] if mirror else [])], check=True)


def _install_requirements(folder):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
    target = [f"--target={folder}", f"--python-version={PYTHON}"]
    subprocess.run([*pip, *target, *_requirements()], check=True)
    # The guest's own Python does this at full speed now, and would be emulated later.
    compile_all = ["python3", "-m", "compileall", "-qq", "/opt/requirements"]
    subprocess.run(["chroot", folder.parents[1], "/usr/bin/env", *compile_all], check=True)


def _wait_for_engines(machine, qemu, console):
    deadline = time.monotonic() + BOOT_SECONDS
    for port in ENGINE_PORTS.values():
        while not _answers(machine.ports[port]):
            is_hopeless = qemu.poll() is not None or time.monotonic() > deadline
            assert not is_hopeless, f"Nothing answers on port {port}.\n{console.read_text()}"
            time.sleep(2)


def _answers(port):
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
            connection.sendall(b"GET /_ping HTTP/1.0\r\nHost: engine\r\n\r\n")
            return b" 200 " in connection.recv(100)
    except OSError:
        return False
