"""Checks the libraries that claim to be for Android."""

import re
from collections.abc import Iterator

from builder.formats.checks import Check, skipped, verdict
from builder.verify.audit.elf import Elf, ImportedSymbol
from builder.verify.audit.libraries import Libraries, bundled_exports, check_system_libraries

_PAGE_BYTES = 16 * 1024
_FIRST_64_BIT_LEVEL = 21

# Bionic is Android's C library. Its symbols have versions, by which they are recognised.
_BIONIC_LIBRARIES = ("libc.so", "libm.so", "libdl.so")

# The NDK's other stable libraries have no versions, so a symbol is recognised by how it starts.
_SYMBOL_PATTERNS = {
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
_NEITHER_CXX_NOR_TFLITE = r"(?!_Z|TfLite)"

# Since Android 7, Bionic marks each new symbol with the release's letter, as in LIBC_N.
_LEVEL_BY_LETTER = {"N": 24, "O": 26, "P": 28, "Q": 29, "R": 30, "S": 31, "T": 33, "U": 34, "V": 35}

# Android 6 added these with no mark, and compilers import them unasked.
_ANDROID_6_SYMBOLS = ("stdin", "stdout", "stderr", "__register_atfork", "__cxa_thread_atexit_impl")
_ANDROID_6_LEVEL = 23


def is_for_android(library: Elf) -> bool:
    if _sign_of_glibc(library):
        return False
    return "libc.so" in library.needed or library.android_api is not None


def check_android(libraries: Libraries, min_sdk: int | None) -> list[Check]:
    return [
        verdict("Android library", _not_for_android(libraries)),
        verdict("16 KB pages", _misaligned(libraries)),
        *_check_imports(libraries, min_sdk),
    ]


def _check_imports(libraries: Libraries, min_sdk: int | None) -> list[Check]:
    # A library for another system would fail all of these too, which would hide the real fault.
    genuine = {name: library for name, library in libraries.items() if is_for_android(library)}
    if not genuine:
        names = ("system libraries", "undefined symbols", "min_sdk")
        return [skipped(name, "there is no Android library to check") for name in names]
    return [
        check_system_libraries(genuine, [*_BIONIC_LIBRARIES, *_SYMBOL_PATTERNS]),
        verdict("undefined symbols", _undefined_symbols(genuine)),
        _check_min_sdk(genuine, min_sdk),
    ]


def _not_for_android(libraries: Libraries) -> Iterator[str]:
    for name, library in libraries.items():
        if sign := _sign_of_glibc(library):
            yield f"{name} is not for Android: it needs glibc ({sign})"
        elif not is_for_android(library):
            yield f"{name} is not for Android: it does not link libc.so"


def _sign_of_glibc(library: Elf) -> str | None:
    """Name a file or a symbol version that the library needs and only desktop Linux has."""
    for needed in library.needed:
        if needed in ("libc.so.6", "libm.so.6"):
            return needed
    versions = [each.name for each in library.required_versions if each.name.startswith("GLIBC")]
    return min(versions, default=None)


def _misaligned(libraries: Libraries) -> Iterator[str]:
    for name, library in libraries.items():
        # Only 64-bit devices have 16 KB pages.
        if library.bits != 64:
            continue
        for segment in library.load_segments:
            shift = segment.address - segment.file_offset
            if segment.alignment < _PAGE_BYTES or shift % _PAGE_BYTES:
                yield f"{name} has a segment that is not aligned to 16 KB"


def _undefined_symbols(libraries: Libraries) -> Iterator[str]:
    for name, library in libraries.items():
        bundled = bundled_exports(library, libraries)
        patterns = _system_symbol_patterns(library)
        for symbol in library.imports:
            if symbol.is_weak or symbol.version or symbol.name in bundled:
                continue
            if not any(re.match(pattern, symbol.name) for pattern in patterns):
                yield f"nothing provides {symbol.name}, which {name} needs"


def _system_symbol_patterns(library: Elf) -> list[str]:
    """Describe the symbols with no version that Android can provide to this library."""
    patterns = [_SYMBOL_PATTERNS[name] for name in library.needed if name in _SYMBOL_PATTERNS]
    if not library.required_versions:
        # An old NDK versioned nothing, so only C++ and runtime names are surely not Bionic's.
        patterns.append(_NEITHER_CXX_NOR_TFLITE)
    return patterns


def _check_min_sdk(libraries: Libraries, min_sdk: int | None) -> Check:
    if min_sdk is None:
        return skipped("min_sdk", "the artifact does not state one")
    return verdict("min_sdk", _too_new(libraries, min_sdk), f"API level {min_sdk}")


def _too_new(libraries: Libraries, min_sdk: int) -> Iterator[str]:
    for name, library in libraries.items():
        oldest_level = min_sdk
        if library.bits == 64:
            # No device from before 64-bit Android would ever load this library.
            oldest_level = max(min_sdk, _FIRST_64_BIT_LEVEL)
        for symbol in library.imports:
            level = _level_that_added(symbol)
            if level > oldest_level and not symbol.is_weak:
                yield f"{name} imports {symbol.name}, which needs API level {level}, not {min_sdk}"
        if (library.android_api or 0) > oldest_level:
            yield f"{name} was built for API level {library.android_api}, not {min_sdk}"


def _level_that_added(symbol: ImportedSymbol) -> int:
    """Return the API level that first had this symbol, or 0 if it is not known to be new."""
    letter = (symbol.version or "").removeprefix("LIBC_")
    if letter in _LEVEL_BY_LETTER:
        return _LEVEL_BY_LETTER[letter]
    return _ANDROID_6_LEVEL if symbol.name in _ANDROID_6_SYMBOLS else 0
