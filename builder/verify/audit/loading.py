"""Works out which of an artifact's libraries the dynamic loader would load together.

The search follows ld.so(8): first the libraries that are already loaded, then the run paths, then
the system.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from builder.formats.checks import Check, not_checked
from builder.verify.audit.elf import Elf, ImportedSymbol
from builder.verify.audit.findings import Finding, judge_findings, some_of
from builder.verify.audit.libraries import Libraries
from builder.verify.audit.systems import libc_of
from builder.verify.audit.work_limit import WorkLimit

_ORIGIN = re.compile(r"\$(ORIGIN|\{ORIGIN\})(?=/|$)")
_STEPS_PER_SEARCH = 5
_QUICK_LOOKS_PER_STEP = 10


@dataclass(frozen=True)
class Installation:
    """Describes where an artifact's libraries end up, and what they can count on there."""

    system_libraries: Collection[str]
    # The artifact is of no use unless these load. With none, every library must load.
    entry_points: Sequence[str] = ()
    # With no paths, the user is trusted to put every library where the loader looks.
    installed_paths: Mapping[str, str] | None = None
    # The artifact's own code loads these libraries by path, perhaps before the others.
    preloaded: Collection[str] = ()


@dataclass
class _Load:
    """Holds what one call of dlopen brings in."""

    # This maps each library to the one that needed it, and the first to None.
    needed_by: dict[str, str | None]
    by_name: dict[str, str] = field(default_factory=dict)
    is_complete: bool = True


