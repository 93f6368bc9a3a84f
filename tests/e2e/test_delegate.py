"""Our XNNPACK delegate, on both architectures and on several processors of each."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from builder.artifacts.kinds import kind_named
from builder.guest.wire import encode_calls
from builder.support.progress import Progress
from builder.verify.bench.timing import read_timing
from builder.verify.proof.cases import as_call, candidate_cases
from builder.verify.proof.native_runners import C_SOURCES
from builder.verify.proof.prover import Prover
from builder.verify.proof.runners import ProofSite
from builder.workflows.plan import plan_recipe
from delegate_programs import BuiltLibrary, write_convolutions, write_dense_layer, write_transformer
from helpers import build, write_recipe

# The last of Arm's has i8mm. Nehalem lacks AVX2, so XNNPACK does its products.
PROCESSORS = {
    "cortex-a53": "aarch64",
    "cortex-a76": "aarch64",
    "neoverse-v1": "aarch64",
    "Nehalem": "x86_64",
    "Haswell": "x86_64",
}


class Built:
    def __init__(self, engine, image):
        write_transformer()
        write_convolutions()
        write_dense_layer("int8", "qint8", "int8/channel")
        write_dense_layer("dynamic", "float32", "int8/channel")
        write_dense_layer("blockwise", "float32", "int4/block")
        recipe = write_recipe(
            models="'*.tflite'", artifacts="c_library: {archs: [aarch64, x86_64]}"
        )
        self.manifest = build(recipe)
        self.libraries = BuiltLibrary.all_of(self.manifest, engine, image)
        self.models = {
            Path(model.name).stem: model for model in plan_recipe(recipe.absolute()).runtime.models
        }

    def bench(self, name, processor, *emulator_flags, then=""):
        """Return what the benchmark program prints. Its times mean nothing under qemu."""
        library, model = self.libraries[PROCESSORS[processor]], self.models[name]
        emulator, *start = library.start(processor)
        command = shlex.join(
            [emulator, *emulator_flags, *start, "./program", "model", "calls", "2", "0"]
        )
        calls = encode_calls([as_call(case) for case in candidate_cases(model)[0]])
        files = {**C_SOURCES, "model": model.content(), "calls": calls}
        return library.run(f"{library.compiling('bench.c')}; {command}; {then}", files)

    def timing(self, name, processor):
        model = self.models[name]
        return read_timing(model, model.summary.main, 2, self.bench(name, processor))

    def functions_that_run(self, name, processor):
        """qemu logs the code that it translates, and the loader says where the library lies."""
        logging = ["-E", "LD_DEBUG=files", "-d", "in_asm", "-D", "log"]
        output = self.bench(
            name, processor, *logging, then="grep -A1 ^IN: log | grep -o '^0x[0-9a-f]*:'"
        )
        base = re.search(
            r"libtensorflowlite_c\S+ \[0\];\s+generating.*?base: (\w+)", output, re.DOTALL
        )
        reached = {
            int(address, 16) - int(base[1], 16)
            for address in re.findall(r"^(0x\w+):$", output, re.MULTILINE)
        }
        with self.libraries[PROCESSORS[processor]].symbols.open("rb") as file:
            symbols = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
            return {symbol.name for symbol in symbols if symbol["st_value"] in reached}


@pytest.fixture(scope="module")
def built(tmp_path_factory, engine, image):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("delegate"))
        yield Built(engine, image)


@pytest.mark.parametrize("processor", ["Haswell", "cortex-a76"])
def test_every_node_is_delegated_as_the_report_says(built, processor):
    for record in built.manifest["models"]:
        timing = built.timing(Path(record["name"]).stem, processor)
        assert timing.other_nodes == {}
        assert sum(timing.xnnpack_nodes.values()) == record["delegated_nodes"] == record["nodes"]


@pytest.mark.parametrize(
    ("name", "processor", "steps"),
    [
        (
            "transformer",
            "cortex-a76",
            "Add, Attention, Fully connected, GELU, Layer normalisation, RMS normalisation, Swish",
        ),
        (
            "transformer",
            "Haswell",
            "Add, Attention, Fully connected, Layer normalisation, RMS normalisation, Swish",
        ),
        ("convolutions", "cortex-a76", "Add, Convolution, Depthwise convolution"),
        ("convolutions", "Haswell", "Convolution, Depthwise convolution"),
    ],
)
def test_patterns_are_fused_and_nothing_is_copied(built, name, processor, steps):
    ran = sorted(step.removeprefix("XNNPACK ") for step in built.timing(name, processor).all_ops)
    assert ", ".join(ran) == steps


@pytest.mark.parametrize(
    ("name", "processor", "kernel"),
    [
        ("convolutions", "cortex-a53", "f32_igemm.*cortex_a53"),
        ("convolutions", "cortex-a76", "f32_igemm.*cortex_a75"),
        ("int8", "cortex-a53", "qs8_qc8w_gemm.*neon_mlal.*cortex_a53"),
        ("int8", "cortex-a76", "qs8_qc8w_gemm.*neondot"),
        ("int8", "neoverse-v1", "qs8_qc8w_gemm.*neoni8mm"),
        ("dynamic", "cortex-a53", "qd8_f32_qc8w_gemm.*neon_mlal"),
        ("dynamic", "cortex-a76", "qd8_f32_qc8w_gemm.*neondot"),
        ("dynamic", "neoverse-v1", "qd8_f32_qc8w_gemm.*neoni8mm"),
        ("blockwise", "cortex-a53", "qd8_f32_qb4w_gemm.*neon_mlal"),
        ("blockwise", "cortex-a76", "qd8_f32_qb4w_gemm.*neondot"),
        ("blockwise", "neoverse-v1", "qd8_f32_qb4w_gemm.*neoni8mm"),
    ],
)
def test_each_arm_core_gets_its_own_kernel(built, name, processor, kernel):
    products = [
        each
        for each in built.functions_that_run(name, processor)
        if re.search("gemm_minmax.*ukernel", each)
    ]
    assert any(re.search(kernel, each) for each in products), products


def test_the_outputs_are_right_on_each_processor(built, engine, image):
    runners = []
    for processor, arch in PROCESSORS.items():
        library = built.libraries[arch]
        site = ProofSite(engine.facts.arch)
        on_the_oldest = kind_named("c_library").runners(library.path, library.members, site)[-1]
        emulator, _, _, *rest = on_the_oldest.argv
        runners.append(replace(on_the_oldest, argv=[emulator, "-cpu", processor, *rest]))
    models = list(built.models.values())
    runs = Prover(engine, image, Progress()).run(models, runners)
    for processor, outcomes in zip(PROCESSORS, runs.outcomes, strict=True):
        checks = runs.checks(models, outcomes, processor)
        assert [check for check in checks if check.status != "passed"] == []
        assert all(outcome.results.xnnpack for outcome in outcomes)


@pytest.mark.parametrize("arch", ["aarch64", "x86_64"])
def test_the_delegates_own_options_work(built, arch):
    """This runtime lacks half precision, so that flag changes nothing here."""
    sums = built.libraries[arch].sums_by_option(built.models["convolutions"].content())
    assert list(sums) == ["default", "threads", "half", "cached_again", "cached"]
    assert list(sums.values()) == pytest.approx([sums["default"]] * len(sums), rel=1e-5)
