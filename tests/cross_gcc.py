"""Links the proof's own runners with Debian's cross GCC, and judges their outputs."""

import subprocess
import tarfile
from pathlib import Path

from board_programs import artifact_path
from builder.guest.wire import encode_calls
from builder.support.progress import Progress
from builder.toolchain.platforms import PLATFORMS
from builder.verify.proof.cases import as_call
from builder.verify.proof.judge import read_model_run
from builder.verify.proof.native_runners import C_SOURCES
from builder.verify.proof.prover import Prover


class CrossGcc:
    """It unpacks a build's C library into the folder `sdk`."""

    def __init__(self, manifest):
        self._manifest = manifest
        self._platform = PLATFORMS[manifest["artifacts"][0]["archs"][0]]
        self.triple = self._platform.triple
        with tarfile.open(artifact_path(manifest, "c_library")) as archive:
            archive.extractall("sdk", filter="data")

    def link(self, source):
        """Make `program`, with one -l and nothing else."""
        compiler = f"{self.triple}-{'g++' if source.suffix == '.cc' else 'gcc'}"
        flags = ["-Isdk/include", "-Lsdk/lib", "-ltensorflowlite_c", "-o", "program"]
        subprocess.run([compiler, source, *flags], check=True)

    def run(self, *arguments):
        emulator = [self._platform.linux_machine.emulator, "-L", f"/usr/{self.triple}"]
        command = [*emulator, "-E", "LD_LIBRARY_PATH=sdk/lib", "./program", *arguments]
        return subprocess.check_output(command, text=True)

    def statuses(self, runner, models, engine):
        """Run the models with `runner`, and compare their outputs with the reference's."""
        self.link(C_SOURCES[runner])
        runs = Prover(engine, self._manifest["image"], Progress()).run(models, [])
        outcomes = []
        for model, cases in zip(models, runs.cases, strict=True):
            Path("calls").write_bytes(encode_calls([as_call(case) for case in cases]))
            self.run(model.content(), "calls", "results")
            outcomes.append(read_model_run(Path("results")))
        return [check.status for check in runs.checks(models, outcomes, "GCC")]
