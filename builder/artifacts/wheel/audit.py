"""Checks a wheel without running it."""

from collections.abc import Iterator, Sequence

from packaging.tags import Tag

from builder.artifacts.wheel import modules
from builder.artifacts.wheel.policy import MANYLINUX_TAG, check_policy
from builder.artifacts.wheel.record import record_problems
from builder.artifacts.wheel.tags import (
    LinuxTarget,
    check_tags,
    linux_targets,
    other_systems,
    wheel_tags,
)
from builder.formats.checks import Check, not_checked, verdict
from builder.verify.audit.architectures import Architecture, architecture_name
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import missing_c_functions, runtime_libraries
from builder.verify.audit.elf import ELF_MAGIC
from builder.verify.audit.findings import some_of
from builder.verify.audit.libraries import (
    NATIVE_LIBRARIES,
    Libraries,
    check_machine,
    check_other_systems,
    read_libraries,
)
from builder.verify.audit.linux import check_loading
from builder.verify.audit.loading import Installation, Loading
from builder.verify.audit.manylinux import unpromised_system_libraries
from builder.verify.audit.runtimes import C_API_FUNCTION, libraries_with_a_runtime
from builder.verify.audit.systems import libraries_for_other_systems

# An extension does not link against Python. The process that imports it provides these symbols.
_PYTHON_SYMBOL_PREFIXES = ("Py", "_Py")


def audit_wheel(filename: str, members: Members) -> list[Check]:
    tags = wheel_tags(filename)
    targets = linux_targets(tags)
    if not targets and (systems := other_systems(tags)):
        return _audit_for_other_systems(tags, systems, members)

    misplaced = _misplaced_libraries(members) if targets else set()
    libraries, libraries_check = read_libraries(members, misplaced.__contains__)
    extensions = modules.extension_modules(libraries)
    runtimes = libraries_with_a_runtime(members, libraries)
    loading = _load(members, libraries, targets, entry_points=[*extensions, *runtimes])
    optional = libraries.keys() - (loading.libraries.keys() - loading.optional)
    content_problems = [*record_problems(members), *_module_problems(members, libraries)]
    checks = [
        verdict("wheel contents", content_problems),
        check_tags(tags, members),
        libraries_check,
        *check_other_systems(members, libraries),
        _check_machine(tags, targets, members, libraries, optional),
        check_policy(targets, loading),
        *check_loading(loading, host_prefixes=_PYTHON_SYMBOL_PREFIXES),
    ]
    if extensions:
        checks.append(modules.check_suffixes(tags, extensions))
    if libraries:
        checks.append(_check_runtime(members, libraries, extensions, runtimes))
    return checks


def _audit_for_other_systems(
    tags: Sequence[Tag], systems: set[str], members: Members
) -> list[Check]:
    named = " and ".join(sorted(systems))
    why = f"the wheel is for {named}, and the audit reads only wheels for Linux"
    libraries_check = not_checked(NATIVE_LIBRARIES, why)
    # That much can be told from the first bytes of a file.
    if lacking := (systems & {"macOS", "Windows"}) - {
        *libraries_for_other_systems(members).values()
    }:
        problems = [f"the wheel is for {each}, and no library in it is" for each in sorted(lacking)]
        libraries_check = verdict(NATIVE_LIBRARIES, problems)
    unread = ("machine", MANYLINUX_TAG, "system libraries", "undefined symbols")
    return [
        verdict("wheel contents", record_problems(members)),
        check_tags(tags, members),
        libraries_check,
        *(not_checked(name, f"the wheel is for {named}") for name in unread),
    ]


def _misplaced_libraries(members: Members) -> set[str]:
    """Name the macOS and Windows libraries that stand where a Linux wheel needs its own."""
    for_linux = {
        modules.module_name(name) for name, content in members.items() if content[:4] == ELF_MAGIC
    }
    return {
        name
        for name in libraries_for_other_systems(members)
        if not for_linux or (name.endswith(".so") and modules.module_name(name) not in for_linux)
    }


