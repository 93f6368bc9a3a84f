"""Which Linux systems a library runs on, in the terms of PEP 600."""

import re
from collections.abc import Iterable

from builder.verify.audit.elf import Elf

# glibc 2.N, and the newest GLIBCXX_3.4.M that every distribution with that glibc has.
_POLICIES = {17: 19, 24: 22, 26: 22, 27: 24, 28: 24, 31: 28, 34: 29, 35: 30, 36: 30, 39: 33}
_OLD_NAMES = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}


def oldest_glibc(libraries: Iterable[Elf]) -> int:
    """N of the oldest manylinux_2_N that all the libraries run on."""
    glibc = glibcxx = 0
    for elf in libraries:
        glibc = max(glibc, (*elf.newest("GLIBC"), 0, 0)[1])
        glibcxx = max(glibcxx, (*elf.newest("GLIBCXX"), 0, 0, 0)[2])
    fitting = (n for n, newest_cxx in _POLICIES.items() if n >= glibc and newest_cxx >= glibcxx)
    return next(fitting, max(glibc, *_POLICIES))


def parse_platform_tag(tag: str) -> tuple[int | None, str]:
    """N of the glibc 2.N that a tag promises, if it promises one, and its architecture."""
    if match := re.fullmatch(r"manylinux_2_(\d{1,3})_(.+)", tag):
        return int(match[1]), match[2]
    family, _, arch = tag.partition("_")
    return _OLD_NAMES.get(family), arch
