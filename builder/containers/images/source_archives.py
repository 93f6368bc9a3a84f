"""The user's own folder or mirror of the source archives, which Debian drops in time."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from builder.containers import network
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.engine.facts import EngineFacts
from builder.guest.parts.messages import SUPPLIED_FOLDER, Part
from builder.support.errors import SetupError
from builder.support.secrets import remember_address
from builder.support.units import MIB
from builder.toolchain import image_paths

SETTING = "TFLITE_BUILDER_SOURCES"
REMEDY = (
    f"If Debian no longer has that file, set {SETTING} to a folder or an address that does. "
    "`tflite-builder image sources FOLDER` fills one from an image."
)

_COPIER_MEMORY = 64 * MIB


def mirror_address(facts: EngineFacts) -> str | None:
    address = os.environ.get(SETTING, "")
    if not _is_address(address):
        return None
    remember_address(address)
    return network.as_seen_from_containers({SETTING: address}, facts)[SETTING]


def supplied_files(parts: Iterable[Part]) -> Files:
    """Return those of the parts' archives that the user's folder has. The container checks them."""
    setting = os.environ.get(SETTING, "")
    names = [PurePosixPath(file.path).name for part in parts for file in part.pool]
    if not setting or _is_address(setting) or not names:
        return {}
    folder = Path(setting).expanduser()
    if not folder.is_dir():
        raise SetupError(
            f"{SETTING}: there is no folder {folder}.",
            "Name a folder that `tflite-builder image sources` has filled, or an http(s) address.",
        )
    return {
        f"{SUPPLIED_FOLDER}/{name}": folder / name for name in names if (folder / name).is_file()
    }


def copy_out(engine: Engine, image: str, folder: Path) -> None:
    """Write the archives that an image was made from. Other files in the folder stay."""
    command = ["cp", "--recursive", image_paths.SOURCE_ARCHIVES, "archives"]
    with engine.container(ContainerSpec(image, command, _COPIER_MEMORY)) as container:
        output = " ".join(container.run())
        if container.wait().code:
            raise SetupError(f"The archives could not be copied: {output}", "Try again.")
        container.fetch("archives", folder)


def _is_address(setting: str) -> bool:
    return setting.startswith(("http://", "https://"))
