"""Shields one nightly build from retention, or gives it back."""

from pathlib import Path

from builder.formats.nightly_version import NightlyVersion, parse_version
from builder.publish.store.pages import write_index
from builder.publish.store.product_builds import ProductBuilds
from builder.publish.store.store import Store
from builder.support.errors import InputError
from builder.support.input_files import real_path


def set_pinned(build: Path, *, pinned: bool) -> tuple[str, NightlyVersion]:
    """Return the product and the version that the build's folder stands for."""
    # Resolving turns STORE/NAME/latest into the build that it points to.
    folder = real_path(build)
    version = parse_version(folder.name)
    if version is None or not folder.is_dir():
        raise InputError(f"{build} is not a nightly build.", "Name its folder in the store.")
    product_name = folder.parent.name
    store = Store(folder.parent.parent)
    store.create()
    ProductBuilds(store.path, product_name).set_pinned(version, pinned=pinned)
    with store.lock("pages"):
        write_index(store)
    return product_name, version
