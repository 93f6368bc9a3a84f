import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from model_writer import ABSENT, Blocks, Graph, Tensor, write_model

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "configs"
DATA = ROOT / "tests/data"
COMMAND = [sys.executable, "-m", "builder"]


ROWS, DEPTH = 4, 32


def write_recipe(
    extra="", *, models="chime.tflite", artifacts="wheel: {python: 3.11}", name="demo"
):
    path = Path(f"{name}.yaml")
    text = f"name: {name}\nmodels: {models}\nartifacts:\n  {artifacts}\n{extra}"
    path.write_text(text, encoding="utf-8")
    return path


def one_op_model(path, op, version=1, tensor_type="float32", unused_codes=(), constants=()):
    graph = Graph()
    inputs = [graph.input(Tensor("x", (1, 4), tensor_type)), *map(graph.constant, constants)]
    graph.op(op, inputs, Tensor("y", (1, 4), tensor_type), version)
    Path(path).write_bytes(write_model([graph], unused_codes))
    return Path(path)


def dense_model(weights):
    """Every one of these says that it is version 1, as ai-edge-quantizer's models do."""
    graph = Graph()
    source = graph.input(Tensor("x", (1, DEPTH)))
    scales = graph.constant(np.ones((ROWS, 1), np.float16))
    stored = {
        "float": {"type": "float32", "data": bytes(4 * ROWS * DEPTH)},
        "channel": {"type": "int8", "data": bytes(ROWS * DEPTH), "scale": [1.0] * ROWS},
        "block": {"type": "int4", "data": bytes(ROWS * DEPTH // 2), "blocks": Blocks(scales, 32)},
        "text": {"type": "string"},
    }
    matrix = graph.add(Tensor("w", (ROWS, DEPTH), **stored[weights]))
    result = Tensor("y", (1, ROWS))
    graph.op("FULLY_CONNECTED", [source, matrix, ABSENT], result, FullyConnectedOptions={})
    path = Path(f"{weights}.tflite")
    path.write_bytes(write_model([graph]))
    return path


def run(*arguments, expect=0, **options):
    """The command, in a process of its own."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == expect, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def build(*arguments, **options):
    """The manifest of a build that succeeds."""
    return json.loads(run("build", "--json", *arguments, **options).stdout)["builds"][0]


def checks_of(manifest, prefix=""):
    checks = [check for artifact in manifest["artifacts"] for check in artifact["checks"]]
    return [check for check in checks if check["name"].startswith(prefix)]


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", str(folder), *identity, *arguments]
    return subprocess.check_output(command, text=True).strip()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for_port(port, is_alive):
    while True:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert is_alive()
        time.sleep(0.2)
