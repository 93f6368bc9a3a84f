"""Resolves a recipe's `source` to an exact tree."""

import re
from functools import partial
from pathlib import Path

from builder.formats.lock_file import LockedRef, lock_path, read_lock, write_lock
from builder.prepare.sources.git_store import GitStore
from builder.prepare.sources.tree import Tree
from builder.recipe.schema import Source
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.support.secrets import without_credentials
from builder.toolchain.interfaces import C_API_HEADERS
from builder.toolchain.pins import upstream_pins

# Later releases state their version in the first of these, and earlier ones in the second.
_VERSION_FILES = ("tensorflow/tf_version.bzl", "tensorflow/tensorflow.bzl")
_VERSION = re.compile(r'^(?:TF_)?VERSION = "(\d+\.\d+\.\d+)', re.MULTILINE)
_EXACT_BAZEL_VERSION = re.compile(r"\s*(\d+\.\d+\.\d+)(?:\s|$)")
_INCLUDE = re.compile(r'^\s*#\s*include "(tensorflow/[\w/]+\.h)"', re.MULTILINE)


def resolve_tree(source: Source, recipe: Path, progress: Progress, *, update_lock: bool) -> Tree:
    """Fetch or snapshot the tree and patch it. A ref is locked only once its tree proves usable."""
    if not source.is_own:
        return Tree(bazel=source.bazel or upstream_pins().pinned.tree_bazel)

    store = GitStore()
    lock = None
    with progress.step("Reading the source tree"):
        if source.path:
            origin = source.path.resolve().name
            unpatched = store.snapshot(source.path)
        else:
            lock = _resolve_ref(source, recipe, store, update_lock=update_lock)
            origin = lock.git
            unpatched = lock.commit
        content = store.patched(unpatched, source.patches)

    tree = Tree(
        version=_tensorflow_version(store, content, origin),
        origin=origin,
        commit=lock.commit if lock else None,
        content=content,
        bazel=source.bazel or _bazel_version(store, content),
        headers=_c_api_headers(store, content),
        write_archive=partial(store.write_archive, content),
    )
    _require_buildable(tree, source)
    if lock and (update_lock or read_lock(lock_path(recipe), lock.git, lock.ref) != lock):
        write_lock(lock_path(recipe), lock)
    return tree


def _resolve_ref(source: Source, recipe: Path, store: GitStore, *, update_lock: bool) -> LockedRef:
    """Prefer the locked commit, which needs no network if the store already has it."""
    assert source.git
    public_address = without_credentials(source.git)
    ref = source.ref or "HEAD"
    locked = None if update_lock else read_lock(lock_path(recipe), public_address, ref)
    commit = locked.commit if locked else None
    if commit is None or not store.has(commit):
        folder = (recipe.parent / source.git.replace("\\", "/")).expanduser()
        address = str(folder.resolve()) if folder.is_dir() else source.git
        commit = store.fetch(address, commit or ref)
    return LockedRef(git=public_address, ref=ref, commit=commit)


def _tensorflow_version(store: GitStore, content: str, origin: str) -> str:
    for name in _VERSION_FILES:
        if stated := _VERSION.search(store.read(content, name) or ""):
            return stated[1]
    raise InputError(
        f"{origin} is not a TensorFlow tree: {_VERSION_FILES[-1]} does not state a version.",
        "Name the root of a TensorFlow checkout, or of a fork.",
    )


def _bazel_version(store: GitStore, content: str) -> str | None:
    """Return None unless .bazelversion names one exact release."""
    stated = _EXACT_BAZEL_VERSION.match(store.read(content, ".bazelversion") or "")
    return stated[1] if stated else None


def _require_buildable(tree: Tree, source: Source) -> None:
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
    """Name the NDK that this tree's own rules support, unless the recipe states one."""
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
        name = pending.pop()
        if name in found:
            continue
        text = store.read(content, name)
        if text is not None:
            found.add(name)
            pending += _INCLUDE.findall(text)
    return tuple(sorted(found))
