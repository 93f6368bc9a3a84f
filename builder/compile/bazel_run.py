"""One run of Bazel in a container, from its command line to the evidence that it leaves."""

import shlex
from collections.abc import Mapping, Sequence
from typing import TextIO

from packaging.version import Version

from builder.compile.evidence import Evidence
from builder.compile.job import Bazel, BazelJob
from builder.compile.remote import Remote
from builder.compile.remote_bazelrc import BAZELRC, remote_files
from builder.compile.status_line import StatusLine
from builder.compile.supervisor import (
    BAZEL_OUTPUT_BASE,
    WORKSPACE_FOLDER,
    SupervisorStarved,
    supervisor_events,
    supervisor_job,
)
from builder.containers.engine.container import Container, ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files
from builder.containers.network import proxies
from builder.containers.volumes import CACHE, DOWNLOADS
from builder.guest.supervise_messages import CommandsEnded, CommandStarted, LogLine, Sample
from builder.planning.memory.budget import Budget
from builder.support.progress import Update
from builder.support.secrets import redacted
from builder.support.units import MIB

# Bazel books every compile at about 250 MB whatever it uses, so only --jobs holds it back. It is
# told of this much memory, so that its own estimates agree with that number.
_CLAIMED_MIB_PER_JOB = 4096
_FIRST_HEAP = 256 * MIB


def bazel_container(
    image: str, job: BazelJob, limit: int, volumes: Mapping[str, str], remote: Remote | None = None
) -> ContainerSpec:
    # glibc otherwise keeps up to eight heaps per core for the JVM's threads.
    environment = {"MALLOC_ARENA_MAX": "2"}
    if job.network:
        environment |= proxies()
    return ContainerSpec(
        image,
        guest_command("supervise"),
        memory=limit,
        volumes=volumes,
        network=job.network or remote is not None,
        environment=environment,
        capabilities=["IPC_LOCK"],  # guest/resident.py needs it, to lock code in memory.
    )


def bazel_command(bazel: Bazel, budget: Budget, remote: Remote | None = None) -> list[str]:
    """Return a `bazel build` that is held to the budget, and still lacks its targets."""
    jobs = budget.jobs
    strategy = []
    if remote and remote.executor:
        # Remote compiles take none of our memory. Those that fall back are held by the processors.
        jobs = remote.jobs
        strategy = ["--spawn_strategy=remote,local"]
    return [
        *bazel.program,
        *([f"--bazelrc={BAZELRC}"] if remote else []),
        f"--output_base={BAZEL_OUTPUT_BASE}",
        f"--host_jvm_args=-Xmx{budget.profile.heap // MIB}m",
        # The compilers are what need the cores and the memory, not the JVM's collector and JIT.
        "--host_jvm_args=-XX:-UseParallelGC",
        "--host_jvm_args=-XX:+UseSerialGC",
        "--host_jvm_args=-XX:TieredStopAtLevel=1",
        # Each of these saves time at the start. The classes that go unchecked are Bazel's own.
        f"--host_jvm_args=-Xms{min(budget.profile.heap, _FIRST_HEAP) // MIB}m",
        "--host_jvm_args=-XX:+UnlockDiagnosticVMOptions",
        "--host_jvm_args=-XX:-BytecodeVerificationRemote",
        "build",
        f"--jobs={jobs}",
        *_local_resource_flags(bazel, budget.jobs),
        f"--repository_cache={DOWNLOADS}",
        f"--disk_cache={CACHE}/bazel",
        "--color=no",
        "--curses=no",
        "--show_progress_rate_limit=1",
        *strategy,
    ]


def _local_resource_flags(bazel: Bazel, jobs: int) -> list[str]:
    memory = jobs * _CLAIMED_MIB_PER_JOB
    if Version(bazel.version) < Version("7.1"):
        return [f"--local_cpu_resources={jobs}", f"--local_ram_resources={memory}"]
    return [f"--local_resources=cpu={jobs}", f"--local_resources=memory={memory}"]


def run_bazel(
    container: Container,
    job: BazelJob,
    command: Sequence[str],
    log: TextIO,
    update: Update,
    remote: Remote | None = None,
) -> Evidence:
    workspace = {f"{WORKSPACE_FOLDER}/{name}": content for name, content in job.files.items()}
    remote_settings = remote_files(remote, job.bazel.version) if remote else {}
    programs = guest_files(supervisor_job(job, command))
    container.send({**workspace, **job.archives, **remote_settings, **programs})

    evidence = Evidence()
    status = StatusLine(update)
    for event in supervisor_events(container):
        match event:
            case CommandStarted():
                print("$", shlex.join(event.argv), file=log)
                status.start_command(event.title)
            case LogLine():
                line = redacted(event.text)
                print(line, file=log)
                evidence.add_line(line)
                status.note_output(line)
            case Sample():
                evidence.samples.append(event)
                status.show(event)
            case CommandsEnded():
                evidence.bazel_code = event.exit_code
                evidence.thrashing = event.exit_code is None
                evidence.cpu_seconds = event.cpu_seconds
            case SupervisorStarved():
                evidence.thrashing = True
                return evidence  # The container may never end, so it is not waited for.
    evidence.container_exit = container.wait()
    return evidence
