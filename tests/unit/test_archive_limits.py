"""An artifact has one budget, whatever it nests, links or claims in its headers."""

import bz2
import gzip
import lzma
import struct
import tarfile
import tracemalloc
from pathlib import Path

import pytest

from builder.support.errors import InputError
from builder.support.units import MIB
from builder.verify.audit import archive_budget
from builder.verify.audit.archive import read_archive
from builder.verify.audit.class_file import class_allowance, read_class
from fake_artifacts import aar
from fake_binaries import java_class
from fuzz.containers import (
    Deflated,
    deflated_zeros,
    tar_member,
    with_tar_field,
    write_tar,
    write_zip,
)

END = bytes(1024)
SIZE_FIELD = 124


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(archive_budget, "MAX_UNPACKED", 8 * MIB)
    monkeypatch.setattr(archive_budget, "MAX_MEMBERS", 100)


def header_claiming(kind, size):
    return with_tar_field(tar_member("a", kind=kind), SIZE_FIELD, b"%011o\0" % size)


def link(name, target):
    return tar_member(name, kind=tarfile.SYMTYPE, target=target)


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize(
    ("jar", "message"),
    [
        ({"big": deflated_zeros(3)}, "unpacks to more than 8 MiB"),
        (dict.fromkeys(map(str, range(30)), b""), "holds more than 100 files"),
    ],
)
def test_jars_that_are_each_within_the_limit_share_it_with_their_aar(cli, jar, message):
    def verify(jar_count):
        files = {f"libs/{number}.jar": write_zip(jar) for number in range(jar_count)}
        Path("a.aar").write_bytes(aar(files=files | {"assets/a": bytes(3 * MIB)}).content)
        return cli("verify", "a.aar")

    assert verify(1).code == 0
    refused = verify(3)
    assert refused.code == 2
    assert f"a.aar, with the archives inside it, {message}" in refused.err


MEBIBYTE_FILE = tar_member("a", bytes(MIB))
GLOBAL_FIELDS = tarfile.TarInfo.create_pax_global_header({str(key): "" for key in range(40)})
REFUSED = {
    "zip, no name": (write_zip({"": b""}), "has no name"),
    "zip, a dot": (write_zip({".": b""}), "has no name"),
    "zip, a long name": (write_zip({"a/" * 600 + "a": b""}), "path of more than"),
    "zip, one path twice": (write_zip({"a/b": b"", "a\\b": b""}), "repeated path"),
    "zip, a vast directory": (
        write_zip(dict.fromkeys(map(str, range(140)), b""), extra=bytes(65_000)),
        "table of contents of more than 8 MiB",
    ),
    "zip, long input for no output": (
        write_zip({"a": Deflated(bytes(9 * MIB), 0, 0)}),
        "unpacks to more",
    ),
    "zip, a vast op list": (
        write_zip({"tflite-builder-ops.json": deflated_zeros(2)}),
        "more than 1 MiB of",
    ),
    "tar, no name": (write_tar({"": b"a"}), "has no name"),
    "tar, a vast pax header": (header_claiming(tarfile.XHDTYPE, 1 << 32), "over-long headers"),
    "tar, a vast name": (header_claiming(tarfile.GNUTYPE_LONGNAME, 1 << 32), "over-long headers"),
    "tar, chained headers": (header_claiming(tarfile.XHDTYPE, 0) * 200, "over-long headers"),
    "tar, global fields": (GLOBAL_FIELDS + tar_member("a") + END, "over-long headers"),
    "tar, a vast file": (header_claiming(tarfile.REGTYPE, 1 << 32), "unpacks to more"),
    "tar, a negative size": (
        tar_member("a")
        + with_tar_field(tar_member("b", kind=b"V"), SIZE_FIELD, b"\xff" * 10 + b"\xfe\0"),
        "not a readable",
    ),
    "tar, holes": (
        tar_member("a", b"x", pax={"GNU.sparse.map": "0,1", "GNU.sparse.size": str(1 << 32)}) + END,
        "unpacks to more",
    ),
    "tar, links": (
        MEBIBYTE_FILE + b"".join(link(f"link{number}", "a") for number in range(8)) + END,
        "unpacks to more",
    ),
    "gzip, data after the end": (gzip.compress(write_tar({}) + bytes(9 * MIB), 1), "unpacks to"),
    "gzip, empty streams": (gzip.compress(b"") * 200, "more than 100 files"),
    "bzip2, which is slow": (bz2.compress(write_tar({"a": bytes(3 * MIB)})), "unpacks to more"),
    "lzma, a vast dictionary": (b"\x5d\0\0\x80\xff" + b"\xff" * 8 + bytes(99), "not a readable"),
}


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize("name", REFUSED)
def test_an_archive_past_a_limit_is_refused_with_a_remedy(name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=message) as refusal:
        read_archive(content, "the artifact")
    assert refusal.value.remedy


def in_two_streams(content):
    return gzip.compress(content[:700]) + gzip.compress(content[700:]) + bytes(100)


@pytest.mark.parametrize(
    "compress", [bytes, gzip.compress, bz2.compress, lzma.compress, in_two_streams]
)
def test_a_tar_is_read_as_tools_really_write_it(compress):
    long_name = "é/" * 200 + "a"
    large = bytes(range(256)) * 4500
    content = (
        tar_member("./lib/a.so.1", large)
        + link("./lib/a.so", "a.so.1")
        + link("bin/a.so", "../lib/a.so")
        + link("loop", "loop")
        + tar_member(long_name, b"long", pax={"mtime": "1.5"})
        + tar_member("caf\udce9", b"Latin-1")
        + tar_member("holes", b"x", pax={"GNU.sparse.map": "2,1", "GNU.sparse.realsize": "4"})
        + END
    )
    assert read_archive(compress(content), "") == {
        **dict.fromkeys(("lib/a.so.1", "lib/a.so", "bin/a.so"), large),
        long_name: b"long",
        "caf\\xe9": b"Latin-1",
        "holes": b"\0\0x\0",
    }


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_a_member_is_held_only_once(kind):
    if kind == "zip":
        content = write_zip({"a": deflated_zeros(32)})
    else:
        content = gzip.compress(write_tar({"a": bytes(32 * MIB)}), 1)
    tracemalloc.start()
    members = read_archive(content, "")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(members["a"]) == 32 * MIB
    assert peak < 48 * MIB


def test_the_classes_of_an_artifact_share_one_allowance():
    content = java_class("A", [f"method{number}" for number in range(100)])
    allowance = class_allowance()
    allowance.left = 800
    assert len(read_class(content, allowance).methods) == 100
    with pytest.raises(InputError, match="constants and members"):
        read_class(content, allowance)


def test_methods_that_share_a_long_descriptor_do_not_multiply_it():
    one_method = java_class("A", ["run"]).replace(b"\0\3()V", b"\xff\xff" + b"L" * 65_534 + b";")
    # The file ends with the count of methods, the one method, and the count of attributes.
    content = one_method[:-12] + struct.pack(">H", 2000) + one_method[-10:-2] * 2000 + bytes(2)
    tracemalloc.start()
    read = read_class(content, class_allowance())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(read.methods) == 2000
    assert peak < 2 * MIB
