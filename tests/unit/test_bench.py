"""`bench` is tested here on what a machine would print, so nothing is really timed."""

from pathlib import Path

import pytest

from builder.models.model import Model
from builder.models.reader import read_model
from builder.support.errors import CheckError, SetupError
from builder.verify.bench.processor import Processor, read_processor
from builder.verify.bench.quantization import compare_quantized
from builder.verify.bench.timing import read_timing, time_model
from helpers import write_recipe

BOARD = "aarch64\n4\nnone\nprocessor\t: 0\nFeatures\t: fp asimd crc32\nCPU part\t: 0xd03\n"


def test_a_boards_features():
    assert read_processor("board", BOARD) == Processor("aarch64", "part 0xd03", 4, ("asimd",))


@pytest.mark.parametrize(
    "output",
    [
        BOARD.replace("none", "qemu"),
        "aarch64\n2\nmodel name\t: AMD EPYC\nflags\t\t: fpu avx2\n",
        "x86_64\n2\nmodel name\t: QEMU TCG CPU version 2.5+\nflags\t\t: fpu\n",
    ],
)
def test_an_emulator_is_never_timed(output):
    with pytest.raises(SetupError, match="emulated"):
        read_processor("board", output)


def example_model(name):
    return Model(name, read_model(Path(f"{name}.tflite")))


def timing_from(model, *lines):
    output = "\n".join([*lines, "memory 9", "profiled 1"])
    return read_timing(model, model.summary.main, 1, output)


def test_when_int8_loses_the_causes_are_named(project):
    float_model = example_model("person_float")
    float_timing = timing_from(float_model, "run 1000000", "inside 0 900000 Convolution")
    assert float_timing.slowest_ops == {"XNNPACK Convolution": 0.9}

    int8_model = example_model("person_int8")
    int8_timing = timing_from(int8_model, "run 3000000", "node 0 0 2000000 CONV_2D")
    assert int8_timing.other_nodes == {"CONV_2D": 1}
    assert sum(int8_timing.xnnpack_nodes.values()) == 4

    processor = read_processor("board", BOARD)
    (pair,) = compare_quantized([float_model, int8_model], [float_timing, int8_timing], processor)
    declined_nodes, old_processor = pair.likely_causes
    assert "did not take 1 x CONV_2D" in declined_nodes
    assert "dot-product" in old_processor


def test_the_stock_runtimes_time_is_read_if_there_is_one(project):
    model = example_model("person_float")
    stock_lines = ["stock ai-edge-litert 2.4.1", "stock-run 4000000", "stock-run 2000000"]
    timing = timing_from(model, "run 1000000", *stock_lines)
    assert (timing.stock_runtime, timing.stock_median_ms) == ("ai-edge-litert 2.4.1", 3)
    assert timing_from(model, "run 1000000").stock_median_ms is None


def test_every_op_has_its_time(project):
    steps = [f"inside 0 {number}000000 Step {number}" for number in range(1, 8)]
    timing = timing_from(example_model("person_float"), "run 1000000", *steps)
    assert list(timing.all_ops.values()) == [7, 6, 5, 4, 3, 2, 1]
    assert list(timing.slowest_ops.values()) == [7, 6, 5, 4, 3]


class SlowingMachine:
    """The first run in a script takes 1 ms here, the second 2 ms, and so on."""

    def run(self, script, files):
        numbers = range(1, script.count("echo end") + 1)
        return "\n".join(f"run {number}000000\nmemory 9\nprofiled 1\nend" for number in numbers)


def test_each_signature_is_timed_on_each_thread_count(project):
    timings = time_model(SlowingMachine(), {}, example_model("chime"), threads=[1, 4], seconds=0)
    assert [(timing.signature, timing.threads, timing.median_ms) for timing in timings] == [
        ("encode", 1, 1),
        ("encode", 4, 2),
        ("decode", 1, 3),
        ("decode", 4, 4),
    ]


def test_a_model_that_did_not_run_is_reported_with_its_log(project):
    model = example_model("chime")
    with pytest.raises(CheckError, match="chime did not run: node 3 failed to prepare"):
        read_timing(model, model.summary.main, 1, "node 3 failed to prepare\n")


@pytest.mark.parametrize(
    ("flag", "complaint"),
    [
        ("--host=-v", "'-v' is not a host"),
        ("--host=two words", "'two words' is not a host"),
        ("--threads=0", "counts separated by commas"),
        ("--threads=a", "counts separated by commas"),
        ("--seconds=-1", "--seconds"),
    ],
)
def test_bad_flags(cli, flag, complaint):
    result = cli("bench", write_recipe(), flag)
    assert result.code == 2
    assert complaint in result.err


def test_good_flags_get_as_far_as_the_engine(cli):
    result = cli("bench", write_recipe(), "--threads=1,4", "--seconds=0")
    assert result.code == 3
    assert "No container engine" in result.err
