"""The messages between the host and a container, and the programs that exchange them."""

import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from builder.containers.guest_programs import guest_command, guest_files
from builder.guest.messages import decode, decode_event, encode, encode_event
from builder.guest.probe import ProbeAnswer, ProbeJob
from builder.guest.prove_messages import (
    ModelFiles,
    ProofEnded,
    ProofEvent,
    ProofJob,
    RunnerCommand,
    RunnerFinished,
)
from builder.guest.prune import CacheFolder, CacheSize, PruneAnswer, PruneJob
from builder.guest.supervise_messages import (
    CommandsEnded,
    CommandStarted,
    LogLine,
    ProcessPeaks,
    Sample,
    SupervisedCommand,
    SupervisorEvent,
    SupervisorJob,
)

pytestmark = pytest.mark.usefixtures("project")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the program reads Linux's /proc")

EVENT_TYPES = (*get_args(SupervisorEvent), *get_args(ProofEvent))
RUNNER = RunnerCommand("0", ["run", "é"], setup=[["cc", "a.c"]], environment={"A": "b"})
EVENTS = [
    CommandStarted("title", ["bazel", "two words"]),
    LogLine('a "quoted" line\nwith a break, é and \0'),
    LogLine(encode_event(CommandsEnded(0, None))),  # A log line may look like an event itself.
    Sample(1.5, 2, None, None, ProcessPeaks(server=3, compile=4, link=5), 6),
    CommandsEnded(exit_code=None, cpu_seconds=0.5),
    RunnerFinished(2),
    ProofEnded(oom_kills=0),
]


def supervisor_job(*commands):
    return SupervisorJob(list(commands), ["."], 0, "server.log", stall_seconds=60)


def shell_command(script, outputs=None):
    return SupervisedCommand("title", ["sh", "-c", script], ".", outputs or {})


def unpack_guest(job):
    """Lay out the current folder as a container's scratch volume is."""
    for name, content in guest_files(job).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())


def output_of(program, job):
    unpack_guest(job)
    _python, *arguments = guest_command(program)
    # With -S, nothing but the standard library can be imported.
    return subprocess.check_output([sys.executable, "-S", *arguments], text=True)


def supervise(*commands):
    lines = output_of("supervise", supervisor_job(*commands)).splitlines()
    return [decode_event(EVENT_TYPES, line) for line in lines]


@pytest.mark.parametrize(
    "message",
    [
        supervisor_job(shell_command("true", {"to": "from"})),
        ProofJob({"0": ModelFiles("m", ["a", "b"])}, RUNNER, [RUNNER], 1.5, 2),
        PruneJob({"compiles": CacheFolder("/cache", "*")}, limit=None),
        PruneAnswer({"compiles": CacheSize(kept=1, removed=2)}),
        ProbeJob(["/work"]),
        ProbeAnswer(available_memory=1 << 40, free_disk=2),
    ],
    ids=lambda message: type(message).__name__,
)
def test_a_job_or_an_answer_arrives_as_it_was_sent(message):
    assert decode(type(message), encode(message)) == message


@pytest.mark.parametrize("event", EVENTS, ids=lambda event: type(event).__name__)
def test_an_event_arrives_as_it_was_sent_on_one_line(event):
    (line,) = encode_event(event).splitlines()
    assert decode_event(EVENT_TYPES, line) == event


def test_every_kind_of_event_has_an_example():
    assert {type(event) for event in EVENTS} == set(EVENT_TYPES)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "Traceback (most recent call last):",
        "42",
        '{"event": "LogLine", "fields": {"text": "cut sho',
        '{"event": "LogLine", "fields": {}}',
        '{"event": "Unknown", "fields": {}}',
    ],
)
def test_other_output_is_no_event(line):
    assert decode_event(EVENT_TYPES, line) is None


@on_linux
def test_the_supervisor_reports_a_command_and_copies_its_outputs():
    command = shell_command("echo hello; echo made > file", {"out/copy": "file"})
    first, *between, last_sample, end = supervise(command)
    assert isinstance(first, Sample)
    assert isinstance(last_sample, Sample)
    assert [event for event in between if not isinstance(event, Sample)] == [
        CommandStarted("title", command.argv),
        LogLine("hello"),
    ]
    assert end.exit_code == 0
    assert Path("out/copy").read_text() == "made\n"


@on_linux
def test_the_supervisor_stops_at_a_failure_and_shows_the_servers_log():
    Path("server.log").write_text("last words\n")
    events = supervise(shell_command("exit 3"), shell_command("touch reached"))
    assert LogLine("jvm.out: last words") in events
    assert events[-1].exit_code == 3
    assert not Path("reached").exists()


@on_linux
def test_the_probe_answers_in_bytes():
    answer = decode(ProbeAnswer, output_of("probe", ProbeJob(".")))
    assert answer.available_memory > 64 << 20
    assert answer.free_disk > 0


def test_the_pruner_answers_with_the_size_of_each_cache():
    Path("cached.bin").write_bytes(bytes(10))
    job = PruneJob({"it": CacheFolder(".", "*.bin")}, limit=0)
    answer = decode(PruneAnswer, output_of("prune", job))
    assert answer.sizes == {"it": CacheSize(kept=0, removed=10)}
