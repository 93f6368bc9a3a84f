"""Static libraries and the C++ API, as programs that Debian's own cross GCC compiles use them."""

import shutil
import subprocess
from pathlib import Path

import pytest

from board_programs import places_proved
from builder.workflows.plan import plan_recipe
from cross_gcc import CrossGcc
from helpers import DATA, EXAMPLES, build
from sboms import ALWAYS_LINKED, Sbom

pytestmark = pytest.mark.usefixtures("project", "image")

OPTIONS = {"static": "{link: static}", "cpp": "{cpp: true}", "both": "{link: static, cpp: true}"}


@pytest.fixture(scope="module")
def builds(tmp_path_factory, image):
    """Give the manifest and the models for each of `OPTIONS`."""
    folder = tmp_path_factory.mktemp("libraries")
    shutil.copytree(EXAMPLES / "models", folder, dirs_exist_ok=True)
    made = {}
    for name, options in OPTIONS.items():
        recipe = folder / f"{name}.yaml"
        recipe.write_text(
            f"name: {name}\nmodels: '*.tflite'\nartifacts: {{c_library: {options}}}\n"
        )
        made[name] = build(recipe, "--out", folder), plan_recipe(recipe).runtime.models
    return made


@pytest.mark.parametrize(
    ("name", "runner"), [("static", "runner.c"), ("cpp", "runner.cc"), ("both", "runner.cc")]
)
def test_a_program_links_with_one_flag_and_matches_the_reference(builds, engine, name, runner):
    manifest, models = builds[name]
    assert CrossGcc(manifest).statuses(runner, models, engine) == ["passed"] * 2 * len(models)


def test_a_static_library_is_one_archive_and_says_what_it_holds(builds):
    manifest, _ = builds["static"]
    CrossGcc(manifest)
    assert [path.name for path in Path("sdk/lib").glob("lib*")] == ["libtensorflowlite_c.a"]
    assert Path("sdk/share/tensorflowlite_c/licenses/musl.txt").exists()
    held = set(Sbom.in_folder(manifest["folder"]).held_by(".tar.gz"))
    assert held >= ALWAYS_LINKED | {"musl", "xnnpack"}


@pytest.mark.parametrize("name", ["cpp", "both"])
def test_the_rest_of_the_cpp_api_works(builds, name):
    manifest, _ = builds[name]
    assert "C++, aarch64 under qemu" in places_proved(manifest)
    gcc = CrossGcc(manifest)
    gcc.link(DATA / "cpp_program.cc")
    output = gcc.run("person_float.tflite")
    assert "Interpreter has 1 subgraphs" in output
    assert output.endswith("caught 2.14.1\n")


@pytest.mark.parametrize("tool", ["cmake", "pkg-config"])
@pytest.mark.parametrize(
    ("name", "source"), [("static", "odd_address.c"), ("cpp", "cpp_program.cc")]
)
def test_a_project_finds_the_library(builds, tool, name, source):
    gcc = CrossGcc(builds[name][0])
    shutil.copy(DATA / source, source)
    language, compiler = ("CXX", "g++") if name == "cpp" else ("C", "gcc")
    Path("CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.16)\nproject(app {language})\n"
        f"find_package(tensorflowlite_c CONFIG REQUIRED)\nadd_executable(program {source})\n"
        "target_link_libraries(program tensorflow::tensorflowlite_c)\n"
    )
    script = {
        "cmake": (
            f"cmake -DCMAKE_{language}_COMPILER={gcc.triple}-{compiler}"
            " -DCMAKE_PREFIX_PATH=$PWD/sdk . && cmake --build ."
        ),
        "pkg-config": (
            f"export PKG_CONFIG_PATH=sdk/lib/pkgconfig && {gcc.triple}-{compiler} {source}"
            " -o program $(pkg-config --cflags --libs tensorflowlite_c)"
        ),
    }[tool]
    subprocess.run(script, shell=True, check=True)
    assert gcc.run("person_float.tflite", "0").strip()[-1].isdigit()
