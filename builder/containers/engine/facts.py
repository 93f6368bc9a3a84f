"""What the engine says about itself and the machine that it runs on."""

from dataclasses import dataclass

import docker

from builder.containers.engine.failures import engine_call
from builder.toolchain.platforms import machine_of_engine


@dataclass(frozen=True)
class EngineFacts:
    """Under Docker Desktop and WSL 2, these describe a VM and not the laptop."""

    product: str
    id: str
    hostname: str
    operating_system: str
    kernel: str
    arch: str
    memory: int
    cpus: int
    data_folder: str
    cgroup_version: str
    cgroup_driver: str
    rootless: bool
    limits_memory: bool
    remaps_users: bool = False  # This is Docker's userns-remap.
    uses_containerd_store: bool = False

    @property
    def is_podman(self) -> bool:
        return self.product.startswith("Podman")

    @property
    def is_docker_desktop(self) -> bool:
        return "docker desktop" in self.operating_system.lower()

    @property
    def is_colima(self) -> bool:
        return self.hostname.startswith("colima")

    @property
    def is_podman_machine(self) -> bool:
        return self.is_podman and self.hostname == "localhost.localdomain"


def read_facts(api: docker.APIClient) -> EngineFacts:
    with engine_call("describing itself"):
        info = api.info()
        version = api.version()
    product = "Podman" if "podman" in str(version.get("Components")).lower() else "Docker"
    return EngineFacts(
        product=f"{product} {version['Version']}",
        id=f"{info['Name']}:{info['DockerRootDir']}",  # Podman's own ID changes with each request.
        hostname=info["Name"],
        operating_system=info["OperatingSystem"],
        kernel=info["KernelVersion"],
        arch=machine_of_engine(version["Arch"]),
        memory=info["MemTotal"],
        cpus=info["NCPU"],
        data_folder=info["DockerRootDir"],
        cgroup_version=info.get("CgroupVersion", "1"),
        cgroup_driver=info.get("CgroupDriver", ""),
        rootless="rootless" in str(info.get("SecurityOptions")),
        limits_memory=info.get("MemoryLimit", True),
        remaps_users="name=userns" in str(info.get("SecurityOptions")),
        uses_containerd_store="io.containerd.snapshotter" in str(info.get("DriverStatus")),
    )
