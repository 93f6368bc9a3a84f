"""Finds what Python can import from a wheel, and which libraries its code loads."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from packaging.tags import Tag

from builder.artifacts.wheel.tags import cpython_minor, is_installable, linux_target
from builder.formats.checks import Check, verdict
from builder.verify.audit.archive import Members
from builder.verify.audit.findings import some_of
from builder.verify.audit.libraries import Libraries

STOCK_EXTENSION = "_pywrap_tensorflow_interpreter_wrapper"

# pip installs what is in these folders as if it were at the top of the wheel.
_SITE_FOLDER = re.compile(r"[^/]+\.data/(purelib|platlib)/")
_QUOTED_LIBRARY = re.compile(rb"""["'/]([\w.+-]{1,100}\.so[0-9.]{0,20})["']""")
_SOURCE_BYTES_SEARCHED = 4_000_000

# The suffix of an extension has the machine's name in GNU's spelling.
_CPYTHON_SUFFIX = re.compile(r"\.cpython-(3[0-9]+[a-z]*)(?:-(\w+)-linux-(gnu|musl)\w*)?\.so")
_GNU_MACHINES = {"i686": "i386", "ppc64le": "powerpc64le", "ppc64": "powerpc64"}
_FIRST_PYTHON_TO_NAME_MUSL = 11


def installed_path(member: str) -> str:
    match = _SITE_FOLDER.match(member)
    return member[match.end() :] if match else member


def module_name(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def extension_modules(libraries: Libraries) -> list[str]:
    """Name the libraries that export the entry point which their file's name calls for."""
    starts = ("PyInit_", "PyModExport_", "init")
    return [
        path
        for path, library in libraries.items()
        if any(start + module_name(path) in library.exports for start in starts)
    ]


def interpreter_package(members: Members) -> str | None:
    """Name the package that has the stock `interpreter` module. Wheels name it differently."""
    for path in map(installed_path, members):
        package, _, rest = path.partition("/")
        if rest == "interpreter.py":
            return package
    return None


def loaded_by_ctypes(members: Members, libraries: Libraries) -> list[str]:
    """Name the libraries that are mentioned in a module which uses ctypes to load some."""
    mentioned: set[bytes] = set()
    bytes_left = _SOURCE_BYTES_SEARCHED
    for name, source in members.items():
        if name.endswith(".py") and (b"CDLL" in source or b"LoadLibrary" in source):
            mentioned.update(_QUOTED_LIBRARY.findall(source[:bytes_left]))
            bytes_left = max(0, bytes_left - len(source))
    names = {name.decode() for name in mentioned}
    return [path for path in libraries if posixpath.basename(path) in names]


def check_suffixes(tags: Sequence[Tag], extensions: Sequence[str]) -> Check:
    """Each Python that can install the wheel must find each module under a suffix that it tries."""
    suffixes_by_module: defaultdict[str, list[str]] = defaultdict(list)
    for path in extensions:
        name = module_name(path)
        module = posixpath.join(posixpath.dirname(path), name)
        suffixes_by_module[module].append(posixpath.basename(path).removeprefix(name))
    usable = [tag for tag in tags if is_installable(tag)]
    problems = (
        f"{module} has the suffix {some_of(suffixes)}, which does not suit {tag}"
        for module, suffixes in suffixes_by_module.items()
        for tag in usable
        if not _finds_one(tag, suffixes)
    )
    return verdict("extension suffixes", problems, doubts=_doubts(usable, suffixes_by_module))


def _is_for_many_pythons(tag: Tag) -> bool:
    return tag.abi.startswith("abi3") or tag.interpreter.startswith("py")


def _finds_one(tag: Tag, suffixes: Sequence[str]) -> bool:
    # A wheel for many Pythons may hold a copy for each. That gets a warning instead.
    if _is_for_many_pythons(tag) and len(suffixes) > 1:
        return True
    return any(_finds(tag, suffix) for suffix in suffixes)


def _finds(tag: Tag, suffix: str) -> bool:
    minor = cpython_minor(tag)
    if suffix == ".so":
        return True
    if _is_for_many_pythons(tag):
        return suffix in (".abi3.so", ".abi3t.so")
    if minor is None:
        return not suffix.startswith((".cpython-", ".abi3"))
    if suffix == ".abi3.so":
        # A Python with no global lock does not have the stable ABI.
        return "t" not in tag.abi
    match = _CPYTHON_SUFFIX.fullmatch(suffix)
    if not match:
        return False
    version, machine, libc = match.groups()
    is_same_python = f"cp{version}" == tag.abi or (
        tag.abi == "none" and version.rstrip("m") == f"3{minor}"
    )
    return is_same_python and _suits_platform(tag.platform, minor, machine, libc)


def _suits_platform(
    platform: str, python_minor: int, machine: str | None, libc: str | None
) -> bool:
    target = linux_target(platform)
    if target is None:
        return True
    arch = target.architecture.name
    if machine != ("arm" if arch.startswith("arm") else _GNU_MACHINES.get(arch, arch)):
        return False
    if target.libc == "musl":
        return libc == "musl" or python_minor < _FIRST_PYTHON_TO_NAME_MUSL
    return libc == "gnu" or target.libc is None


def _doubts(tags: Sequence[Tag], suffixes_by_module: dict[str, list[str]]) -> Iterator[str]:
    for tag in filter(_is_for_many_pythons, tags):
        for module, suffixes in suffixes_by_module.items():
            is_stable = ".abi3.so" in suffixes or (tag.abi != "none" and ".so" in suffixes)
            if not is_stable:
                promise = f"{tag.interpreter}-{tag.abi}"
                yield f"{module} may not suit every Python that accepts {promise}"
