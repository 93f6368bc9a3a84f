"""Models that use each part of the delegate, and programs that run them on a built C library."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import tflite

from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.support.units import GIB
from builder.toolchain.emulation import Target
from builder.toolchain.linux_targets import linux_compiler, on_target
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.verify.audit.archive import read_archive
from conformance import patterns
from conformance.families.dense import dense
from conformance.formulas import Formula
from conformance.operands import Draw
from conformance.weighted import weights
from helpers import DATA


def write_transformer(dense_layout=None):
    formula = Formula(Draw(0), dense_layout)
    x = formula.input(1, 9, 32)
    x = x + patterns.attention(patterns.torch_layer_norm(x), 2, formula.input(9, 9))
    x = x + patterns.tanh_gelu(patterns.keras_layer_norm(x).dense(48)).dense(32)
    x = patterns.swish(patterns.rms_norm(x.flatten_as_keras()))
    Path("transformer.tflite").write_bytes(formula.case("", "", x).model)


def write_convolutions():
    formula = Formula(Draw(0))
    padded = formula.input(1, 12, 12, 3).pad((0, 0), (1, 1), (1, 1), (0, 0))
    x = padded.convolve(16, 3, padding=tflite.Padding.VALID).apply("RELU")
    x = (x.convolve(None, 3).convolve(16, 1) + x).apply("RELU")
    Path("convolutions.tflite").write_bytes(formula.case("", "", x).model)


def write_dense_layer(name, kind, layout):
    draw = Draw(0)
    kernel = weights(draw, layout, (24, 64), block=32)
    Path(f"{name}.tflite").write_bytes(dense(draw, name, draw(kind, (8, 64)), kernel).model)


@dataclass(frozen=True)
class BuiltLibrary:
    """This is one `c_library` artifact of a build, in the container's working folder."""

    engine: Engine
    image: str
    path: Path
    symbols: Path
    platform: Platform

    @classmethod
    def all_of(cls, manifest, engine, image):
        folder = Path(manifest["folder"]).absolute()
        libraries = {}
        for record in manifest["artifacts"]:
            platform = PLATFORMS[record["archs"][0]]
            (symbols,) = (folder / "symbols" / platform.name).rglob("*.debug")
            libraries[platform.arch] = cls(
                engine, image, folder / record["path"], symbols, platform
            )
        return libraries

    @property
    def members(self):
        return read_archive(self.path, self.path.name)

    def start(self, processor):
        """Return the start of a command that runs a program under qemu, as on this processor."""
        return on_target(Target(self.platform, self.engine.facts.arch, processor), ["lib"])

    def run(self, script, files):
        with self.engine.container(
            ContainerSpec(self.image, ["sh", "-ec", script], GIB)
        ) as container:
            container.send({**self.members, **files})
            output = "\n".join(container.run())
            assert container.wait().code == 0, output
        return output

    def compiling(self, source):
        flags = ["-Iinclude", source, "-Llib", "-ltensorflowlite_c", "-o", "program"]
        return shlex.join([*linux_compiler(self.platform), *flags])

    def sums_by_option(self, model):
        """Run tests/data/xnnpack_options.c, and return what it prints."""
        start = on_target(Target(self.platform, self.engine.facts.arch), ["lib"])
        script = f"{self.compiling('options.c')}; {shlex.join(start)} ./program model 2> log"
        output = self.run(script, {"options.c": DATA / "xnnpack_options.c", "model": model})
        return {name: float(total) for name, total in map(str.split, output.splitlines())}
