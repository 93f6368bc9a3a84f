"""Makes an input for each reader: some files, and the command that reads them."""

import io
import json
import struct
import zipfile
from functools import cache
from pathlib import PurePosixPath
from random import Random
from typing import NamedTuple

import numpy as np
import yaml

import fake_artifacts
from fake_binaries import JAVA_PACKAGE, Symbol, debug_symbols, java_class
from fuzz import containers
from fuzz.containers import mutated_tar, mutated_zip, write_ar, write_tar, write_zip
from fuzz.mutations import as_bytes, mutate_bytes, mutate_data, mutate_yaml
from helpers import ROOT
from model_writer import Graph, Tensor, write_model

RELEASED = ROOT / "tests/released/4235a2b"
OP_LIST = "META-INF/tflite-builder-ops.json"
JNI_LIBRARY = f"jni/arm64-v8a/{fake_artifacts.JNI_LIBRARY}"


class Link(NamedTuple):
    target: str


class Input(NamedTuple):
    files: dict  # Each path has its content, or a `Link`.
    arguments: list


@cache
def released(name):
    return (RELEASED / name).read_bytes()


@cache
def members_of(kind):
    """Return a sound artifact's name and files."""
    artifact = getattr(fake_artifacts, kind)()
    with zipfile.ZipFile(io.BytesIO(artifact.content)) as archive:
        return artifact.name, {name: archive.read(name) for name in archive.namelist()}


@cache
def c_library_members():
    return {
        "lib/libc_api.so": fake_artifacts.linux_library(),
        "include/tensorflow/lite/c/c_api.h": b'#include "tensorflow/lite/c/c_api.h"\n',
    }


@cache
def one_op_model(tensor_type="float32"):
    graph = Graph("serve")
    source = graph.input(Tensor("x", (-1, 4), tensor_type))
    graph.op("RESHAPE", [source], Tensor("y", (-1, 4), tensor_type))
    return write_model([graph])


def verifying(name, content):
    return Input({name: content}, ["verify", name])


def recipe_of(models, extra=""):
    return as_bytes(
        f"name: demo\nartifacts: {{wheel: {{python: 3.11}}}}\nmodels: {models}\n{extra}"
    )


def mutated_elf(random, content):
    """Aim at the headers of the file, of its segments and of its sections."""
    segments, sections = struct.unpack_from("<QQ", content, 32)
    segment_count, _, section_count = struct.unpack_from("<HHH", content, 56)
    fields = [(4, 1), (5, 1), (16, 2), (18, 2), (32, 8), (40, 8), (48, 4)]
    fields += [(offset, 2) for offset in range(52, 64, 2)]
    for start in range(segments, segments + 56 * segment_count, 56):
        fields += [(start, 4), (start + 4, 4), *((start + at, 8) for at in range(8, 56, 8))]
    for start in range(sections, sections + 64 * section_count, 64):
        fields += [(start + at, 4) for at in (0, 4, 40, 44)]
        fields += [(start + at, 8) for at in (8, 24, 32, 56)]
    return mutate_bytes(random, content, fields)


def elf(random):
    if random.random() < 0.3:
        return verifying("lib.so", mutated_elf(random, c_library_members()["lib/libc_api.so"]))
    name, members = members_of(random.choice(("wheel", "aar", "jar")))
    library = next(path for path in members if path.endswith(".so"))
    content = members[library]
    if library == JNI_LIBRARY:
        content = fake_artifacts.android_library(android_api=21, build_id=b"12345678")
    return verifying(name, write_zip(members | {library: mutated_elf(random, content)}))


def ar(random):
    object_file = debug_symbols([Symbol("run", 8), Symbol("memcpy", 0, section="")])
    objects = {"/": bytes(4), "//": b"long_name.o/\n", "a.o/": object_file, "/0": object_file}
    contents = {"name": "a", "version": "1", "platform": "linux-aarch64", "outputs": {"A": []}}
    library = write_ar(objects)
    roll = random.random()
    if roll < 0.5:
        library = write_ar(objects | {"a.o/": mutated_elf(random, object_file)})
    elif roll < 0.7:
        size = random.choice(("0", "1", "-1", "-60", "-61", "9999999999", "", "x", "1_0", "+4"))
        library = write_ar(objects, {random.choice(list(objects)): size})
    elif roll < 0.9:
        library = mutate_bytes(random, library)
    else:
        contents = mutate_data(random, contents)
    members = {"lib/liba_aot.a": library, "tflite-builder-aot.json": json.dumps(contents).encode()}
    return verifying("a.tar.gz", write_tar(members))


