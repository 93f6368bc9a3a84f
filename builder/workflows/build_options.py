"""What the command line says for every recipe that it builds."""

from dataclasses import dataclass
from pathlib import Path

from builder.compile.remote import Remote


@dataclass(frozen=True)
class BuildOptions:
    memory: str | None = None
    jobs: str | None = None
    only: tuple[str, ...] = ()
    no_cache: bool = False
    ndk: Path | None = None
    accept_android_licenses: bool = False
    update_lock: bool = False
    remote: Remote | None = None
