"""No name of a class or a port may keep the generated C++ from compiling."""

import shutil
import subprocess
from pathlib import Path

import pytest

from builder.artifacts.aot.accessors import accessor_names
from builder.artifacts.aot.sources import library_header, render
from builder.compile.workspaces.xla_code import schedule_source
from builder.guest.tensorflow_messages import XlaBuffer, XlaLayout
from builder.models.summary import EntryPoint, Port
from builder.planning.cpp_names import class_clash
from builder.prepare.conversion.xla_model import XlaModel
from builder.support.folders import NATIVE
from builder.toolchain.platforms import PLATFORMS
from builder.workflows.plan import plan_recipe
from helpers import write_recipe

pytestmark = pytest.mark.usefixtures("project")
needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")

PLATFORM = PLATFORMS["linux-x86_64"]


def port(name, *shape):
    return Port(name, "float32", shape, shape)


def recipe_for(*models):
    """Each model is the stem of a file, or a stem and the class that the recipe states."""
    entries = []
    for model in models:
        stem, _, stated = model.partition(" as ")
        Path(f"{stem}.pb").write_bytes(b"\n\x01x")
        entries.append(f"{{path: {stem}.pb, class: {stated} }}")
    return write_recipe(models=f"[{', '.join(entries)}]", artifacts="aot")


def compiler_errors(sources, ports):
    """Compile the header, each model's source and the runner, around an empty schedule."""
    layout = XlaLayout(
        buffers=[XlaBuffer("memory", 0)],
        memory_bytes=64,
        arguments=[0] * len(ports),
        results=[0] * len(ports),
        declarations=[],
        schedule="",
    )
    entry = EntryPoint(None, ports, ports)
    layouts = {PLATFORM.name: layout}
    models = [XlaModel(source, entry, layouts, Path(), 0, None, None) for source in sources]
    Path("library.h").write_bytes(library_header("demo", models, PLATFORM))
    schedule = schedule_source(layout, "demo", "none")
    programs = [
        ("c++11", render("runner.cc", classes={source.cpp_class: ports for source in sources})),
        ("gnu++17", render("model.cc", model=models[0], layout=layout, schedule=schedule)),
    ]
    command = ["g++", "-fsyntax-only", "-w", "-I.", f"-I{NATIVE}/slim", "-xc++", "-"]
    return "".join(
        subprocess.run([*command, f"-std={std}"], input=text, capture_output=True, text=True).stderr
        for std, text in programs
    )


@needs_compiler
def test_awkward_names_compile():
    classes = {
        "run": "RunModel2",
        "run_model": "RunModel",
        "EOF": "EOFModel",
        "NULL": "NULLModel",
        "FILE": "FILEModel",
        "CHECK": "CHECKModel",
        "eigen": "EigenModel",
        "CNN": "CNN",
        "result": "Result",
        "make_calls": "MakeCalls",
        "my_net": "MyNet",
        "my-net": "MyNetModel",
        "audio": "AudioModel",
        "a as Audio::Wake": "Audio::Wake",
        "b as Run::time": "Run::time",
        "c as arg_x_count": "arg_x_count",
    }
    sources = plan_recipe(recipe_for(*classes)).tensorflow_models
    assert [source.cpp_class for source in sources] == list(classes.values())
    ports = (port("x", 2), port("x_size"), port("x_data"), port("data", 4), port("x", 2, 2))
    assert compiler_errors(sources, ports) == ""


@needs_compiler
def test_the_compiler_would_notice_a_clash():
    stated = write_recipe(models="{path: m.pb, class: Run}")
    Path("m.pb").write_bytes(b"\n\x01x")
    assert "error" in compiler_errors(plan_recipe(stated).tensorflow_models, (port("x"),))


def test_an_accessor_is_renamed_only_if_it_clashes():
    ports = [port("x", 2), port("x_size"), port("x_data", 3), port("data", 4)]
    names = ["arg_x", "arg_x_size_2", "arg_x_data", "arg_data_2"]
    assert accessor_names("arg", ports, "Model") == names


@pytest.mark.parametrize(
    ("models", "reason"),
    [
        (["m as a::Run"], "every class has a member named Run"),
        (["m as arg0_size"], "every class has a member named arg0_size"),
        (["m as union::Model"], "union is a keyword"),
        (["m as a::errno"], "errno is a macro"),
        (["m as linux::Model"], "linux is a macro"),
        (["m as random::Forest"], "the C library declares random"),
        (["m as tflite_builder::aot::Buffer"], "uses the name tflite_builder"),
        (["m as Net", "n as Net::Small"], "both a class and a namespace"),
        (["m as a::B", "n as a_B"], "several models have the class a::B"),
    ],
)
def test_a_stated_class_that_clashes_is_refused(cli, models, reason):
    result = cli("plan", recipe_for(*models))
    assert (result.code, reason in result.err) == (2, True), result.err


@pytest.mark.parametrize("name", ["foo::bar::MatMulComp", "a::FILE", "CHECK::Model", "Model"])
def test_a_name_is_free_outside_the_scope_in_which_it_is_taken(name):
    assert class_clash(name, []) is None
