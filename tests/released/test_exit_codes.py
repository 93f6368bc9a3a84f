"""Each exit code that the release gave with no engine. Code 1, a failed compile, needs one."""

from pathlib import Path
from unittest.mock import Mock

import pytest

from builder.cli import main
from released.samples import write_artifacts

TRANSFORM = "transform --in_graph models/graph.pbtxt --out_graph out.pb"

COMMAND_LINES = {
    0: [
        "--version",
        "init models/chime.tflite --out new.yaml --name new",
        "init models/chime.tflite --force",
        "init models/custom.tflite -o -",
        "inspect models/chime.tflite models/custom.tflite",
        "plan bell.yaml --memory 4GiB --jobs auto",
        "plan bell.yaml --memory 4GB --cpus 64 --jobs 2",
        "verify sample.jar",
        "check sample.jar models/tanh.tflite",
        "pin store/porch/latest",
        "pin store/porch/latest --remove",
        "nightly products --out new-store --shard 3/3",
        "schema",
    ],
    2: [
        "",
        "no-such-command",
        "init missing.tflite --out new.yaml",
        "init models/chime.tflite",  # recipe.yaml exists
        "inspect missing.tflite",
        "inspect bell.yaml",
        "plan",
        "plan missing.yaml",
        "plan broken/broken.yaml",
        "plan bell.yaml --only aar",
        "plan bell.yaml --memory plenty",
        "plan bell.yaml --input_models models/chime.tflite",
        "build",
        "build broken/broken.yaml",
        "build bell.yaml --out recipe.yaml",
        "verify missing.whl",
        "verify bell.yaml",
        "check sample.jar missing.tflite",
        "check sample.aar models/tanh.tflite",  # it has no op list
        "bench broken/broken.yaml",
        "bench bell.yaml --threads 0",
        f"{TRANSFORM} --transforms no_such_transform",
        "nightly missing",
        "nightly broken --out new-store",
        "nightly products --out models",
        "nightly products --shard 3/2",
        "pin store/porch",
        "image",
        "image save missing/images.tar",
        "image load missing.tar",
        "image push",
        "cache prune",
        "cache prune --max-size plenty",
    ],
    3: [
        "inspect models/graph.pbtxt",
        "build bell.yaml --out new --only wheel --memory 4g --jobs 2 --no-cache --update-lock",
        "build --input_models models/chime.tflite --target_archs arm64-v8a",  # there is no NDK
        "verify sample.jar --model models/tanh.tflite",
        "bench bell.yaml --threads 1,4 --seconds 0.5",
        "bench models/graph.pbtxt --inputs x --outputs y --shapes 1,4",
        f"{TRANSFORM} --transforms fold_constants --output_as_text",
        f"{TRANSFORM} --transforms fold_constants --output_as_text=false",
        "nightly products --out new-store --keep 2 --keep-days 7 --timeout 45m --total-timeout 2h",
        "doctor",
        "image build --tensorflow",
        "image list",
        "image save images.tar.gz",
        "image load bell.yaml",
        "image push registry.invalid/team/builder",
        "image prune",
        "cache",
        "cache list",
        "cache prune --max-size 0",
        "cache prune --max-size 5g",
    ],
    4: [
        "plan bell.yaml --memory 64m",
        "build bell.yaml --memory 64m",
        "nightly products --out new-store --memory 64m",
    ],
    5: [
        "verify small-pages.aar",
        "check sample.jar models/chime.tflite",
    ],
}


@pytest.mark.parametrize(
    ("code", "command_line"),
    [(code, line) for code, lines in COMMAND_LINES.items() for line in lines],
)
def test_exit_code(cli, code, command_line):
    write_artifacts()
    Path("broken").mkdir()
    Path("broken/broken.yaml").write_text("name: broken\nno_such_key: 1\n")
    result = cli(command_line)
    assert result.code == code, result.err


@pytest.mark.parametrize(("code", "raised"), [(70, ZeroDivisionError), (130, KeyboardInterrupt)])
def test_a_bug_and_an_interrupt(cli, monkeypatch, code, raised):
    monkeypatch.setattr(main.commands, "callback", Mock(side_effect=raised))
    result = cli("plan bell.yaml --json")
    assert result.code == result.json["error"]["exit_code"] == code
