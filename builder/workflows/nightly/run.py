"""Builds each product in turn. Whatever happens to one, the next still gets its turn."""

import time
from dataclasses import dataclass, field
from datetime import date, datetime, timezone
from pathlib import Path

from builder.formats.manifest import Manifest
from builder.formats.nightly_run import Failure, NightlyRun, ProductResult
from builder.formats.nightly_version import NightlyVersion, base_version, next_version
from builder.planning.plan import Plan
from builder.publish.comparison import artifact_sizes, describe_changes
from builder.publish.github import report_to_github
from builder.publish.output_folder import OutputFolder
from builder.publish.reuse import is_up_to_date
from builder.publish.store.pages import write_pages
from builder.publish.store.product_builds import ProductBuilds
from builder.publish.store.retention import Retention
from builder.publish.store.store import Store
from builder.support.error_handling import as_builder_error
from builder.support.errors import BuilderError, SetupError
from builder.support.interrupts import TimeIsUp, time_limit
from builder.support.progress import format_duration
from builder.workflows.build import Builder
from builder.workflows.nightly.products import NightlyProduct, Shard, find_recipes, plan_products


@dataclass(frozen=True)
class NightlySettings:
    retention: Retention
    shard: Shard | None
    seconds_for_each: float | None
    seconds_in_all: float | None


def run_nightly(
    folder: Path, store: Store, settings: NightlySettings, builder: Builder
) -> NightlyRun:
    """Build each changed recipe of the folder into the store, and record what happened."""
    shard = str(settings.shard) if settings.shard else None
    run = NightlyRun(started=datetime.now(timezone.utc), shard=shard, products=[])
    recipes, bases = find_recipes(folder)
    for base in bases:
        builder.progress.note(f"{base.name} is a base, so it is not built")

    store.create()
    with store.lock(f"run{run.suffix}", wait=False):
        products = plan_products(recipes, settings.shard)
        updater = _StoreUpdater(builder, store, settings, today=run.started.date())
        run.products = [updater.attempt(product) for product in products]
        report_to_github(run)
        write_pages(store, run)
    return run


@dataclass(frozen=True)
class _StoreUpdater:
    builder: Builder
    store: Store
    settings: NightlySettings
    today: date
    started: float = field(default_factory=time.monotonic)

    def attempt(self, product: NightlyProduct) -> ProductResult:
        """Bring one product up to date. A failure is recorded, and never raised."""
        began = time.monotonic()
        limit, flag = self._time_limit()
        try:
            result = self._update(product, limit)
        except TimeIsUp:
            timed_out = SetupError(
                f"Timed out after {format_duration(time.monotonic() - began)}.",
                f"Raise {flag}. Finished compiles are in the cache.",
            )
            result = self._failure(product, timed_out)
        except Exception as error:
            result = self._failure(product, as_builder_error(error))
        result.seconds = round(time.monotonic() - began, 1)
        return result

    def _time_limit(self) -> tuple[float | None, str]:
        """Give the seconds that the next product may take, and the flag that sets them."""
        for_each, in_all = self.settings.seconds_for_each, self.settings.seconds_in_all
        if in_all is not None:
            remaining = in_all - (time.monotonic() - self.started)
            if for_each is None or remaining < for_each:
                return remaining, "--total-timeout"
        return for_each, "--timeout"

    def _update(self, product: NightlyProduct, seconds: float | None) -> ProductResult:
        if product.problem:
            raise product.problem
        assert product.plan
        retention = self.settings.retention
        with self.store.product(product.name) as builds:
            # Old builds go before the new one, which may need the room, and again after it.
            removed = builds.remove_expired(retention, self.today)
            newest = max(builds.versions(), default=None)
            before = builds.manifest(newest) if newest else None
            with time_limit(seconds):
                built = self._build_if_changed(product.plan, builds, newest, before)
            if built:
                builds.publish(built.version)
            removed += builds.remove_expired(retention, self.today)

        current = built or before
        assert current
        return ProductResult(
            name=product.name,
            recipe=product.path.name,
            status="built" if built else "unchanged",
            cells=list(product.cells()),
            version=current.version,
            sizes=artifact_sizes(current),
            peak_bytes=current.memory.peak_bytes,
            changes=describe_changes(before, current),
            removed=sorted(map(str, removed)),
        )

    def _build_if_changed(
        self,
        plan: Plan,
        builds: ProductBuilds,
        newest: NightlyVersion | None,
        before: Manifest | None,
    ) -> Manifest | None:
        """Leave a new build in `builds.incoming`, unless the newest in the store is still good."""
        resolved = self.builder.resolve(plan)
        base = base_version(plan.product.version)
        if newest and before and newest.base == base:
            # A version is one of a build's inputs, so the comparison is made under the same one.
            as_newest = resolved.as_version(str(newest))
            folder = OutputFolder(builds.folder_of(newest))
            if is_up_to_date(as_newest, folder, before, no_cache=self.builder.options.no_cache):
                self.builder.progress.note(f"{builds.name} is unchanged since {newest}")
                return None

        tonight = resolved.as_version(
            str(next_version(builds.last_version_taken(), self.today, base))
        )
        return self.builder.build(tonight, OutputFolder(builds.incoming), baseline=before).manifest

    def _failure(self, product: NightlyProduct, error: BuilderError) -> ProductResult:
        message, remedy = error.message, error.remedy
        self.builder.progress.note(f"{product.name} failed: {message}\n{remedy}".rstrip(), "red")
        return ProductResult(
            name=product.name,
            recipe=product.path.name,
            status="failed",
            cells=list(product.cells()),
            error=Failure(exit_code=error.exit_code, message=message, remedy=remedy),
        )
