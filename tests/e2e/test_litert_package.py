"""A wheel under the name ai-edge-litert, from its build to a program that imports it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from helpers import DATA, checks_of, run, write_recipe
from model_writer import Blocks, Graph, Tensor, write_model
from port_models import NUMBERS_THAT_JAVA_LACKS, passing_model
from sboms import Sbom

pytestmark = pytest.mark.usefixtures("project", "image")


def write_blockwise_model():
    graph = Graph("weights")
    scales = graph.constant(np.array([[0.5], [2]], np.float16))
    packed = bytes([0x21, 0xF8] * 16)
    graph.outputs = [
        graph.add(Tensor("w", (2, 32), "int4", data=packed, blocks=Blocks(scales, 32)))
    ]
    Path("blocks.tflite").write_bytes(write_model([graph]))
    return "blocks.tflite"


def test_pip_takes_it_for_the_stock_package_and_programs_run_on_it():
    # The other models have no ops, so this is the runtime that test_sharing.py compiles too.
    models = ["chime.tflite", write_blockwise_model()]
    models += [str(passing_model(name)) for name in NUMBERS_THAT_JAVA_LACKS]
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    wheel = f"wheel: {{package: ai_edge_litert, archs: {os.uname().machine}, python: {python}}}"
    write_recipe("runtime: {xnnpack: false}", name="bell", models=models, artifacts=wheel)
    run("nightly", ".", "--out", "store")

    build = Path("store/bell/latest")
    manifest = json.loads((build / "manifest.json").read_text())
    for check in checks_of(manifest):
        # The reference cannot set an int2 input.
        has_no_reference = check["name"].startswith("outputs of int2.tflite")
        assert check["status"] == ("skipped" if has_no_reference else "passed"), check
    (file,) = build.glob("ai_edge_litert-2.4.1+bell.*.whl")
    assert "as ai_edge_litert.interpreter" in run("verify", file).stdout
    run("check", file, "chime.tflite")
    run("check", file, "person_float.tflite", expect=5)
    assert "tensorflow" in Sbom.in_folder(build).held_by(file.name)

    index = f"--index-url={Path('store/bell/simple').absolute().as_uri()}"
    pip = [sys.executable, "-m", "pip", "--isolated", "install", "--no-deps", index]
    subprocess.run([*pip, "--target=site", "ai-edge-litert==2.4.1"], check=True)
    program = [sys.executable, DATA / "litert_program.py"]
    subprocess.run(program, env=os.environ | {"PYTHONPATH": "site"}, check=True)
