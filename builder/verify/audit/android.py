"""Checks on libraries that claim to be for Android."""

import re
from collections.abc import Iterator

from builder.formats.checks import Check, skipped, verdict
from builder.verify.audit.elf import Elf
from builder.verify.audit.libraries import Libraries, bundled_exports, foreign_dependencies

_PAGE = 16 * 1024

# The NDK's stable libraries, and the names that each provides without a symbol version.
_SYSTEM_LIBRARIES = {
    **dict.fromkeys(("libc.so", "libm.so", "libdl.so")),
    "liblog.so": r"__android_log_",
    "libandroid.so": r"A[A-Z]|android_",
    "libnativewindow.so": r"A[A-Z]",
    "libjnigraphics.so": r"A",
    "libneuralnetworks.so": r"ANeuralNetworks",
    "libEGL.so": r"egl",
    "libGLESv2.so": r"gl",
    "libGLESv3.so": r"gl",
    "libvulkan.so": r"vk",
    "libz.so": r"adler32|crc32|(de|in)flate|(un)?compress|gz|z[lE]",
    "libstdc++.so": r"_Z[nd][alw]|__cxa_(guard|pure)",
}

# Since Android 7 the C library marks each new symbol with the release's letter.
_VERSION_LEVELS = {"N": 24, "O": 26, "P": 28, "Q": 29, "R": 30, "S": 31, "T": 33, "U": 34, "V": 35}
# Android 6 added these with no mark, and compilers import them unasked.
_ANDROID_6 = ("stdin", "stdout", "stderr", "__register_atfork", "__cxa_thread_atexit_impl")


def is_bionic(elf: Elf) -> bool:
    return not _glibc_signs(elf) and ("libc.so" in elf.needed or elf.android_api is not None)


def check_android(libraries: Libraries, min_sdk: int | None) -> list[Check]:
    bionic = {name: elf for name, elf in libraries.items() if is_bionic(elf)}
    impostors = (
        f"{name} is not for Android: "
        + (
            f"it needs glibc ({signs[0]})"
            if (signs := _glibc_signs(elf))
            else "it does not link libc.so"
        )
        for name, elf in libraries.items()
        if name not in bionic
    )
    checks = [verdict("Android library", impostors), verdict("16 KB pages", _misaligned(libraries))]
    names = ("system libraries", "undefined symbols", "min_sdk")
    if not bionic:
        return checks + [skipped(name, "there is no Android library to check") for name in names]
    return [
        *checks,
        verdict(names[0], foreign_dependencies(bionic, set(_SYSTEM_LIBRARIES))),
        verdict(names[1], _undefined(bionic)),
        skipped(names[2], "the artifact does not state one")
        if min_sdk is None
        else verdict(names[2], _too_new(bionic, min_sdk), f"API level {min_sdk}"),
    ]


def _glibc_signs(elf: Elf) -> list[str]:
    versions = sorted(version for version in elf.versions if version.startswith("GLIBC"))
    return [name for name in elf.needed if name in ("libc.so.6", "libm.so.6")] + versions


def _misaligned(libraries: Libraries) -> Iterator[str]:
    for name, elf in libraries.items():
        for alignment, offset, address in elf.load_segments if elf.bits == 64 else ():
            if alignment < _PAGE or (address - offset) % _PAGE:
                yield f"{name} has a segment that is not aligned to 16 KB"


def _undefined(libraries: Libraries) -> Iterator[str]:
    for name, elf in libraries.items():
        bundled = bundled_exports(elf, libraries)
        patterns = [p for library in elf.needed if (p := _SYSTEM_LIBRARIES.get(library))]
        if not elf.versions:
            # An old NDK versioned nothing, so only C++ and runtime names are surely not libc's.
            patterns.append(r"(?!_Z|TfLite)")
        for symbol in elf.imports:
            provided = symbol.version or symbol.name in bundled
            if not (symbol.weak or provided or any(re.match(p, symbol.name) for p in patterns)):
                yield f"nothing provides {symbol.name}, which {name} needs"


def _too_new(libraries: Libraries, min_sdk: int) -> Iterator[str]:
    for name, elf in libraries.items():
        # 64-bit Android began at level 21, so no older device would load such a library.
        oldest = max(min_sdk, 21 if elf.bits == 64 else 0)
        for symbol in elf.imports:
            letter = (symbol.version or "").removeprefix("LIBC_")
            level = _VERSION_LEVELS.get(letter, 23 if symbol.name in _ANDROID_6 else 0)
            if level > oldest and not symbol.weak:
                yield f"{name} imports {symbol.name}, which needs API level {level}, not {min_sdk}"
        if (elf.android_api or 0) > oldest:
            yield f"{name} was built for API level {elf.android_api}, not {min_sdk}"
