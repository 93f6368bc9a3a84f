"""Builds each product in turn. Whatever happens to one, the next still gets its turn."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from builder.changes import artifact_sizes, describe_changes
from builder.engine.client import Engine
from builder.errors import BuilderError, SetupError
from builder.flags import Flags
from builder.image.network import redacted
from builder.interrupts import TimeIsUp, time_limit
from builder.manifest import Manifest
from builder.nightly.night import Failure, Result
from builder.nightly.products import Product
from builder.nightly.store import Retention, Shelf, Store
from builder.nightly.versions import NightlyVersion, base_version, next_version
from builder.orders import make_order
from builder.output_folder import OutputFolder
from builder.pipeline import Order, build, is_up_to_date
from builder.progress import Progress, format_duration
from builder.unexpected import as_builder_error


@dataclass(frozen=True)
class Runner:
    store: Store
    flags: Flags
    retention: Retention
    today: date
    engine: Callable[[], Engine]
    progress: Progress

    def run(
        self, products: Sequence[Product], *, each: float | None, in_all: float | None
    ) -> list[Result]:
        """`each` and `in_all` are time limits, in seconds."""
        results, started = [], time.monotonic()
        for product in products:
            began = time.monotonic()
            limits = [each, in_all and in_all - (began - started)]
            limit = min((seconds for seconds in limits if seconds is not None), default=None)
            result = Result(
                name=product.name,
                recipe=product.path.name,
                status="failed",
                cells=list(product.cells()),
            )
            try:
                self._fill_in(result, product, limit)
            except TimeIsUp:
                self._fail(result, _out_of_time(time.monotonic() - began, own=limit == each))
            except Exception as error:
                self._fail(result, as_builder_error(error))
            result.seconds = round(time.monotonic() - began, 1)
            results.append(result)
        return results

    def _fill_in(self, result: Result, product: Product, seconds: float | None) -> None:
        if product.problem:
            raise product.problem
        with self.store.shelf(product.name) as shelf:
            # Before the build, which may need the room, and after it, which adds one.
            removed = shelf.retire(self.retention, self.today)
            with time_limit(seconds):
                manifest, before = self._bring_up_to_date(product, shelf)
            if manifest is not before:
                shelf.publish(manifest.version)
            removed += shelf.retire(self.retention, self.today)
        result.status = "unchanged" if manifest is before else "built"
        result.version, result.sizes = manifest.version, artifact_sizes(manifest)
        result.peak_bytes = manifest.memory.peak_bytes
        result.changes = describe_changes(before, manifest)
        result.removed = sorted(map(str, removed))

    def _bring_up_to_date(self, product: Product, shelf: Shelf) -> tuple[Manifest, Manifest | None]:
        """A build of the product as it is now, and the newest on the shelf. They may be one."""
        assert product.planned
        order = make_order(
            product.path, *product.planned, shelf.incoming, self.flags, self.progress
        )
        newest, base = max(shelf.versions(), default=None), base_version(order.plan.version)
        before = shelf.manifest(newest) if newest else None
        if newest and before and newest.base == base:
            folder = OutputFolder(shelf.folder / str(newest))
            if is_up_to_date(replace(_as_version(order, newest), folder=folder), before):
                self.progress.note(f"{product.name} is unchanged since {newest}")
                return before, before

        version = next_version(newest, self.today, base)
        order = replace(_as_version(order, version), baseline=before)
        return build(order, self.engine, self.progress).manifest, before

    def _fail(self, result: Result, error: BuilderError) -> None:
        message, remedy = redacted(error.message), redacted(error.remedy)
        result.error = Failure(exit_code=error.exit_code, message=message, remedy=remedy)
        self.progress.note(f"{result.name} failed: {message}\n{remedy}".rstrip(), "red")


def _as_version(order: Order, version: NightlyVersion) -> Order:
    return replace(order, plan=replace(order.plan, version=str(version)))


def _out_of_time(seconds: float, *, own: bool) -> SetupError:
    return SetupError(
        f"Timed out after {format_duration(seconds)}.",
        f"Raise {'--timeout' if own else '--total-timeout'}. Finished compiles are in the cache.",
    )
