"""Spells a product's version so that other tools put 1.4.0-rc1 before 1.4.0.

pip, in a local version, and pkg-config both take a version with more after it for the later one.
"""

import re
from dataclasses import dataclass

from builder.formats.nightly_version import parse_version

# The stages are listed from the earliest.
_SPELLINGS_BY_STAGE = {
    "dev": ("dev", "snapshot", "nightly"),
    "alpha": ("alpha", "a"),
    "beta": ("beta", "b"),
    "milestone": ("milestone", "m"),
    "rc": ("rc", "cr", "c", "preview", "pre"),
}
_STAGE_BY_SPELLING = {
    spelling: stage for stage, spellings in _SPELLINGS_BY_STAGE.items() for spelling in spellings
}
_RELEASE = re.compile(r"(?P<prefix>[a-z]+\d+\.)?(?P<numbers>\d+(?:[._-]\d+)*)")
# Only dev may follow a stage in its word, so that a commit such as a1b2c3d is not alpha 1.
_STAGE = re.compile(
    rf"[._-]?(?P<spelling>{'|'.join(_STAGE_BY_SPELLING)})(?:[._-]?(?P<number>\d+))?"
    r"(?=dev|[._+-]|$)"
)

# This is above any number in a real version, even a date with its time of day.
_HIGHEST = "9" * 14


@dataclass(frozen=True)
class _Stage:
    name: str
    number: str


@dataclass(frozen=True)
class _PreRelease:
    """v1.4.0-rc1+7 has the prefix `v1.`, the numbers `4.0`, one stage and the rest `+7`."""

    prefix: str
    numbers: str
    stages: tuple[_Stage, ...]
    rest: str


def pip_local_version(name: str, version: str) -> str:
    """Return what follows the + in a wheel's version.

    pip compares it word by word. A number is above any text, and a longer list is above its own
    start. Nothing that starts with 1.4.0 can be below 1.4.0, so a pre-release is written as the
    very last of 1.3: 1.3.99999999999999.4rc.1.of.1.4.0.
    """
    early = _as_pre_release(version)
    if early is None:
        return ".".join(_words(name, version))
    # Text is compared by its letters, so each stage starts with its rank. All are below "of".
    ranks = list(_SPELLINGS_BY_STAGE)
    stages = [f"{ranks.index(stage.name)}{stage.name}.{stage.number}" for stage in early.stages]
    position = [early.prefix, *_just_below(early.numbers), *stages, early.rest]
    return ".".join(_words(name, *position, "of", early.prefix, early.numbers))


def pkg_config_version(version: str) -> str:
    """A ~ sorts below everything, even the version's end. Two of them put dev below alpha."""
    early = _as_pre_release(version)
    if early is None:
        return version
    stages = [
        f"{'~~' if stage.name == 'dev' else '~'}{stage.name}{stage.number}"
        for stage in early.stages
    ]
    release = version[: len(early.prefix + early.numbers)]
    return "".join([release, *stages, early.rest])


def _as_pre_release(version: str) -> _PreRelease | None:
    nightly = parse_version(version)
    if nightly and _RELEASE.match(nightly.base):
        # A nightly's date and number come first, and they alone decide its place.
        return None
    text = version.lower()
    release = _RELEASE.match(text)
    if release is None:
        return None
    stages = []
    end = release.end()
    while stage := _STAGE.match(text, end):
        stages.append(_Stage(_STAGE_BY_SPELLING[stage["spelling"]], stage["number"] or ""))
        end = stage.end()
    if not stages:
        return None
    return _PreRelease(release["prefix"] or "", release["numbers"], tuple(stages), text[end:])


def _just_below(release: str) -> list[str]:
    """Return words that are below this release, and above every earlier one."""
    numbers = [int(word) for word in _words(release)]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    if not numbers:
        # Only text is below zero.
        return ["pre"]
    numbers[-1] -= 1
    return [*map(str, numbers), _HIGHEST]


def _words(*texts: str) -> list[str]:
    return re.findall(r"[A-Za-z0-9]+", ".".join(texts))