def zip_archive(random):
    name, members = members_of(random.choice(("wheel", "aar", "jar")))
    if random.random() < 0.25:
        # This reaches the readers of RECORD and of AndroidManifest.xml.
        member = random.choice([path for path in members if not path.endswith((".so", ".py"))])
        return verifying(name, write_zip(members | {member: mutate_bytes(random, members[member])}))
    return verifying(name, mutated_zip(random, members))


def tar_archive(random):
    return verifying("c-linux-aarch64.tar.gz", mutated_tar(random, c_library_members()))


def nested(random):
    name, members = members_of("aar")
    classes = fake_artifacts.class_files()
    roll = random.random()
    if roll < 0.004:
        bomb = containers.deflated_zeros(random.choice((300, 500)))
        jars = {f"libs/{number}.jar": write_zip({str(number): bomb}) for number in range(4)}
    elif roll < 0.7:
        jars = {random.choice(("classes.jar", "libs/a.jar")): mutated_zip(random, classes)}
    elif roll < 0.9:
        jars = {"libs/a.jar": mutated_tar(random, classes)}
    else:
        jars = {"libs/a.jar": write_zip({"libs/b.jar": mutated_zip(random, members)})}
    return verifying(name, write_zip(members | jars))


def class_file(random):
    name, members = members_of("jar")
    path = f"{JAVA_PACKAGE}Wrapper.class"
    uses = ["[Lorg/tensorflow/lite/Tensor;", "[" + "L" * random.choice((1, 1, 1, 60_000))]
    content = java_class(path.removesuffix(".class"), ["plain"], ["run_it"], uses)
    # The counts and the indexes are after the magic number, and after the constants.
    offsets = [4, 6, 8, *range(len(content) - 30, len(content), 2)]
    content = mutate_bytes(random, content, [(offset, 2) for offset in offsets], "big")
    return verifying(name, write_zip(members | {path: content}))


def npy_file(header, data, version=1):
    text = as_bytes(header)
    length = len(text).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + text + data


_NPY_SHAPES = (
    *((), (0,), (-1, 4), (True, 4), (1,) * 70, (2**31, 1, 4), (2**62, 4), (2**64,), (10**9, 0, 4)),
    *((10**8, 1, 4), (8,), (2, 4), (2, 1, 4), (1, 2, 4), (0, 4), [2, 4], None, (2.0, 4)),
)
_NPY_TYPES = (
    *("<f4", ">f4", "<i4", "<U1", ">U1", "|S4", "|V4", "|O", "|S0", "<U0", "<M8[s]", "<c8", "|b1"),
    *("|S2000000000", "(99999,99999)f4", "2<f2", "f4,f4", [("a", "<f4")], [], ("<f4",), "", 4, "T"),
)


def npz(random):
    header = {"descr": "<f4", "fortran_order": False, "shape": (2, 1, 4)}
    data = np.arange(8, dtype="<f4").tobytes()
    sound = npy_file(repr(header), data)
    roll = random.random()
    if roll < 0.35:
        content = mutated_zip(random, {"x.npy": sound, "y.npy": sound})
    elif roll < 0.55:
        content = write_zip(
            {"x.npy": mutate_bytes(random, sound, [(6, 1), (8, 2)]), "y.npy": sound}
        )
    else:
        changes = {"descr": _NPY_TYPES, "shape": _NPY_SHAPES, "fortran_order": (True, 1)}
        for key in random.sample(list(changes), random.choice((1, 1, 2))):
            header[key] = random.choice(changes[key])
        changed = npy_file(repr(header), random.choice((data, data, b"")), random.randint(1, 3))
        content = write_zip({"x.npy": changed, "y.npy": random.choice((changed, sound))})

    if random.random() < 0.25:
        entry = "[{path: m.pb, quantize: int8, calibration: d.npz}]"
        files = {"m.pb": b"graph"}
    else:
        entry = "[{path: m.tflite, test_data: d.npz}]"
        files = {"m.tflite": one_op_model(random.choice(("float32", "int32", "string")))}
    return Input(files | {"d.npz": content, "r.yaml": recipe_of(entry)}, ["plan", "r.yaml"])


