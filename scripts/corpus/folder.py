"""The folder that the corpus is written to."""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class CorpusFolder:
    path: Path

    def model_path(self, name: str, form: str) -> Path:
        return self.path / f"{name}_{form}.tflite"

    def for_intermediates(self) -> "CorpusFolder":
        path = self.path / "intermediates"
        path.mkdir(exist_ok=True)
        return CorpusFolder(path)

    def missing_forms(self, name: str, forms: Iterable[str]) -> list[str]:
        return [form for form in forms if not self.model_path(name, form).exists()]

    def write(self, name: str, form: str, content: bytes) -> None:
        """Write and then rename, because the next run takes any model that it finds as whole."""
        path = self.model_path(name, form)
        draft = path.with_suffix(".draft")
        draft.write_bytes(content)
        draft.replace(path)
        print(f"Wrote {path}, of {len(content):,} bytes.", flush=True)


def folder_from_command_line(description: str | None) -> CorpusFolder:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="A model that is already there is skipped.")
    path = parser.parse_args().folder
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make the folder {path}: {error.strerror}. Name another.")
    return CorpusFolder(path)
