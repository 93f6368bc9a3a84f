"""A product's name and version are what a recipe's artifacts are called by."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    name: str
    version: str

    @property
    def file_stem(self) -> str:
        return f"{self.name}-{self.version}"

    def __str__(self) -> str:
        return f"{self.name} {self.version}"
