"""From a recipe's `source` to an exact tree."""

import re
from functools import partial
from pathlib import Path

from builder.formats.lock_file import LockedRef, lock_path, locked_commit, write_lock
from builder.prepare.sources.git_store import GitStore
from builder.prepare.sources.tree import Tree
from builder.recipe.schema import Source
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.support.secrets import without_credentials
from builder.toolchain.interfaces import C_API_HEADERS
from builder.toolchain.pins import upstream_pins

_VERSION_FILES = ("tensorflow/tf_version.bzl", "tensorflow/tensorflow.bzl")
_VERSION = re.compile(r'^(?:TF_)?VERSION = "(\d+\.\d+\.\d+)', re.MULTILINE)
_INCLUDE = re.compile(r'^\s*#\s*include "(tensorflow/[\w/]+\.h)"', re.MULTILINE)


def resolve_tree(source: Source, recipe: Path, progress: Progress, *, update_lock: bool) -> Tree:
    if not source.is_own:
        return Tree(bazel=source.bazel or upstream_pins().pinned.tree_bazel)

    store, lock = GitStore(), None
    with progress.step("Reading the source tree"):
        if source.path:
            origin, base = source.path.resolve().name, store.snapshot(source.path)
        else:
            lock = _resolve_ref(source, recipe, store, update_lock=update_lock)
            origin, base = lock.git, lock.commit
        content = store.patched(base, source.patches)

    versions = (_VERSION.search(store.read(content, name) or "") for name in _VERSION_FILES)
    if not (version := next(filter(None, versions), None)):
        raise InputError(
            f"{origin} is not a TensorFlow tree: {_VERSION_FILES[1]} does not state a version.",
            "Name the root of a TensorFlow checkout, or of a fork.",
        )
    named_bazel = re.match(r"\s*(\d+\.\d+\.\d+)\s", f"{store.read(content, '.bazelversion')} ")
    tree = Tree(
        version=version[1],
        origin=origin,
        commit=lock.commit if lock else None,
        content=content,
        bazel=source.bazel or (named_bazel[1] if named_bazel else None),
        headers=_c_api_headers(store, content),
        write_archive=partial(store.write_archive, content),
    )
    _require_known(tree, source)
    if lock and (update_lock or locked_commit(lock_path(recipe), lock.git, lock.ref) is None):
        write_lock(lock_path(recipe), lock)
    return tree


def _resolve_ref(source: Source, recipe: Path, store: GitStore, *, update_lock: bool) -> LockedRef:
    assert source.git
    public, ref = without_credentials(source.git), source.ref or "HEAD"
    commit = None if update_lock else locked_commit(lock_path(recipe), public, ref)
    if not (commit and store.has(commit)):
        local = (recipe.parent / source.git.replace("\\", "/")).expanduser()
        commit = store.fetch(str(local.resolve()) if local.is_dir() else source.git, commit or ref)
    return LockedRef(git=public, ref=ref, commit=commit)


def _require_known(tree: Tree, source: Source) -> None:
    pins = upstream_pins()
    if source.dependencies == "pinned":
        if tree.release != pins.pinned.release:
            raise InputError(
                f"The pinned dependencies fit TensorFlow {pins.pinned.release}, and "
                f"{tree.origin} is {tree.version}.",
                "Remove `dependencies: pinned`, so that the tree downloads its own.",
            )
    elif tree.bazel is None:
        raise InputError(
            f"{tree.origin} has no exact version in .bazelversion.",
            "State one in the recipe, such as `source: {bazel: 6.5.0}`.",
        )


def ndk_release(tree: Tree, source: Source) -> str:
    """The NDK that this tree's own rules support."""
    releases = upstream_pins().releases
    if not source.ndk and tree.release not in releases:
        first, *_, last = releases
        raise InputError(
            f"It is not known which NDK TensorFlow {tree.release} supports; {first} to {last} are.",
            "State it in the recipe, such as `source: {ndk: r25b}`, or pass your own with --ndk.",
        )
    return source.ndk or releases[tree.release].ndk


def _c_api_headers(store: GitStore, content: str) -> tuple[str, ...]:
    """Each release splits the C API over other files, so follow its includes."""
    found: set[str] = set()
    pending = list(C_API_HEADERS)
    while pending:
        if (name := pending.pop()) not in found and (text := store.read(content, name)) is not None:
            found.add(name)
            pending += _INCLUDE.findall(text)
    return tuple(sorted(found))
