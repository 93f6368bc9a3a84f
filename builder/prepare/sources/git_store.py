"""A private git repository that holds users' trees, so that their own checkouts are only read."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from builder.prepare.sources.patches import patch_text
from builder.support.errors import InputError, SetupError
from builder.support.folders import state_folder
from builder.support.locks import named_lock
from builder.support.secrets import redacted

# Files go in and come out byte for byte, whatever the tree's .gitattributes ask for.
_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding -export-ignore -export-subst\n"
_NOT_SOURCE = (
    ":(exclude,glob)bazel-*",
    ":(exclude).tf_configure.bazelrc",
    ":(exclude).bazelrc.user",
)
_UNKNOWN_REF = ("couldn't find remote ref", "not our ref", "unadvertised object", "invalid refspec")


class GitStore:
    def __init__(self) -> None:
        self._folder = state_folder("sources")
        with named_lock("sources"):
            if not (self._folder / "info/attributes").exists():
                self._git("init", "--bare", "--quiet")
                self._git("config", "gc.auto", "0")  # trees and patched trees have no refs
                (self._folder / "info").mkdir(exist_ok=True)
                (self._folder / "info/attributes").write_text(_ATTRIBUTES)

    def has(self, commit: str) -> bool:
        return self._run("cat-file", "-e", f"{commit}^{{commit}}").returncode == 0

    def fetch(self, url: str, ref: str) -> str:
        """The commit that a branch, tag or commit names."""
        with named_lock("sources"):
            done = self._run("fetch", "--quiet", "--no-tags", "--depth=1", "--", url, ref)
            if done.returncode == 0:
                return self._git("rev-parse", "FETCH_HEAD^{commit}")
            said = redacted(done.stderr.decode(errors="replace").strip())
            if not any(sign in said for sign in _UNKNOWN_REF):
                raise SetupError(
                    f"Cannot fetch {redacted(url)}: {said}", "Check the address and the network."
                )
            # No server resolves a shortened commit, and some serve only the tips of their refs.
            if all(digit in "0123456789abcdef" for digit in ref) and len(ref) >= 7:
                everything = ("+refs/heads/*:refs/seen/heads/*", "+refs/tags/*:refs/seen/tags/*")
                self._run(
                    "fetch", "--quiet", "--prune", "--depth=2147483647", "--", url, *everything
                )
                if self.has(ref):
                    return self._git("rev-parse", f"{ref}^{{commit}}")
        raise InputError(
            f"{redacted(url)} has no branch, tag or commit {ref}.",
            "Check source.ref. If the lock file names a commit that is gone, pass --update-lock.",
        )

    def snapshot(self, folder: Path) -> str:
        """The tree of a folder's files as they are now, committed or not."""
        with tempfile.TemporaryDirectory() as scratch:
            index = Path(scratch, "index")
            arguments = (
                f"--work-tree={folder.resolve()}",
                "add",
                "--force",
                "--",
                ".",
                *_NOT_SOURCE,
            )
            self._git(*arguments, index=index, cwd=folder)
            return self._git("write-tree", index=index)

    def patched(self, tree: str, patches: Sequence[Path]) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            index = Path(scratch, "index")
            self._git("read-tree", tree, index=index)
            for patch in patches:
                done = self._run("apply", "--cached", "-", index=index, stdin=patch_text(patch))
                if done.returncode:
                    said = done.stderr.decode(errors="replace").strip().replace("error: ", "")
                    raise InputError(
                        f"{patch} does not apply: {said}",
                        "Make it against this tree, with paths as `git diff` writes them.",
                    )
            return self._git("write-tree", index=index)

    def read(self, tree: str, path: str) -> str | None:
        done = self._run("cat-file", "blob", f"{tree}:{path}")
        return None if done.returncode else done.stdout.decode(errors="replace")

    def write_archive(self, tree: str, destination: Path) -> None:
        self._git("archive", "--format=tar", f"--output={destination.resolve()}", tree)

    def _git(self, *arguments: str, index: Path | None = None, cwd: Path | None = None) -> str:
        done = self._run(*arguments, index=index, cwd=cwd)
        if done.returncode:
            raise SetupError(
                f"git failed: {done.stderr.decode(errors='replace').strip()}",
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
