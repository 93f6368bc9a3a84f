"""A library is read as its loader reads it, and no file can make that take long."""

import io
import struct
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given
from hypothesis import strategies as st

from builder.artifacts.packing import zip_bytes
from builder.support.errors import InputError
from builder.verify.audit.elf import UnreadableElfError, read_build_id, read_elf
from builder.verify.audit.static_library import read_static_libraries
from fake_artifacts import linux_library
from fake_binaries import MACHINES, Symbol, debug_symbols, library, static_library

TOO_MUCH = "more libraries, symbols or dependencies than the audit reads"
SECTIONS_OFFSET_FIELD = 40
SH_INFO_FIELD = 44


def patched(content, offset, layout, value):
    changed = bytearray(content)
    struct.pack_into(layout, changed, offset, value)
    return bytes(changed)


def section_of(content, name):
    """Return the offsets of a section's header and of its content."""
    file = ELFFile(io.BytesIO(content))
    header = file["e_shoff"] + file.get_section_index(name) * file["e_shentsize"]
    return header, file.get_section_by_name(name)["sh_offset"]


@pytest.mark.parametrize("machine", MACHINES)
def test_it_reads_what_pyelftools_reads_from_the_sections(machine):
    content = linux_library("free", machine=machine, soname="liba.so", runpath="$ORIGIN:/lib")
    file = ELFFile(io.BytesIO(content))
    elf = read_elf(content)
    names = [symbol.name for symbol in file.get_section_by_name(".dynsym").iter_symbols()]
    assert (elf.machine, elf.bits) == (file["e_machine"], file.elfclass)
    assert [(each.name, each.version) for each in elf.imports] == [
        ("memcpy", "GLIBC_2.17"),
        ("free", None),
    ]
    assert elf.exports == set(names[3:])
    assert (elf.soname, elf.needed, elf.runpath) == ("liba.so", ("libc.so.6",), ("$ORIGIN", "/lib"))


@pytest.mark.parametrize("hash_style", ["gnu", "sysv"])
@pytest.mark.parametrize("exports", [[], ["a"], ["a", "b", "c"]])
def test_the_symbols_are_counted_from_either_hash_table(hash_style, exports):
    elf = read_elf(library(imports=["x", "y"], exports=exports, hash_style=hash_style))
    assert ([symbol.name for symbol in elf.imports], elf.exports) == (["x", "y"], set(exports))


@pytest.mark.parametrize("sections_offset", [0, 7, 2**63])
def test_section_headers_do_not_matter(sections_offset):
    content = linux_library(build_id=b"\1\2\3\4")
    odd = patched(content, SECTIONS_OFFSET_FIELD, "<Q", sections_offset)
    assert read_elf(odd) == read_elf(content)
    assert read_build_id(odd) == "01020304"


def test_a_huge_count_of_versions_is_ignored_as_the_loader_ignores_it(cli):
    content = linux_library()
    header, _ = section_of(content, ".gnu.version_r")
    Path("lib.so").write_bytes(patched(content, header + SH_INFO_FIELD, "<I", 2**32 - 1))
    assert cli("verify", "lib.so").code == 0


def test_a_count_that_the_file_cannot_hold_is_damage():
    content = linux_library(hash_style="sysv")
    _, table = section_of(content, ".hash")
    with pytest.raises(UnreadableElfError, match="runs past its end"):
        read_elf(patched(content, table + 4, "<I", 2**32 - 1))


def test_symbols_that_share_one_long_name_are_refused():
    content = bytearray(library(exports=["x" * 1_000_000, *map(str, range(200))]))
    _, table = section_of(bytes(content), ".dynsym")
    for number in range(1, 200):
        struct.pack_into("<I", content, table + 24 * number, number)
    with pytest.raises(InputError, match=TOO_MUCH):
        read_elf(bytes(content))


def test_the_libraries_of_an_archive_share_one_limit(cli):
    Path("many.zip").write_bytes(zip_bytes({f"lib{n}.so": library() for n in range(2500)}))
    result = cli("verify", "many.zip")
    assert result.code == 2
    assert TOO_MUCH in result.err


def test_a_static_library_gives_its_global_symbols():
    symbols = [Symbol("own", 1), Symbol("hidden", 1, file="a.c"), Symbol("used", 0, section="")]
    code = read_static_libraries([static_library(b"odd", debug_symbols(symbols))])
    assert (code.machines, code.defined, code.referenced) == ({"EM_AARCH64"}, {"own"}, {"used"})


@pytest.mark.parametrize("size", [b"-60", b"", b"9999999999", b"1e3"])
def test_a_member_with_a_damaged_size_is_unreadable(size):
    with pytest.raises(UnreadableElfError, match="its size is damaged"):
        read_static_libraries([b"!<arch>\n" + bytes(48) + size.ljust(10) + b"`\n"])


def test_a_static_library_with_too_many_members_is_refused():
    with pytest.raises(InputError, match=TOO_MUCH):
        read_static_libraries([static_library(*[b""] * 100_001)])


@given(
    st.sampled_from(["aarch64", "armv7l", "s390x"]),
    st.dictionaries(st.integers(0, 1500), st.sampled_from([0, 1, 127, 255]), max_size=6),
)
def test_damage_raises_only_the_readers_own_error(machine, new_bytes_by_offset):
    content = linux_library(machine=machine, build_id=b"1234", rpath="$ORIGIN")
    damaged = bytes(new_bytes_by_offset.get(offset, byte) for offset, byte in enumerate(content))
    try:
        elf = read_elf(damaged)
    except UnreadableElfError:
        return
    assert len(elf.imports) + len(elf.exports) < len(content) / 16
