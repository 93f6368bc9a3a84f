"""Keeps users' trees in a private git repository, so that their own checkouts are only read."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from builder.recipe.patches import read_patch
from builder.support.errors import InputError, SetupError
from builder.support.folders import state_folder
from builder.support.locks import named_lock
from builder.support.secrets import (
    remember_address,
    remember_proxies,
    with_escaped_login,
    without_credentials,
)

# Files go in and come out byte for byte, whatever the tree's .gitattributes ask for.
_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding -export-ignore -export-subst\n"
# Building in a checkout leaves these behind.
_NOT_SOURCE = (
    ":(exclude,glob)bazel-*",
    ":(exclude).tf_configure.bazelrc",
    ":(exclude).bazelrc.user",
)
_SIGNS_OF_UNKNOWN_REF = (
    "couldn't find remote ref",
    "not our ref",
    "unadvertised object",
    "invalid refspec",
)
_COMMIT_HASH = re.compile(r"[0-9a-f]{7,}")
_ALL_REFS = ("+refs/heads/*:refs/seen/heads/*", "+refs/tags/*:refs/seen/tags/*")
# git takes this depth for no limit. Unlike --unshallow, it also works in a complete repository.
_WHOLE_HISTORY = "--depth=2147483647"


class GitStore:
    def __init__(self) -> None:
        self._folder = state_folder("sources")
        with named_lock("sources"):
            if not (self._folder / "info/attributes").exists():
                self._git("init", "--bare", "--quiet")
                # No ref points at our trees, so garbage collection would delete them.
                self._git("config", "gc.auto", "0")
                (self._folder / "info").mkdir(exist_ok=True)
                (self._folder / "info/attributes").write_text(_ATTRIBUTES)

    def has(self, commit: str) -> bool:
        return self._run("cat-file", "-e", f"{commit}^{{commit}}").returncode == 0

    def fetch(self, url: str, ref: str) -> str:
        """Fetch a branch, tag or commit, and return the commit's full hash."""
        remember_address(url)
        remember_proxies()
        public_address = without_credentials(url)
        url = with_escaped_login(url)
        with named_lock("sources"), self._forgetting_the_address():
            done = self._run("fetch", "--quiet", "--no-tags", "--depth=1", "--", url, ref)
            if done.returncode == 0:
                return self._git("rev-parse", "FETCH_HEAD^{commit}")
            complaint = _complaint(done)
            if not any(sign in complaint for sign in _SIGNS_OF_UNKNOWN_REF):
                raise SetupError(
                    f"Cannot fetch {public_address}: {complaint}",
                    "Check the address and the network.",
                )
            # No server resolves a shortened commit, and some serve only the tips of their refs.
            if _COMMIT_HASH.fullmatch(ref):
                self._run("fetch", "--quiet", "--prune", _WHOLE_HISTORY, "--", url, *_ALL_REFS)
                if self.has(ref):
                    return self._git("rev-parse", f"{ref}^{{commit}}")
        raise InputError(
            f"{public_address} has no branch, tag or commit {ref}.",
            "Check source.ref. If the lock file names a commit that is gone, pass --update-lock.",
        )

    def snapshot(self, folder: Path) -> str:
        """Store a folder's files as they are now, committed or not, and return the tree's hash."""
        work_tree = f"--work-tree={folder.resolve()}"
        with _temporary_index() as index:
            self._git(work_tree, "add", "--force", "--", ".", *_NOT_SOURCE, index=index, cwd=folder)
            return self._git("write-tree", index=index)

    def patched(self, tree: str, patches: Sequence[Path]) -> str:
        """Apply patches to a tree or a commit, and return the new tree's hash."""
        with _temporary_index() as index:
            self._git("read-tree", tree, index=index)
            for patch in patches:
                done = self._run("apply", "--cached", "-", index=index, stdin=read_patch(patch))
                if done.returncode:
                    complaint = _complaint(done).replace("error: ", "")
                    raise InputError(
                        f"{patch} does not apply: {complaint}",
                        "Make it against this tree, with paths as `git diff` writes them.",
                    )
            return self._git("write-tree", index=index)

    def read(self, tree: str, path: str) -> str | None:
        """Return a file's text, or None if the tree has no such file."""
        done = self._run("cat-file", "blob", f"{tree}:{path}")
        return None if done.returncode else done.stdout.decode(errors="replace")

    def write_archive(self, tree: str, destination: Path) -> None:
        self._git("archive", "--format=tar", f"--output={destination.resolve()}", tree)

    @contextmanager
    def _forgetting_the_address(self) -> Iterator[None]:
        """git notes where it fetched from, and leaves a query's token in the note."""
        try:
            yield
        finally:
            (self._folder / "FETCH_HEAD").unlink(missing_ok=True)

    def _git(self, *arguments: str, index: Path | None = None, cwd: Path | None = None) -> str:
        """Run a command that should not fail, and return what it printed."""
        done = self._run(*arguments, index=index, cwd=cwd)
        if done.returncode:
            raise SetupError(
                f"git failed: {_complaint(done)}",
                f"Check the disk. {self._folder} is only a cache, and can be deleted.",
            )
        return done.stdout.decode().strip()

    def _run(
        self,
        *arguments: str,
        index: Path | None = None,
        cwd: Path | None = None,
        stdin: bytes = b"",
    ) -> subprocess.CompletedProcess[bytes]:
        # A git hook that runs this program has set these for its own repository.
        inherited = ("GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
        environment = {name: value for name, value in os.environ.items() if name not in inherited}
        environment |= {
            "GIT_DIR": str(self._folder.resolve()),
            "GIT_TERMINAL_PROMPT": "0",
            "LC_ALL": "C",
        }
        if index:
            environment["GIT_INDEX_FILE"] = str(index)
        try:
            return subprocess.run(
                ["git", *arguments], input=stdin, capture_output=True, env=environment, cwd=cwd
            )
        except FileNotFoundError as error:
            raise SetupError("A `source` of your own needs git.", "Install git.") from error


@contextmanager
def _temporary_index() -> Iterator[Path]:
    """Each tree is put together in an index of its own, so that builds can share the store."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch, "index")


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip()