def _load(
    members: Members, libraries: Libraries, targets: Sequence[LinuxTarget], entry_points: list[str]
) -> Loading:
    """Load what `import` would, and leave out code that only rides along for other machines."""
    architectures = {target.architecture for target in targets}
    fitting = {
        path
        for path, library in libraries.items()
        if not architectures or any(not each.mismatch(library) for each in architectures)
    }
    covered = {modules.module_name(path) for path in fitting}
    entry_points = [
        path for path in entry_points if path in fitting or modules.module_name(path) not in covered
    ]
    kept = fitting.union(entry_points) or libraries.keys()
    loaded = {path: library for path, library in libraries.items() if path in kept}

    promised = [target.policy.system_libraries for target in targets if target.libc]
    installation = Installation(
        frozenset.intersection(*promised) if promised else unpromised_system_libraries(),
        entry_points,
        installed_paths={path: modules.installed_path(path) for path in loaded},
        preloaded=set(modules.loaded_by_ctypes(members, loaded)),
    )
    return Loading(loaded, installation)


def _check_machine(
    tags: Sequence[Tag],
    targets: Sequence[LinuxTarget],
    members: Members,
    libraries: Libraries,
    optional: set[str],
) -> Check:
    if libraries and any(tag.platform == "any" for tag in tags):
        served = {*map(architecture_name, libraries.values())}
        served.update(libraries_for_other_systems(members).values())
        claim = [f"the tag is `any`, and there is code only for {some_of(sorted(served))}"]
        # With code for several machines, the package surely means to choose among them.
        return (
            verdict("machine", [], doubts=claim) if len(served) > 1 else verdict("machine", claim)
        )

    architectures = list(dict.fromkeys(target.architecture for target in targets))
    # A wheel for several machines may hold a copy of each library for each of them.
    served_copies = {
        (modules.module_name(path), architecture)
        for path, library in libraries.items()
        for architecture in architectures
        if not architecture.mismatch(library)
    }

    def promised(path: str) -> list[Architecture]:
        own = [each for each in architectures if not each.mismatch(libraries[path])]
        name = modules.module_name(path)
        unserved = [each for each in architectures if (name, each) not in served_copies]
        return own + unserved or architectures

    return check_machine(libraries, promised, optional)


def _module_problems(members: Members, libraries: Libraries) -> Iterator[str]:
    """Check the stock Python API, if the wheel has either half of it."""
    if not libraries:
        return
    extensions = modules.extension_modules(libraries)
    package = modules.interpreter_package(members)
    if package is None:
        if any(_is_stock_extension(path) for path in libraries):
            yield "there is no interpreter.py"
        return
    has_c_api = any(C_API_FUNCTION in library.exports for library in libraries.values())
    for path in filter(_is_stock_extension, libraries):
        if path not in extensions:
            yield f"{path} does not export the PyInit function that its name calls for"
    if not extensions and not has_c_api:
        yield "no library exports the PyInit function that its name calls for"


def _is_stock_extension(path: str) -> bool:
    """Larger packages have this module deeper down, with other code around it."""
    is_in_top_package = modules.installed_path(path).count("/") == 1
    return is_in_top_package and modules.module_name(path) == modules.STOCK_EXTENSION


def _check_runtime(
    members: Members, libraries: Libraries, extensions: Sequence[str], runtimes: Sequence[str]
) -> Check:
    """Say in which form the wheel holds TensorFlow Lite."""
    name = "runtime"
    if extensions and (package := modules.interpreter_package(members)):
        return verdict(name, [], f"the Python API, as {package}.interpreter")
    if with_c_api := {each: libraries[each] for each in runtime_libraries(libraries)}:
        return verdict(
            name, missing_c_functions(with_c_api), f"the C API, in {some_of(with_c_api)}"
        )
    if runtimes:
        return verdict(name, [], f"embedded in {some_of(runtimes)}")
    return verdict(name, [], doubts=["no library has any sign of a TensorFlow Lite interpreter"])
