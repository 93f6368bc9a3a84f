"""Models, their data, recipes and lock files are read within bounds, however they are damaged."""

import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from builder.formats.lock_file import read_lock
from builder.formats.manifest import Manifest
from builder.formats.op_list import OpList
from builder.models import mapped_file
from builder.models.model import Model
from builder.models.npz_file import NpzFile
from builder.models.reader import read_model
from builder.models.test_data import read_test_data
from builder.support.errors import InputError
from builder.support.units import MIB
from builder.verify.proof.cases import candidate_cases, require_cases
from builder.workflows.plan import plan_recipe
from fuzz.containers import write_zip
from fuzz.readers import npy_file
from helpers import one_op_model, write_recipe
from model_writer import Graph, Tensor, write_model

pytestmark = pytest.mark.usefixtures("project")


def model_taking(shape, tensor_type="float32", path="m.tflite", inputs=1, name="x"):
    graph = Graph()
    sources = [graph.input(Tensor(name, shape, tensor_type)) for _ in range(inputs)]
    graph.op("RESHAPE", sources[:1], Tensor("y", shape, tensor_type))
    Path(path).write_bytes(write_model([graph]))
    return Path(path)


def peak_bytes_of(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("file_count", [1, 6])
@pytest.mark.parametrize("stored_type", ["float32", "float64"])
def test_a_plan_and_the_start_of_a_build_hold_no_test_data(file_count, stored_type):
    values = np.zeros((1, 6 * MIB // np.dtype(stored_type).itemsize), stored_type)
    for number in range(file_count):
        np.savez(f"{number}.npz", x=values, y=values)
    entries = [
        f"{{path: {model_taking(values.shape, path=f'{number}.tflite')}, "
        f"test_data: {number % file_count}.npz}}"
        for number in range(6)
    ]
    plan_recipe(write_recipe())  # This loads the modules and tables that any plan needs.
    recipe = write_recipe(models=f"[{', '.join(entries)}]")

    def start_a_build():
        for model in plan_recipe(recipe).runtime.models:
            model.identity()
            require_cases(model)

    assert peak_bytes_of(start_a_build) < Path("0.npz").stat().st_size / 2


def test_a_file_that_models_share_is_read_once(monkeypatch):
    np.savez("d.npz", x=np.zeros((1, 4)), y=np.zeros((1, 4)))
    for number in range(3):
        one_op_model(f"m{number}.tflite", "NEG")
    names_read = []
    pieces = NpzFile.pieces
    monkeypatch.setattr(
        NpzFile, "pieces", lambda file, name: names_read.append(name) or pieces(file, name)
    )
    plan_recipe(write_recipe(models="{path: m?.tflite, test_data: d.npz}"))
    assert names_read == ["x", "y"]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    "arrange", [np.asarray, np.asfortranarray, lambda array: array.astype(">i8")]
)
def test_arrays_of_several_pieces_load_as_numpy_wrote_them(save, arrange):
    values = np.arange(2 * 3 * 50_000).reshape(2, 3, 50_000)
    save("d.npz", x=arrange(values), y=arrange(-values))
    cases = read_test_data(Path("d.npz"), read_model(model_taking((3, 50_000)))).load_cases()
    assert np.array_equal([case.inputs[0][1] for case in cases], values)
    assert np.array_equal([case.expected[0][1] for case in cases], -values)


def test_single_values_and_texts_stay_arrays():
    np.savez("d.npz", x=["a", "é"], y=[b"b", b"c"])
    _, case = read_test_data(Path("d.npz"), read_model(model_taking((), "string"))).load_cases()
    [(_, text)] = case.inputs
    assert (text.shape, text.item()) == ((), "é".encode())


def npz_claiming(shape, descr="<f4", data=b""):
    array = npy_file(repr({"descr": descr, "fortran_order": False, "shape": shape}), data)
    return write_zip({"x.npy": array, "y.npy": array})


SOUND = npz_claiming((1, 4), data=bytes(16))
DAMAGED = {
    "a vast shape": npz_claiming((200_000_000, 1, 4)),
    "a shape past 64 bits": npz_claiming((2**64, 1, 4)),
    "a vast empty shape": npz_claiming((10**12, 0, 4)),
    "a vast type": npz_claiming((1, 4), "|S2000000000"),
    "objects": npz_claiming((1, 4), "|O", bytes(32)),
    "an unfinished header": write_zip({"x.npy": npy_file("{'descr': (", b"")}),
    "a vast header": write_zip({"x.npy": b"\x93NUMPY\2\0\xff\xff\xff\xff"}),
    "a password": SOUND.replace(b"PK\1\2\x14\3\x14\0\0", b"PK\1\2\x14\3\x14\0\1"),
    "a later zip version": SOUND.replace(b"PK\1\2\x14\3\x14", b"PK\1\2\x14\3\xff"),
    "a member with no name": write_zip({"": b""}),
    "a truncation": SOUND[:-30],
}


@pytest.mark.parametrize("name", DAMAGED)
@pytest.mark.parametrize("entry", ["m.tflite, test_data", "g.pb, calibration"])
def test_a_damaged_npz_is_refused_by_name(cli, entry, name):
    one_op_model("m.tflite", "NEG")
    Path("g.pb").write_bytes(b"graph")
    Path("d.npz").write_bytes(DAMAGED[name])
    result = cli("plan", write_recipe(models=f"{{path: {entry}: d.npz}}"))
    assert (result.code, "d.npz is not an .npz file" in result.err) == (2, True)


def test_a_plan_notices_damage_in_the_last_value():
    values = np.zeros((1, 300_000), np.float32)
    np.savez("d.npz", x=values, y=values)
    content = bytearray(Path("d.npz").read_bytes())
    content[content.index(b"PK\1\2") - 1] = 1
    Path("d.npz").write_bytes(content)
    with pytest.raises(InputError, match="CRC"):
        read_test_data(Path("d.npz"), read_model(model_taking(values.shape)))


def test_empty_cases_are_counted_too():
    Path("d.npz").write_bytes(npz_claiming((10**8, 0)))
    with pytest.raises(InputError, match="more than 100,000 cases"):
        read_test_data(Path("d.npz"), read_model(model_taking((0,))))


@pytest.mark.parametrize("damage", ["password", "method", "truncation"])
def test_a_damaged_keras_file_is_refused(cli, damage):
    with zipfile.ZipFile("m.keras", "w") as archive:
        archive.writestr("config.json", "{}")
        archive.filelist[0].flag_bits |= damage == "password"
        archive.filelist[0].compress_type = zipfile.ZIP_LZMA if damage == "method" else 0
    if damage == "truncation":
        Path("m.keras").write_bytes(Path("m.keras").read_bytes()[:-10])
    result = cli("plan", write_recipe(models="m.keras"))
    assert (result.code, "truncated or corrupt" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("shape", "inputs"), [((1,) * 70, 1), ((0, *[2**30] * 3), 1), ((2**28,), 1), ((2**26,), 9)]
)
def test_inputs_that_cannot_be_made_are_refused_before_any_is(shape, inputs):
    model = Model("m", read_model(model_taking(shape, inputs=inputs)))

    def refuse():
        with pytest.raises(InputError, match="the proof cannot make one"):
            candidate_cases(model)

    assert peak_bytes_of(refuse) < MIB


@pytest.mark.parametrize(
    ("limit", "what"),
    [
        ("MAX_TABLES", "tensors, nodes and buffers"),
        ("MAX_NUMBERS", "operands and dimensions"),
        ("MAX_PORTS", "inputs and outputs"),
        ("MAX_BYTES_OF_NAMES", "bytes of names"),
    ],
)
def test_each_limit_on_a_model_is_named(monkeypatch, limit, what):
    monkeypatch.setattr(mapped_file, limit, 10)
    with pytest.raises(InputError, match=f"more than 10 {what}"):
        read_model(model_taking((1,), inputs=11))


def test_a_vast_name_in_a_model_is_refused():
    with pytest.raises(InputError, match="bytes in one name"):
        read_model(model_taking((1,), name="n" * 20_000))


@pytest.mark.parametrize("anchored", ["{}", "[{}]"])
def test_aliases_of_long_text_are_refused(cli, anchored):
    extra = f"x-a: &a {anchored.format('n' * 100_000)}\nx-b: [{'*a, ' * 20}]"
    assert "more than 1,000,000 characters" in cli("plan", write_recipe(extra)).err


@pytest.mark.parametrize(
    "text",
    [
        "ref: 2020-13-45",
        "ref: !!bool maybe",
        "[" * 1100,
        "#" * 20_000,
        "a0: &a0 {k: v}\n"
        + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)),
    ],
    ids=["a date", "a tag", "nesting", "size", "merges"],
)
def test_a_damaged_lock_file_is_refused(text):
    Path("r.lock").write_text(text)
    with pytest.raises(InputError, match="--update-lock"):
        read_lock(Path("r.lock"), "fork", "HEAD")


@pytest.mark.parametrize(("stored", "key"), [(OpList, "ops"), (Manifest, "artifacts")])
def test_a_stored_list_is_read_only_up_to_its_first_bad_item(stored, key):
    with pytest.raises(ValidationError) as invalid:
        stored.model_validate({key: [{}] * 1000})
    assert invalid.value.error_count() < 50
