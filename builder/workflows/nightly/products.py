"""Decides which recipes in a folder are products, and which of those a shard builds."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from builder.planning.plan import Plan
from builder.publish.store.store import RESERVED_NAMES
from builder.recipe.document import Document
from builder.recipe.inheritance import base_of
from builder.recipe.values import Name
from builder.recipe.yaml_reader import read_document, salvage_value
from builder.support.error_handling import as_builder_error
from builder.support.errors import BuilderError, InputError
from builder.support.input_files import open_file, real_path
from builder.workflows.plan import plan_recipe


@dataclass(frozen=True)
class Shard:
    """Several machines can share a run. This one is the `number`th of `count`."""

    number: int
    count: int

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"


@dataclass(frozen=True)
class NightlyProduct:
    """A recipe that cannot be built is still a product, so that its failure is recorded."""

    path: Path
    name: str
    plan: Plan | None
    problem: BuilderError | None = None

    def cells(self) -> Iterator[str]:
        """Name each kind, platform and Python that the recipe asks for."""
        if self.plan:
            for kind, options in self.plan.artifacts.items():
                yield from (f"{kind} {target}" for target in options.targets())


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("write I/N, with I from 1 to N, such as 2/3.")
    return Shard(int(match[1]), int(match[2]))


def find_recipes(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the products' recipes, and then the bases that they extend."""
    visible_files = sorted(folder.glob("[!.]*"))
    files = [path for path in visible_files if path.suffix.lower() in (".yaml", ".yml")]
    base_by_heir = {real_path(path): real_path(base) for path in files if (base := _base(path))}
    # Files that extend each other stay products, so that their circle is reported.
    extended = {
        base for heir, base in base_by_heir.items() if heir not in _ancestry(base, base_by_heir)
    }
    products = [path for path in files if real_path(path) not in extended]
    bases = [path for path in files if real_path(path) in extended]
    if not products:
        raise InputError(f"{folder} has no recipe in it.", "Name a folder of .yaml files.")
    return products, bases


def _base(path: Path) -> Path | None:
    """Find the file that a recipe extends. Errors are left for planning to report."""
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    with suppress(InputError):
        return base_of(read_document(path))
    # A slip elsewhere in the file should not turn its base into a product.
    with suppress(InputError):
        return base_of(Document(path, {"extends": salvage_value(path, "extends")}))
    return None


def _ancestry(path: Path, base_by_heir: dict[Path, Path]) -> set[Path]:
    """Collect a file, its base, that file's base and so on, even if they form a circle."""
    found = {path}
    while path in base_by_heir and base_by_heir[path] not in found:
        path = base_by_heir[path]
        found.add(path)
    return found


def plan_products(recipes: Sequence[Path], shard: Shard | None) -> list[NightlyProduct]:
    """Return the shard's products. All are planned, so that a clash across shards is seen too."""
    products = _with_clashes_marked([_plan(path) for path in recipes])
    if shard is None:
        return products
    return products[shard.number - 1 :: shard.count]


def _with_clashes_marked(products: Sequence[NightlyProduct]) -> list[NightlyProduct]:
    recipes_by_claim = defaultdict(list)
    for product in products:
        for claim in _claims(product):
            recipes_by_claim[claim].append(product.path.name)

    def marked(product: NightlyProduct) -> NightlyProduct:
        for claim in _claims(product):
            rivals = recipes_by_claim[claim]
            if len(rivals) > 1:
                clash = InputError(f"{' and '.join(rivals)} both use {claim}.", "Change one.")
                return replace(product, problem=clash)
        return product

    return [marked(product) for product in products]


def _plan(path: Path) -> NightlyProduct:
    try:
        # A recipe is read several times, which a pipe would not allow.
        open_file(path, "Keep only recipes in the folder.").close()
    except InputError as error:
        return NightlyProduct(path, path.stem, None, error)
    try:
        plan = plan_recipe(path)
        if plan.product.name.lower() in RESERVED_NAMES:
            raise InputError(
                f"{path}: a store keeps the name {plan.product.name} for itself.", "Change it."
            )
    except Exception as error:
        return NightlyProduct(path, _stated_name(path), None, as_builder_error(error))
    return NightlyProduct(path, plan.product.name, plan)


def _stated_name(path: Path) -> str:
    """Find a broken recipe's name, so that its failure still shows under its product."""
    with suppress(InputError, ValidationError):
        data = read_document(path).data
        if isinstance(data, dict):
            return str(TypeAdapter(Name).validate_python(data.get("name")))
    return path.stem


def _claims(product: NightlyProduct) -> Iterator[str]:
    """Name the places that a product needs to itself, even in a store that ignores case."""
    plan = product.plan
    if plan is None:
        return
    yield f"the name {product.name.lower()}"
    for options in plan.artifacts.values():
        for module in options.maven_modules(plan.product, plan.runtime.selection):
            yield f"the Maven module {module.group.lower()}:{module.artifact.lower()}"