def keras(random):
    content = mutated_zip(random, {"config.json": b"{}", "model.weights.h5": bytes(200)})
    return Input({"m.keras": content}, ["init", "m.keras", "--out", "-"])


def flatbuffer(random):
    content = released(
        f"project/models/{random.choice(('chime', 'chime', 'custom', 'tanh_int8'))}.tflite"
    )
    # Offsets and lengths take four bytes, and a vtable's entries take two.
    fields = [(random.randrange(0, len(content), width), width) for width in (2, 4, 4) * 2]
    files = {"m.tflite": mutate_bytes(random, content, fields), "r.yaml": recipe_of("m.tflite")}
    commands = (["inspect", "m.tflite"], ["inspect", "m.tflite", "--json"], ["plan", "r.yaml"])
    return Input(files, random.choice(commands))


def bundle(random):
    model = one_op_model()
    members = {"a.tflite": model, "b.tflite": model, "labels.txt": b"cat"}
    roll = random.random()
    if roll < 0.5:
        content = mutated_zip(random, members)
    elif roll < 0.75:
        content = write_zip(members | {"inner.task": bytes(2) + mutated_zip(random, members)})
    else:
        content = write_zip(members | {"b.tflite": mutate_bytes(random, model)})
    path = random.choice(("m.task", "m.task", "*.task", "m.task/b.tflite", "m.task/inner.task"))
    files = {"m.task": bytes(random.choice((0, 2, 4))) + content, "r.yaml": recipe_of(f"'{path}'")}
    commands = (["inspect", path], ["init", path, "--out", "-"], ["plan", "r.yaml"])
    return Input(files, random.choice(commands))


_RECIPE = {
    "format": 1,
    "name": "demo",
    "version": "1.2.3",
    "models": [
        "*.tflite",
        {"path": "m.tflite", "tolerance": 0.1},
        {"path": "m.pb", "inputs": ["x"], "shapes": {"x": [1, 4]}, "class": "a::B"},
        {"path": "m.pb", "quantize": "float16", "transforms": ["remove_nodes(op=Identity)"]},
    ],
    "artifacts": {
        "wheel": {"archs": ["aarch64"], "python": ["3.11"], "max_size": "1.5MB"},
        "aar": {"min_sdk": 24, "api": "split", "maven": {"group": "a.b", "artifact": "c"}},
    },
    "runtime": {
        "extra_ops": ["GELU"],
        "xnnpack": True,
        "custom_ops": {"Op": {"sources": ["op.cc"], "register": "Register"}},
    },
    "source": {"patches": ["op.cc"], "workspace": "auto"},
    "resources": {"memory": "4g", "jobs": 2},
}


def yaml_recipe(random):
    if random.random() < 0.5:
        content = yaml.dump(mutate_data(random, _RECIPE), Dumper=yaml.SafeDumper).encode()
    else:
        content = mutate_yaml(random, _recipe_text())
    files = {"m.tflite": one_op_model(), "m.pb": b"graph", "op.cc": b"", "r.yaml": content}
    if random.random() < 0.25:
        files |= {"base.yaml": content, "r.yaml": b"extends: base.yaml\nartifacts: {jar: }\n"}
    return Input(files, ["plan", "r.yaml"])


@cache
def _recipe_text():
    return yaml.safe_dump(_RECIPE, default_flow_style=None)


