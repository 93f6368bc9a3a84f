"""The store as a whole: its marker, its products and its locks. docs/nightly.md has its layout."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from builder.publish.store.product_builds import SCRATCH, ProductBuilds
from builder.support import atomic_files
from builder.support.errors import InputError, SetupError

FORMAT = 1
RESERVED_NAMES = ("maven", "nights")
_MARKER = "store.json"


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        """Make an empty store, or check that what is there is one that we can add to."""
        marker = self.path / _MARKER
        if not marker.exists():
            self._require_empty()
            with self.lock("pages"):
                atomic_files.write_file(marker, json.dumps({"format": FORMAT}).encode() + b"\n")
        try:
            readable = json.loads(marker.read_bytes())["format"] <= FORMAT
        except (ValueError, KeyError, TypeError):
            readable = False
        if not readable:
            raise InputError(
                f"{marker} is damaged, or from a later release.", "Upgrade tflite-builder."
            )

    def _require_empty(self) -> None:
        # The root of a new volume has lost+found in it.
        contents = {path.name for path in self.path.glob("[!.]*")} - {"lost+found"}
        # Other hidden files are never touched, but a store empties its scratch folders.
        contents |= {path.name for path in self.path.glob(SCRATCH)}
        if contents or (self.path.exists() and not self.path.is_dir()):
            raise InputError(
                f"{self.path} holds other things, and is not a store.", "Choose another --out."
            )

    def product_names(self) -> set[str]:
        """Name each product that has at least one build."""
        return {link.parent.name for link in self.path.glob("[!.]*/latest")}

    @contextmanager
    def product(self, name: str) -> Iterator[ProductBuilds]:
        """Give this process a product's builds to itself, with an empty scratch folder."""
        builds = ProductBuilds(self.path, name)
        with self.lock(f"product-{name}", wait=False):
            shutil.rmtree(builds.scratch, ignore_errors=True)
            try:
                yield builds
            finally:
                shutil.rmtree(builds.scratch, ignore_errors=True)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Hold a lock that every user of the store sees. It ends with its process."""
        (self.path / ".locks").mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".locks" / name).acquire(timeout=-1 if wait else 0)
        except Timeout as error:
            raise SetupError(
                f"Another run is using {self.path}.", "Let it end. --timeout bounds a run."
            ) from error
        with held:
            yield
