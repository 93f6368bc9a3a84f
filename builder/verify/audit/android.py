"""Checks the libraries that claim to be for Android."""

import re
from collections.abc import Iterator

from builder.formats.checks import Check, not_checked, verdict
from builder.verify.audit.elf import Elf, ImportedSymbol
from builder.verify.audit.findings import Finding, judge_findings, some_of
from builder.verify.audit.libraries import (
    LARGE_PAGE_BYTES,
    LARGE_PAGES,
    Libraries,
    misaligned_segments,
    skipped_for_no_library,
)
from builder.verify.audit.loading import Installation, Loading
from builder.verify.audit.systems import libc_of, sign_of_glibc

_FIRST_64_BIT_LEVEL = 21
_IMPORT_CHECKS = ("system libraries", "undefined symbols", "min_sdk")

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
    "libGLESv1_CM.so": r"gl",
    "libmediandk.so": r"AMedia|AMEDIA|AImage",
    "libcamera2ndk.so": r"ACamera|ACapture",
    "libaaudio.so": r"AAudio",
    "libamidi.so": r"AMidi",
    "libbinder_ndk.so": r"A[A-Z]",
    "libsync.so": r"sync_",
    "libOpenSLES.so": r"sl[A-Z]|SL_IID_",
    "libOpenMAXAL.so": r"xa[A-Z]|XA_IID_",
    "libvulkan.so": r"vk",
    "libz.so": r"adler32|crc32|(de|in)flate|(un)?compress|gz|z[lE]",
    "libstdc++.so": r"_Z[nd][alw]|__cxa_(guard|pure)",
}
# Bionic has always had these on 32-bit Arm, but the NDK gives them no version below API level 24.
_ARM_RUNTIME = r"__aeabi_|__gnu_Unwind_Find_exidx$"
_NEITHER_CXX_NOR_TFLITE = r"(?!_Z|TfLite)"
_NOTHING = r"(?!)"

# Since Android 7, Bionic marks each new symbol with the release's letter, as in LIBC_N.
_LEVEL_BY_LETTER = {"N": 24, "O": 26, "P": 28, "Q": 29, "R": 30, "S": 31, "T": 33, "U": 34, "V": 35}

# Android 6 added these with no mark, and compilers import them unasked.
_ANDROID_6_SYMBOLS = ("stdin", "stdout", "stderr", "__register_atfork", "__cxa_thread_atexit_impl")
_ANDROID_6_LEVEL = 23


def is_for_android(library: Elf) -> bool:
    """A library that needs only libc.so may be for musl too, but it gets the benefit of doubt."""
    if sign_of_glibc(library):
        return False
    return "libc.so" in library.needed or libc_of(library) == "Bionic"


def check_android(libraries: Libraries, min_sdk: int | None) -> list[Check]:
    if not libraries:
        names = ("Android library", LARGE_PAGES, *_IMPORT_CHECKS)
        return [skipped_for_no_library(name) for name in names]
    return [
        verdict("Android library", _not_for_android(libraries)),
        _check_pages(libraries),
        *_check_imports(libraries, min_sdk),
    ]


def _check_pages(libraries: Libraries) -> Check:
    wide = {name: library for name, library in libraries.items() if library.bits == 64}
    if not wide:
        return not_checked(LARGE_PAGES, "only 64-bit devices have them")
    return judge_findings(LARGE_PAGES, [*misaligned_segments(wide), *_misaligned_relro(wide)])


def _misaligned_relro(libraries: Libraries) -> Iterator[Finding]:
    """Android protects whole pages, so data that follows the range in its last page is lost too."""
    for name, library in libraries.items():
        relro = library.relro
        if not relro or relro.end_address % LARGE_PAGE_BYTES == 0:
            continue
        segments = library.load_segments
        if any(each.address < relro.end_address < each.end_address for each in segments):
            yield Finding(name, "has a RELRO range that ends inside a 16 KB page of writable data")


def _check_imports(libraries: Libraries, min_sdk: int | None) -> list[Check]:
    # A library for another system would fail all of these too, which would hide the real fault.
    genuine = {name: library for name, library in libraries.items() if is_for_android(library)}
    if not genuine:
        return [not_checked(name, "there is no Android library") for name in _IMPORT_CHECKS]
    loading = Loading(genuine, Installation({*_BIONIC_LIBRARIES, *_SYMBOL_PATTERNS}))
    return [
        judge_findings("system libraries", loading.dependency_findings()),
        loading.judge_symbols(_undefined_symbols(loading)),
        _check_min_sdk(genuine, min_sdk),
    ]


def _not_for_android(libraries: Libraries) -> Iterator[str]:
    for name, library in libraries.items():
        if sign := sign_of_glibc(library):
            yield f"{name} is not for Android: it needs glibc ({sign})"
        elif not is_for_android(library):
            yield f"{name} is not for Android: it does not link libc.so"


def _undefined_symbols(loading: Loading) -> Iterator[Finding]:
    for path, symbols, system_libraries in loading.imports_left_to_the_system():
        patterns = _system_symbol_patterns(loading.libraries[path], system_libraries)
        provided = re.compile("|".join(patterns) or _NOTHING)
        if missing := [symbol.name for symbol in symbols if not provided.match(symbol.name)]:
            yield Finding(path, f"needs {some_of(missing)}, which nothing provides")


def _system_symbol_patterns(library: Elf, system_libraries: set[str]) -> list[str]:
    """Describe the symbols with no version that Android can provide to this library."""
    patterns = [pattern for name, pattern in _SYMBOL_PATTERNS.items() if name in system_libraries]
    if library.machine == "EM_ARM" and "libc.so" in system_libraries:
        patterns.append(_ARM_RUNTIME)
    if not library.required_versions:
        # An old NDK versioned nothing, so only C++ and runtime names are surely not Bionic's.
        patterns.append(_NEITHER_CXX_NOR_TFLITE)
    return patterns


def _check_min_sdk(libraries: Libraries, min_sdk: int | None) -> Check:
    if min_sdk is None:
        return not_checked("min_sdk", "the artifact does not state one")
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
