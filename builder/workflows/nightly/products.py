"""Which recipes in a folder are products, and which of those a shard builds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from builder.planning.plan import Plan
from builder.publish.store.store import RESERVED_NAMES
from builder.recipe.document import MAX_BYTES, Document, read_document
from builder.recipe.inheritance import base_of
from builder.recipe.values import Name
from builder.support.error_handling import as_builder_error
from builder.support.errors import BuilderError, InputError
from builder.workflows.plan import plan_recipe


@dataclass(frozen=True)
class Shard:
    number: int
    count: int

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"


@dataclass(frozen=True)
class NightlyProduct:
    path: Path
    name: str
    plan: Plan | None
    problem: BuilderError | None = None

    def cells(self) -> Iterator[str]:
        if self.plan:
            for kind, options in self.plan.artifacts.items():
                yield from (f"{kind} {target}" for target in options.targets())


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("write I/N, with I from 1 to N, such as 2/3.")
    return Shard(int(match[1]), int(match[2]))


def find_recipes(folder: Path) -> tuple[list[Path], list[Path]]:
    """The products' recipes, and the bases that they extend."""
    files = sorted(p for p in folder.glob("[!.]*") if p.suffix.lower() in (".yaml", ".yml"))
    extends = {path.resolve(): base.resolve() for path in files if (base := _base(path))}
    # Files that extend each other stay products, so that their circle is reported.
    extended = {base for heir, base in extends.items() if not _leads_to(base, heir, extends)}
    bases = [path for path in files if path.resolve() in extended]
    if len(bases) == len(files):
        raise InputError(f"{folder} has no recipe in it.", "Name a folder of .yaml files.")
    return [path for path in files if path.resolve() not in extended], bases


def _base(path: Path) -> Path | None:
    with suppress(InputError):  # planning it will say why
        return base_of(read_document(path))
    # A slip further down the file should not turn its base into a product.
    with suppress(OSError), path.open(errors="replace") as file:
        if line := re.search(r"(?m)^extends: *['\"]?([^'\"#\n]+)", file.read(MAX_BYTES)):
            return base_of(Document(path, {"extends": line[1]}))
    return None


def _leads_to(start: Path, goal: Path, extends: dict[Path, Path]) -> bool:
    seen = {start}
    while start in extends and extends[start] not in seen:
        seen.add(start := extends[start])
    return goal in seen


def plan_products(recipes: Sequence[Path], shard: Shard | None) -> list[NightlyProduct]:
    """All are planned, so that a clash with another shard's product is seen too."""
    products = [_plan(path) for path in recipes]
    claimants = defaultdict(list)
    for product in products:
        for claim in _claims(product):
            claimants[claim].append(product.path.name)

    def checked(product: NightlyProduct) -> NightlyProduct:
        for claim in _claims(product):
            if len(rivals := claimants[claim]) > 1:
                clash = InputError(f"{' and '.join(rivals)} both use {claim}.", "Change one.")
                return replace(product, problem=clash)
        return product

    ours = products[shard.number - 1 :: shard.count] if shard else products
    return list(map(checked, ours))


def _plan(path: Path) -> NightlyProduct:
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
    """So that a broken recipe's failure still shows under its product."""
    with suppress(InputError, ValidationError):
        if isinstance(data := read_document(path).data, dict):
            return str(TypeAdapter(Name).validate_python(data.get("name")))
    return path.stem


def _claims(product: NightlyProduct) -> Iterator[str]:
    """The places in a store that a product needs to itself, on any file system."""
    plan = product.plan
    if plan is None:
        return
    yield f"the name {product.name.lower()}"
    for options in plan.artifacts.values():
        for module in options.maven_modules(plan.product, plan.runtime.selection):
            yield f"the Maven module {module.group.lower()}:{module.artifact.lower()}"
