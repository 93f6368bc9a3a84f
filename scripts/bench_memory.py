"""Bazel as a 16-thread laptop runs it, beside our plan, in containers of several sizes.

Both compile the same heavy kernels from nothing. The machine that runs this need not have 16
threads: the jobs then share its cores, and take as much memory as they would on the laptop.
"""

import argparse
import io
import time
from dataclasses import replace

from builder.compile.bazel_run import bazel_command, bazel_container, run_bazel
from builder.compile.diagnosis import diagnose
from builder.compile.job import BazelJob, Invocation
from builder.compile.workspaces.slim import slim_job
from builder.containers.engine.client import Engine, connect
from builder.containers.images.toolchain import ensure_toolchain
from builder.containers.volumes import CACHE
from builder.planning.memory.budget import ResourceRequest, size_build
from builder.planning.memory.profile import shipped_profile
from builder.planning.selection import Selection
from builder.support.progress import Progress
from builder.support.units import GIB, MIB, parse_size
from builder.toolchain.runtime_tables import stock_kernels
from builder.workflows.images import usual_parts

THREADS = 16
# Bazel before 7.1, and so TensorFlow 2.14's, plans for the laptop's memory, not the container's.
LAPTOP_MIB = 16_000
KERNELS = (
    *("activations", "add", "batch_matmul", "comparisons", "conv", "conv3d", "depthwise_conv"),
    *("fully_connected", "lstm", "mul", "reduce", "lstm_eval", "sub", "topk_v2"),
    *("transpose_conv", "pooling"),
)


def heavy_kernels_job() -> BazelJob:
    job = slim_job(Selection(tuple(stock_kernels().values()), {}, xnnpack=False), [])
    targets = [f"@tensorflow//:kernel/kernels/{name}.cc" for name in KERNELS]
    arguments = ["--platforms=//platforms:linux-aarch64", *targets]
    return replace(job, invocations=[Invocation("", arguments, {})])


def as_on_the_laptop(command: list[str]) -> list[str]:
    """Replace our sizing with what Bazel would choose by itself."""
    our_sizing = ("--host_jvm_args", "--jobs", "--local_resources")
    return [
        *(word for word in command if not word.startswith(our_sizing)),
        f"--jobs={THREADS}",
        f"--local_resources=cpu={THREADS}",
        f"--local_resources=memory={LAPTOP_MIB}",
    ]


def measure_row(engine: Engine, image: str, limit: int, *, planned: bool) -> str:
    """Run Bazel once, and return its row of the table."""
    budget = size_build(
        shipped_profile("slim"), ResourceRequest(limit), available=limit, cpus=THREADS
    )
    job = heavy_kernels_job()
    command = bazel_command(job.bazel, budget)
    started = time.monotonic()
    with engine.temporary_volume() as cache:
        spec = bazel_container(image, job, limit, {cache: CACHE})
        if not planned:
            command = as_on_the_laptop(command)
            spec = replace(spec, environment={}, capabilities=())
        with engine.container(spec) as container:
            evidence = run_bazel(container, job, command, io.StringIO(), lambda *_: None)
    cause = diagnose(evidence)
    cells = (
        f"{limit / GIB:g} GiB",
        f"planned, --jobs {budget.jobs}" if planned else "as on the laptop",
        cause.value if cause else "finished",
        evidence.oom_kills,
        evidence.peak // MIB,
        evidence.peaks["server"] // MIB,
        evidence.peaks["compile"] // MIB,
        f"{time.monotonic() - started:.0f} s",
    )
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["1.5g", "2g", "4g", "8g"])
    sizes = parser.parse_args().sizes
    print("| Memory | Bazel | Outcome | Kills | Peak MiB | JVM MiB | Largest compile MiB | Time |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    with connect() as engine:
        image = ensure_toolchain(engine, Progress(), usual_parts(engine.facts.arch))
        for size in sizes:
            for planned in (False, True):
                print(measure_row(engine, image, parse_size(size), planned=planned), flush=True)


if __name__ == "__main__":
    main()