class Loading:
    """Loads each entry point, and then each library that nothing has loaded yet."""

    def __init__(self, libraries: Libraries, installation: Installation) -> None:
        self.libraries = libraries
        self.preloaded = installation.preloaded
        self._installation = installation
        self._limit = WorkLimit()
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path, library in libraries.items():
            for name in {posixpath.basename(path), library.soname or ""}:
                self._by_name[name].append(path)
        paths = installation.installed_paths or {}
        self._by_installed_path = {paths[path]: path for path in libraries if path in paths}
        self._missing: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._out_of_reach: dict[tuple[str, str], str] = {}
        self._bundled_needs: dict[tuple[str, str], str] = {}
        self._reached: set[str] = set()
        self._loads: list[_Load] = []

        essential = self._load_each(installation.entry_points or list(libraries), set())
        self._lacks_an_essential_library = not all(load.is_complete for load in self._loads)
        self.optional = libraries.keys() - essential
        self._load_each([path for path in libraries if path in self.optional], set(essential))

    def dependency_findings(self) -> Iterator[Finding]:
        for user, missing in self._missing.items():
            yield Finding(user, f"needs {some_of(missing)}, neither inside nor on every system")
        for (user, needed), copy in self._out_of_reach.items():
            # The loader knows a library that is already loaded only by its soname.
            is_known = self.libraries[copy].soname == needed
            if is_known and user in self.optional and copy not in self.optional:
                continue
            if is_known and (copy in self._reached or copy in self.preloaded):
                text = f"has no run path to {copy}, so it loads only after that has been loaded"
                yield Finding(user, text, is_fatal=False)
            else:
                yield Finding(user, f"needs {copy}, and no run path leads there")
        yield from self._missing_versions()

    def _missing_versions(self) -> Iterator[Finding]:
        """Only glibc refuses a dependency that lacks a version, and not one that has none."""
        for user, library in self.libraries.items():
            if libc_of(library) in ("musl", "Bionic"):
                continue
            for version in sorted(library.required_versions):
                copy = self._bundled_needs.get((user, version.library))
                defined = self.libraries[copy].defined_versions if copy else ()
                if defined and version.name not in defined and not version.is_weak:
                    yield Finding(user, f"needs {some_of([version.name])}, which {copy} lacks")

    def imports_left_to_the_system(self) -> Iterator[tuple[str, list[ImportedSymbol], set[str]]]:
        """Yield a library, its imports that the artifact lacks, and the system libraries at hand.

        A load that lacks a library is left out, since that library may have any symbol.
        """
        for load in self._loads:
            if not load.is_complete:
                continue
            loaded = [self.libraries[path] for path in load.needed_by]
            system = {name for each in loaded for name in each.needed} - load.by_name.keys()
            wanted = {path: self._wanted_by(path, system) for path in load.needed_by}
            lacking = {symbol.name for symbols in wanted.values() for symbol in symbols}
            for library in loaded:
                self._limit.spend(min(len(lacking), len(library.exports)) / _QUICK_LOOKS_PER_STEP)
                lacking -= lacking & library.exports
            for path, symbols in wanted.items():
                left = [symbol for symbol in symbols if symbol.name in lacking]
                self._limit.spend(len(left) + len(system) / _QUICK_LOOKS_PER_STEP)
                yield path, left, system

    def judge_symbols(self, findings: Iterable[Finding], detail: str | None = None) -> Check:
        """Give the verdict on what was found in `imports_left_to_the_system`."""
        check = judge_findings("undefined symbols", findings, self.optional, detail)
        if check.status == "passed" and self._lacks_an_essential_library:
            return not_checked(check.name, "a missing library may have any symbol")
        return check

    def uses_bundled(self, user: str, needed: str) -> bool:
        """Tell whether a library gets one of its dependencies from inside the artifact."""
        return (user, needed) in self._bundled_needs

    def _wanted_by(self, path: str, system: Collection[str]) -> list[ImportedSymbol]:
        """Leave out the imports whose version already says that the system has them."""
        imports = self.libraries[path].imports
        self._limit.spend(len(imports) / _QUICK_LOOKS_PER_STEP)
        return [
            symbol
            for symbol in imports
            if not symbol.is_weak
            and (symbol.provider is None or symbol.provider in self._by_name)
            and symbol.provider not in system
        ]

    def _load_each(self, paths: Sequence[str], loaded: set[str]) -> set[str]:
        """Start with those that nothing needs, because the others may rely on their run paths."""
        needed = {name for library in self.libraries.values() for name in library.needed}

        def is_needed(path: str) -> bool:
            return posixpath.basename(path) in needed or self.libraries[path].soname in needed

        for path in sorted(paths, key=is_needed):
            if path not in loaded:
                self._loads.append(self._load(path))
                loaded.update(self._loads[-1].needed_by)
        return loaded

    def _load(self, first: str) -> _Load:
        load = _Load({first: None})
        queue = [first]
        for user in queue:
            if soname := self.libraries[user].soname:
                load.by_name.setdefault(soname, user)
            for needed in self.libraries[user].needed:
                self._limit.spend(1)
                found = load.by_name.get(needed) or self._find(needed, user, load)
                if found is None:
                    continue
                self._bundled_needs[user, needed] = found
                load.by_name[needed] = found
                if found not in load.needed_by:
                    load.needed_by[found] = user
                    queue.append(found)
        return load

    def _find(self, needed: str, user: str, load: _Load) -> str | None:
        """Return the bundled library that serves a need, and note any fault in finding it."""
        copies = self._by_name.get(posixpath.basename(needed), [])
        self._limit.spend(_STEPS_PER_SEARCH * len(copies))
        copies = [
            each for each in copies if _same_machine(self.libraries[each], self.libraries[user])
        ]
        if copies and self._installation.installed_paths is None:
            beside = [each for each in copies if posixpath.dirname(each) == posixpath.dirname(user)]
            return (beside or copies)[0]
        for candidate in self._places_to_look(needed, user, load) if copies else ():
            found = self._by_installed_path.get(candidate)
            if found and found in copies:
                self._reached.add(found)
                return found
        if needed in self._installation.system_libraries:
            return None
        if copies:
            self._out_of_reach[user, needed] = copies[0]
            return copies[0]
        self._missing[user][needed] = None
        load.is_complete = False
        return None

    def _places_to_look(self, needed: str, user: str, load: _Load) -> Iterator[str]:
        if "/" in needed:
            yield self._expand(needed, user)
            return
        library = self.libraries[user]
        # musl passes RUNPATH on to dependencies, as both it and glibc do RPATH.
        is_musl = libc_of(library) == "musl"
        self._limit.spend(len(library.needed) + len(library.required_versions))
        owner: str | None = user
        while owner:
            self._limit.spend(1)
            each = self.libraries[owner]
            hides_runpath = each.runpath and owner != user and not is_musl
            for folder in () if hides_runpath else each.runpath or each.rpath:
                yield self._expand(f"{folder}/{needed}", owner)
            owner = load.needed_by[owner] if is_musl or not library.runpath else None

    def _expand(self, path: str, owner: str) -> str:
        """Return the installed path that `path` means, or "" if it does not start at $ORIGIN."""
        self._limit.spend(_STEPS_PER_SEARCH + (len(path) + len(owner)) / _QUICK_LOOKS_PER_STEP)
        origin = _ORIGIN.match(path)
        if not origin or not self._installation.installed_paths:
            return ""
        folder = posixpath.dirname(self._installation.installed_paths[owner])
        return posixpath.normpath(f"./{folder}{path[origin.end() :]}")


def _same_machine(one: Elf, other: Elf) -> bool:
    return (one.machine, one.bits) == (other.machine, other.bits)