# No pattern and no link leads out of the input's own folder.
_PATTERN_PARTS = (
    *("**", "**", "**", "*", "*", "?", "a", "b", "[ab]", "[!a]*", "[z-a]", "[", ".*", ".", "l*"),
    *("*a" * 30 + "b", "[" * 250, "n" * 300, "é", "\udcff", "**a", "[[:alpha:]]"),
)
_LAST_PARTS = ("*.tflite", "*.tflite", "m.tflite", "**", "*", "", "link0")
_FOLDERS = (".", "a", "b", "a/a", "a/b", ".hidden")


def glob(random):
    files = {f"{folder}/m.tflite": one_op_model() for folder in _FOLDERS}
    files["a" * 100] = b""
    for number in range(random.choice((0, 1, 2, 3, 6))):
        folder = PurePosixPath(random.choice(_FOLDERS))
        target = random.choice((*_FOLDERS, "link0", "m.tflite", "nowhere"))
        files[f"{folder}/link{number}"] = Link("../" * len(folder.parts) + target)
    parts = random.choices(
        _PATTERN_PARTS[: random.choice((8, 99))], k=random.choice((0, 1, 1, 2, 3))
    )
    if random.random() < 0.01:
        parts = [random.choice(("*", "**"))] * 40
    pattern = "/".join([".", *parts, random.choice(_LAST_PARTS)])
    if random.random() < 0.5:
        return Input(files, ["inspect", pattern])
    return Input(files | {"r.yaml": recipe_of(f"'{pattern}'")}, ["plan", "r.yaml"])


def mutated_json(random, content):
    if random.random() < 0.15:
        return mutate_bytes(random, content)
    return json.dumps(mutate_data(random, json.loads(content))).encode()


def op_list(random):
    content = mutated_json(random, released(f"op-lists/jar/{OP_LIST}"))
    roll = random.random()
    if roll < 0.25:
        return verifying("c.tar.gz", write_tar(c_library_members() | {OP_LIST: content}))
    name, members = members_of("aar")
    files = {name: write_zip(members | {OP_LIST: content})}
    if roll < 0.5:
        return Input(files, ["verify", name])
    return Input(
        files | {"m.tflite": released("project/models/tanh.tflite")}, ["check", name, "m.tflite"]
    )


def manifest(random):
    if random.random() < 0.3:
        content = mutated_json(random, released("project/dist/bell/1.0.0/manifest.json"))
        files = {"m.tflite": one_op_model(), "r.yaml": recipe_of("m.tflite")}
        return Input(files | {"dist/demo/0.0.0/manifest.json": content}, ["build", "r.yaml"])
    # Pinning a build draws the store's pages again, from its manifests.
    build = "store/porch/20261226.2-1.0.0"
    files = {
        f"{build}/manifest.json": mutated_json(random, released(f"project/{build}/manifest.json")),
        "store/store.json": released("project/store/store.json"),
        "store/porch/latest": Link(PurePosixPath(build).name),
    }
    return Input(files, ["pin", build])


def lock_file(random):
    lock = {"format": 1, "git": "fork", "ref": "HEAD", "commit": "a" * 40}
    if random.random() < 0.3:
        content = yaml.safe_dump(mutate_data(random, lock)).encode()
    else:
        content = mutate_yaml(random, yaml.safe_dump(lock))
    # The fork is a folder but no repository, so a build that accepts the lock stops soon after.
    recipe = recipe_of("m.tflite", "source: {git: fork}")
    files = {"m.tflite": one_op_model(), "fork/README": b"", "r.yaml": recipe}
    return Input(files | {"r.yaml.lock": content}, ["build", "r.yaml"])


# Each reader has its share of a hundred inputs. The last two take longest.
READERS = {
    "elf": (elf, 12),
    "ar": (ar, 8),
    "zip": (zip_archive, 9),
    "tar": (tar_archive, 9),
    "nested": (nested, 6),
    "class": (class_file, 8),
    "npz": (npz, 10),
    "keras": (keras, 3),
    "flatbuffers": (flatbuffer, 11),
    "bundle": (bundle, 4),
    "yaml": (yaml_recipe, 9),
    "glob": (glob, 4),
    "op-list": (op_list, 4),
    "manifest": (manifest, 2),
    "lock": (lock_file, 1),
}


def make_input(reader, seed):
    make, _share = READERS[reader]
    return make(Random(f"{reader} {seed}"))
