"""Holds a wheel's libraries to the manylinux or musllinux policy that its tag names."""

from collections.abc import Iterator, Sequence

from builder.artifacts.wheel.tags import LinuxTarget
from builder.formats.checks import Check, not_checked
from builder.verify.audit.architectures import architecture_name
from builder.verify.audit.elf import Elf, version_number
from builder.verify.audit.findings import Finding, judge_findings, some_of
from builder.verify.audit.libraries import skipped_for_no_library
from builder.verify.audit.loading import Loading
from builder.verify.audit.manylinux import oldest_glibc, policies
from builder.verify.audit.system_symbols import implied_versions
from builder.verify.audit.systems import libc_of

MANYLINUX_TAG = "manylinux tag"


def check_policy(targets: Sequence[LinuxTarget], loading: Loading) -> Check:
    is_musl = bool(targets) and all(target.family == "musllinux" for target in targets)
    name = "musllinux tag" if is_musl else MANYLINUX_TAG
    if not loading.libraries:
        return skipped_for_no_library(name)
    essential = [each for path, each in loading.libraries.items() if path not in loading.optional]
    needs = None
    if any(libc_of(library) == "glibc" for library in essential):
        needs = f"needs glibc 2.{oldest_glibc(essential)}"
    promises = _strictest([target for target in targets if target.libc])
    if not promises:
        why = "the wheel's name promises no version of Linux"
        return not_checked(name, f"{why}. It {needs}" if needs else why)
    findings = (
        finding
        for target in promises
        for path in loading.libraries
        for finding in _broken_promises(target, path, loading)
    )
    return judge_findings(name, findings, loading.optional, needs)


def _strictest(targets: Sequence[LinuxTarget]) -> list[LinuxTarget]:
    """Keep the oldest tag of each family, since what runs there runs on the newer ones too."""
    newest_first = sorted(targets, key=lambda target: target.minor, reverse=True)
    return list({target.family: target for target in newest_first}.values())


def _broken_promises(target: LinuxTarget, path: str, loading: Loading) -> Iterator[Finding]:
    library = loading.libraries[path]
    libc = libc_of(library)
    if libc not in (None, target.libc):
        yield Finding(path, f"is linked against {libc}, and {target.tag} promises {target.libc}")
        return
    from_the_system = {
        version.name
        for version in (*library.required_versions, *implied_versions(library))
        if not version.is_weak and not loading.uses_bundled(path, version.library)
    }
    if too_new := _newest_of_each_family(_lacking(target, from_the_system, library)):
        # auditwheel may not yet know what comes with a very new glibc, though its own is certain.
        is_known = target.minor <= policies(target.family)[-1].minor
        is_certain = is_known or any(version.startswith("GLIBC_") for version in too_new)
        text = f"needs {some_of(too_new)}, which {target.tag} does not promise"
        yield Finding(path, text, is_certain)

    if library.x86_level > 1:
        text = (
            f"needs an x86-64-v{library.x86_level} processor, which {target.tag} does not promise"
        )
        yield Finding(path, text, is_fatal=False)

    imported = {symbol.name for symbol in library.imports if not symbol.is_weak}
    for provider, symbols in target.policy.blacklist.items():
        is_used = provider in library.needed and not loading.uses_bundled(path, provider)
        if is_used and (banned := sorted(imported & symbols)):
            yield Finding(path, f"needs {some_of(banned)}, which some {target.tag} systems lack")


def _lacking(target: LinuxTarget, versions: set[str], library: Elf) -> list[str]:
    policy = target.policy
    arch = architecture_name(library)
    lacking = []
    for version in versions:
        # The tag's own number decides for glibc, because not every number has a policy.
        glibc = version_number(version, "GLIBC")
        if not (glibc and glibc[:2] <= (2, target.minor)) and policy.lacks(version, arch):
            lacking.append(version)
    return lacking


def _newest_of_each_family(versions: list[str]) -> list[str]:
    def family(version: str) -> str:
        return version.partition("_")[0]

    in_order = sorted(versions, key=lambda each: (version_number(each, family(each)), each))
    return sorted({family(version): version for version in in_order}.values())
