"""The runtime's size, its cost to compile, and what it does with other models.

bench_runtime.py MODELS [size] [cpu] [crashes]

MODELS is a folder that make_benchmark_models.py has filled. The engine must be x86_64.
"""

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from benchmarking import build, print_header, print_row
from builder.artifacts.kinds import kind_named
from builder.containers.engine.client import Engine, connect
from builder.containers.engine.container import ContainerSpec
from builder.containers.images.toolchain import ensure_toolchain
from builder.formats.op_list import find_op_list
from builder.models.model import Model
from builder.models.reader import read_model
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.support.units import GIB
from builder.verify.audit.archive import read_archive
from builder.verify.compatibility import missing_for
from builder.verify.proof.cases import candidate_cases
from builder.verify.proof.judge import judge
from builder.verify.proof.prover import Prover
from builder.verify.proof.runners import ProofSite
from builder.workflows.images import usual_parts

MOBILENET = "mobilenet_v2_035_96_float"
SELECTED_FOR = (
    *(MOBILENET, "mobilenet_v2_035_96_int8", "bert_tiny_builtins"),
    *("face_detection_short_range", "hand_recrop"),
)


def size(models: Path, _engine: Engine, _image: str) -> None:
    print_header("aarch64, stripped", "Bytes")
    for title, artifact, runtime in [
        ("Python extension", {"wheel": {"python": "3.11"}}, {}),
        ("C library", "c_library", {}),
        ("JNI library", "jar", {}),
        ("C library, no XNNPACK, for size", "c_library", {"xnnpack": False, "optimize": "size"}),
    ]:
        recipe = {"models": f"{models}/{MOBILENET}.tflite", "artifacts": artifact}
        manifest = build("size", {**recipe, "runtime": runtime})
        print_row(title, f"{manifest['artifacts'][0]['sizes'][0]['bytes']:,}")


def cpu(models: Path, _engine: Engine, _image: str) -> None:
    print_header("C library from nothing", "CPU seconds", "Bytes", "Peak MiB")
    for workspace, flags in (("slim", ["--memory=1536m"]), ("upstream", [])):
        recipe = {
            "models": f"{models}/{MOBILENET}.tflite",
            "artifacts": "c_library",
            "source": {"workspace": workspace, "dependencies": "pinned"},
        }
        manifest = build(workspace, recipe, "--no-cache", *flags)
        memory, library = manifest["memory"], manifest["artifacts"][0]["sizes"][0]
        seconds = sum(attempt["cpu_seconds"] for attempt in memory["history"])
        print_row(workspace, f"{seconds:.0f}", f"{library['bytes']:,}", memory["peak_bytes"] >> 20)


@cache
def own_wheel(model: Path) -> Path:
    wheel = {"wheel": {"archs": "x86_64", "python": "3.11"}}
    manifest = build(model.stem, {"models": str(model), "artifacts": wheel})
    return Path(manifest["folder"], manifest["artifacts"][0]["path"])


def crashes(models: Path, engine: Engine, image: str) -> None:
    """A model is valid if the reference runs it. Two of the tree's take many gigabytes."""
    find = "find /opt/sources/tensorflow -name '*.bin' -o -name '*.tflite'"
    copy = f"mkdir out; {find} | xargs cp --parents -t out"
    with engine.container(ContainerSpec(image, ["sh", "-c", copy], GIB)) as container:
        print(*container.run(), end="")
        container.fetch("out", Path("tree"))
    tried = list(_readable([*sorted(models.glob("*.tflite")), *sorted(Path("tree").rglob("*.*"))]))
    wheels = {name: own_wheel(models / f"{name}.tflite") for name in SELECTED_FOR}
    every_op = {"models": f"{models}/{MOBILENET}.tflite", "runtime": {"ops": "all"}}
    manifest = build(
        "all", {**every_op, "artifacts": {"wheel": {"archs": "x86_64", "python": "3.11"}}}
    )
    wheels["`ops: all`"] = Path(manifest["folder"], manifest["artifacts"][0]["path"])
    members = {name: read_archive(wheel, "") for name, wheel in wheels.items()}
    runs = Prover(engine, image, Progress(), memory=16 * GIB).run(
        tried,
        [
            kind_named("wheel").runners(wheels[name], members[name], ProofSite("x86_64"))[0]
            for name in wheels
        ],
    )

    print_header(
        "Runtime for", "Right outputs", "Clean errors", "Not as `check` said", "Wrong", "Crashes"
    )
    for name, outcomes in zip(wheels, runs.outcomes, strict=True):
        listed, counts = find_op_list(members[name]), Counter[str]()
        assert listed
        for model, cases, outcome, reference in zip(
            tried, runs.cases, outcomes, runs.reference, strict=True
        ):
            if reference.results is None:
                continue
            checks = judge(model, cases, name, outcome, reference)
            if outcome.crashed:
                verdict = "crash"
            elif (outcome.results is None) != any(missing_for(model.summary, listed)):
                verdict = "unforeseen"
            elif outcome.results is None:
                verdict = "error"
            else:
                verdict = "wrong" if any(check.blocks for check in checks) else "right"
            counts[verdict] += 1
            if verdict not in ("right", "error"):
                print(verdict, *(f"{c.name}: {c.reason}" for c in checks), file=sys.stderr)
        print_row(name, *(counts[v] for v in ("right", "error", "unforeseen", "wrong", "crash")))


def _readable(paths: list[Path]) -> Iterator[Model]:
    for path in paths:
        with suppress(InputError):
            candidate_cases(model := Model(path.name, read_model(path)))
            yield model


def main(models: str, *chosen: str) -> None:
    sections = {section.__name__: section for section in (size, cpu, crashes)}
    folder = Path(models).resolve()
    with tempfile.TemporaryDirectory() as scratch, connect() as engine:
        os.chdir(scratch)
        for name in chosen or sections:
            sections[name](
                folder, engine, ensure_toolchain(engine, Progress(), usual_parts(engine.facts.arch))
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
