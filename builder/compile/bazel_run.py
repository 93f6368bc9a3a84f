"""One run of Bazel in a container, from its command line to the evidence that it leaves."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from posixpath import join
from typing import Any, TextIO

from packaging.version import Version

from builder.compile.evidence import Evidence, Sample
from builder.compile.job import Bazel, BazelJob
from builder.compile.remote import BAZELRC, Remote
from builder.containers.engine.container import WORK, Container, ContainerSpec
from builder.containers.engine.silence import with_silences
from builder.containers.guest_programs import guest_command, guest_files
from builder.containers.network import proxies
from builder.containers.volumes import CACHE, DOWNLOADS
from builder.guest.supervise import FULL, PROGRESS
from builder.planning.memory.budget import MARGIN, Budget
from builder.support.progress import Update
from builder.support.units import MIB, format_memory

OUTPUTS = "outputs"
STALL_SECONDS = 60

_WORKSPACE = f"{WORK}/workspace"
_OUTPUT_BASE = f"{WORK}/bazel"


def bazel_container(
    image: str, job: BazelJob, limit: int, volumes: Mapping[str, str], remote: Remote | None = None
) -> ContainerSpec:
    return ContainerSpec(
        image,
        guest_command("supervise"),
        memory=limit,
        volumes=volumes,
        network=job.network or remote is not None,
        # glibc otherwise keeps up to eight heaps per core for the JVM's threads.
        environment={"MALLOC_ARENA_MAX": "2"} | (proxies() if job.network else {}),
        capabilities=["IPC_LOCK"],  # see guest/resident.py
    )


def bazel_command(bazel: Bazel, budget: Budget, remote: Remote | None = None) -> list[str]:
    """`bazel build`, held to the budget."""
    cpu, memory = "--local_resources=cpu=", "--local_resources=memory="
    if Version(bazel.version) < Version("7.1"):
        cpu, memory = "--local_cpu_resources=", "--local_ram_resources="
    # Remote compiles take none of our memory. Those that fall back are held by the processors.
    jobs, strategy = budget.jobs, []
    if remote and remote.executor:
        jobs, strategy = remote.jobs, ["--spawn_strategy=remote,local"]
    return [
        *bazel.program,
        *([f"--bazelrc={BAZELRC}"] if remote else []),
        f"--output_base={_OUTPUT_BASE}",
        f"--host_jvm_args=-Xmx{budget.profile.heap // MIB}m",
        # The compilers are what need the cores and the memory, not the JVM's collector and JIT.
        "--host_jvm_args=-XX:-UseParallelGC",
        "--host_jvm_args=-XX:+UseSerialGC",
        "--host_jvm_args=-XX:TieredStopAtLevel=1",
        "build",
        # Bazel books every compile at about 250 MB whatever it uses, so only --jobs holds. Its own
        # estimates are given room to agree with that number.
        f"--jobs={jobs}",
        f"{cpu}{budget.jobs}",
        f"{memory}{budget.jobs * 4096}",
        f"--repository_cache={DOWNLOADS}",
        f"--disk_cache={CACHE}/bazel",
        "--color=no",
        "--curses=no",
        "--show_progress_rate_limit=1",
        *strategy,
    ]


def run_bazel(
    container: Container,
    job: BazelJob,
    command: Sequence[str],
    log: TextIO,
    update: Update,
    remote: Remote | None = None,
) -> Evidence:
    workspace = {f"workspace/{name}": content for name, content in job.files.items()}
    settings = remote.files(job.bazel.version) if remote else {}
    container.send({**workspace, **settings, **guest_files(_supervisor_job(job, command))})
    evidence = Evidence()
    title, action, fraction = "", "starting Bazel", None
    for event in _events(container):
        match event.pop("event"):
            case "command":
                title, action, fraction = event["title"], "analysing", None
                print("$", shlex.join(event["argv"]), file=log)
            case "log":
                line = remote.scrubbed(event["line"]) if remote else event["line"]
                print(line, file=log)
                evidence.add_line(line)
                if progress := PROGRESS.match(line):
                    done, total = (int(count.replace(",", "")) for count in progress.group(1, 2))
                    action = f"{done}/{total} {progress[3].partition(';')[0]}"
                    # The first totals are tiny: Bazel is still finding out what there is to do.
                    fraction = done / total if total > 50 else None
            case "sample":
                evidence.samples.append(sample := Sample(**event))
                limit = f" of {format_memory(sample.limit)}" if sample.limit else ""
                update(f"{format_memory(sample.used)}{limit} | {title} | {action}", fraction)
            case "end":
                evidence.bazel_code, evidence.thrashing = event["code"], event["thrashing"]
                evidence.cpu_seconds = event["cpu_seconds"]
            case "starved":
                evidence.thrashing = True
                return evidence
    evidence.exit = container.wait()
    return evidence


def _events(container: Container) -> Iterator[dict[str, Any]]:
    """The supervisor's events, and one more for what it cannot report itself.

    At its worst, thrashing evicts the supervisor's own code too, and its samples stop.
    """
    silent_seconds = 0
    for line in with_silences(container.run()):
        if line is None:
            silent_seconds += 1
            if silent_seconds % STALL_SECONDS == 0 and container.fullness() >= FULL:
                yield {"event": "starved"}
            continue
        event = _parse(line)
        if event["event"] == "sample":
            silent_seconds = 0
        yield event


def _supervisor_job(job: BazelJob, command: Sequence[str]) -> dict[str, Any]:
    prepare = {"title": "preparing", "cwd": _WORKSPACE, "argv": job.prepare, "outputs": {}}
    return {
        "commands": [prepare] * bool(job.prepare)
        + [
            {
                "title": invocation.title,
                "cwd": _WORKSPACE,
                "argv": [*command, *invocation.arguments],
                "outputs": {
                    join(WORK, OUTPUTS, name): join(_WORKSPACE, source)
                    for name, source in invocation.outputs.items()
                },
            }
            for invocation in job.invocations
        ],
        "disks": [WORK, CACHE],
        "resident_code": MARGIN,
        "server_log": f"{_OUTPUT_BASE}/server/jvm.out",
        "stall_seconds": STALL_SECONDS,
    }


def _parse(line: str) -> dict[str, Any]:
    """An event of the supervisor's. Anything else, such as its own traceback, is a log line."""
    try:
        return (
            dict(json.loads(line))
            if line.startswith('{"event"')
            else {"event": "log", "line": line}
        )
    except ValueError:
        return {"event": "log", "line": line}
