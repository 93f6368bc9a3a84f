"""Builds each product in turn. Whatever happens to one, the next still gets its turn."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from builder.formats.manifest import Manifest
from builder.formats.nightly_run import Failure, ProductResult
from builder.formats.nightly_version import base_version, next_version
from builder.publish.comparison import artifact_sizes, describe_changes
from builder.publish.output_folder import OutputFolder
from builder.publish.reuse import is_up_to_date
from builder.publish.store.store import ProductBuilds, Retention, Store
from builder.support.error_handling import as_builder_error
from builder.support.errors import BuilderError, SetupError
from builder.support.interrupts import TimeIsUp, time_limit
from builder.support.progress import format_duration
from builder.support.secrets import redacted
from builder.workflows.build import Builder
from builder.workflows.nightly.products import NightlyProduct


@dataclass(frozen=True)
class NightlyBuilder:
    builder: Builder
    store: Store
    retention: Retention
    today: date

    def run(
        self, products: Sequence[NightlyProduct], *, each: float | None, in_all: float | None
    ) -> list[ProductResult]:
        """`each` and `in_all` are time limits, in seconds."""
        results, started = [], time.monotonic()
        for product in products:
            began = time.monotonic()
            limits = [each, in_all and in_all - (began - started)]
            limit = min((seconds for seconds in limits if seconds is not None), default=None)
            result = ProductResult(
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

    def _fill_in(
        self, result: ProductResult, product: NightlyProduct, seconds: float | None
    ) -> None:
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

    def _bring_up_to_date(
        self, product: NightlyProduct, shelf: ProductBuilds
    ) -> tuple[Manifest, Manifest | None]:
        """A build of the product as it is now, and the newest on the shelf. They may be one."""
        assert product.plan
        resolved = self.builder.resolve(product.plan)
        newest = max(shelf.versions(), default=None)
        base = base_version(product.plan.product.version)
        before = shelf.manifest(newest) if newest else None
        if newest and before and newest.base == base:
            as_newest = resolved.as_version(str(newest))
            folder = OutputFolder(shelf.folder / str(newest))
            if is_up_to_date(as_newest, folder, before, no_cache=self.builder.options.no_cache):
                self.builder.progress.note(f"{product.name} is unchanged since {newest}")
                return before, before

        version = next_version(newest, self.today, base)
        tonight = resolved.as_version(str(version))
        result = self.builder.build(tonight, OutputFolder(shelf.incoming), baseline=before)
        return result.manifest, before

    def _fail(self, result: ProductResult, error: BuilderError) -> None:
        message, remedy = redacted(error.message), redacted(error.remedy)
        result.error = Failure(exit_code=error.exit_code, message=message, remedy=remedy)
        self.builder.progress.note(f"{result.name} failed: {message}\n{remedy}".rstrip(), "red")


def _out_of_time(seconds: float, *, own: bool) -> SetupError:
    return SetupError(
        f"Timed out after {format_duration(seconds)}.",
        f"Raise {'--timeout' if own else '--total-timeout'}. Finished compiles are in the cache.",
    )
