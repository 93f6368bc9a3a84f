"""Builds and proves each platform that has a root of its own, on each of its processors."""

import shutil
from functools import cache
from pathlib import Path

import pytest

from board_programs import BoardProgram, artifact_path, places_proved
from builder.workflows.plan import plan_recipe
from cross_gcc import CrossGcc
from delegate_programs import write_transformer
from helpers import EXAMPLES, build, checks_of, run, write_recipe
from sboms import Sbom

pytestmark = pytest.mark.usefixtures("project")

# Each has the end of its wheel's name, its oldest processors, and its C++ library.
PLATFORMS = {
    "armv7l": ("manylinux_2_34_armv7l.whl", ["cortex-a8", "cortex-a9", "cortex-a7"], "libstdc++"),
    "armv6l": ("-linux_armv6l.whl", ["arm1176"], "libc++"),
    "riscv64": ("manylinux_2_38_riscv64.whl", ["sifive-u54"], "libstdc++"),
    "musl-aarch64": ("musllinux_1_2_aarch64.whl", ["cortex-a53"], "libc++"),
    "musl-x86_64": ("musllinux_1_2_x86_64.whl", ["Nehalem"], "libc++"),
}
MODELS = ("person_float.tflite", "person_int8.tflite", "transformer.tflite")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Build a wheel and a C library for a platform, once."""
    folder = tmp_path_factory.mktemp("boards")
    shutil.copytree(EXAMPLES / "models", folder, dirs_exist_ok=True)

    @cache
    def for_platform(name):
        write_transformer(dense_layout="int8/channel")
        shutil.copy("transformer.tflite", folder)
        recipe = folder / f"{name}.yaml"
        recipe.write_text(
            f"name: {name}\nmodels: [{', '.join(MODELS)}]\n"
            f"artifacts: {{wheel: {{archs: {name}, python: any}}, c_library: {{archs: {name}}}}}\n"
        )
        return build(recipe, "--out", folder)

    return for_platform


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_wheel_and_a_c_library_pass_their_proofs(built, name):
    manifest = built(name)
    wheel_ending, oldest, cpp_library = PLATFORMS[name]
    places = places_proved(manifest)
    assert places >= {f"C, {name} under qemu's {processor}" for processor in oldest}
    on_the_oldest = [each for each in places if each.startswith("Python") and oldest[0] in each]
    assert len(on_the_oldest) == (0 if name == "armv6l" else 1)
    assert all(check["xnnpack"] for check in checks_of(manifest, "runs"))
    assert artifact_path(manifest, "wheel").name.endswith(wheel_ending)

    sbom = Sbom.in_folder(manifest["folder"])
    assert {"libc++", "libstdc++"} & set(sbom.held_by(".whl")) == {cpp_library}
    assert {sbom.composition_of(suffix) for suffix in (".whl", ".tar.gz")} == {"complete"}


@pytest.mark.parametrize("name", PLATFORMS)
@pytest.mark.parametrize("model", MODELS[:2])
def test_a_model_at_an_odd_address_gives_right_answers_or_a_clear_error(built, engine, name, model):
    BoardProgram(built(name), engine).check_odd_addresses(model, PLATFORMS[name][1][0])


def test_verify_knows_the_platform_from_the_file_alone(built):
    report = run("verify", artifact_path(built("musl-x86_64"), "c_library"), "--model", MODELS[0])
    assert "(C, musl-x86_64 under qemu's Nehalem)" in report.stdout


def test_an_armv7l_library_says_that_a_processor_lacks_neon(built, engine):
    output = BoardProgram(built("armv7l"), engine).output(
        MODELS[0], processor="cortex-a7,neon=off,vfp-d32=off"
    )
    assert "this processor lacks neon" in output


@pytest.mark.parametrize(
    ("arch", "cpu", "model"),
    [
        ("armv7l", "cortex-a7", "cortex-a7"),
        ("armv7l", "raspberry-pi-5", "max"),
        ("riscv64", "banana-pi-f3", "rv64,v=true,vlen=256"),
        ("x86_64", "haswell", "Haswell"),
    ],
)
def test_a_tuned_library_passes_its_proof(arch, cpu, model):
    models, library = "person_*.tflite", f"c_library: {{archs: {arch}}}"
    manifest = build(write_recipe(f"runtime: {{cpu: {cpu}}}", models=models, artifacts=library))
    assert places_proved(manifest) == {f"C, {arch} under qemu's {model}"}


@pytest.mark.parametrize("name", ["armv6l", "riscv64", "musl-aarch64"])
def test_a_static_library_passes_its_proof(name):
    library = f"c_library: {{archs: {name}, link: static}}"
    assert len(places_proved(build(write_recipe(models="person_*.tflite", artifacts=library)))) == 2


def test_debians_armhf_gcc_links_the_static_cpp_api(engine):
    library = "c_library: {archs: armv7l, link: static, cpp: true}"
    recipe = write_recipe(models="person_*.tflite", artifacts=library)
    gcc, models = CrossGcc(build(recipe)), plan_recipe(Path(recipe)).runtime.models
    for runner in ("runner.c", "runner.cc"):
        assert gcc.statuses(runner, models, engine) == ["passed"] * 4
