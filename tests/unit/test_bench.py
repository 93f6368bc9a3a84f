from pathlib import Path

import pytest

from builder.models.model import Model
from builder.models.reader import read_model
from builder.support.errors import SetupError
from builder.verify.bench.processor import Processor, read_processor
from builder.verify.bench.quantization import compare_quantized
from builder.verify.bench.timing import read_timing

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


def test_when_int8_loses_the_causes_are_named(project):
    def timing(name, nanoseconds, nodes):
        model = Model(name, read_model(Path(f"person_{name}.tflite")))
        output = f"run {nanoseconds}\nmemory 9\n{nodes}profiled 1"
        return model, read_timing(model, model.summary.main, 1, output)

    models, timings = zip(
        timing("float", 1_000_000, "inside 0 900000 Convolution\n"),
        timing("int8", 3_000_000, "node 0 0 2000000 CONV_2D\n"),
        strict=True,
    )
    assert timings[0].slowest_ops == {"XNNPACK Convolution": 0.9}
    assert (timings[1].other_nodes, sum(timings[1].xnnpack_nodes.values())) == ({"CONV_2D": 1}, 4)
    (twins,) = compare_quantized(models, timings, read_processor("board", BOARD))
    assert "did not take 1 x CONV_2D" in twins.likely_causes[0]
    assert "dot-product" in twins.likely_causes[1]


@pytest.mark.parametrize("flag", ["--host=-oProxyCommand=x", "--threads=0", "--threads=a"])
def test_bad_flags(cli, flag):
    assert cli("bench", "any.yaml", flag).code == 2
