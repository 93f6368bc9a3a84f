"""The files at the top of a store: index.html, and the last run as JSON and as JUnit XML."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from builder.formats.nightly_run import FOLDER, NightlyRun, ProductResult, read_runs
from builder.publish.store.product_builds import ProductBuilds
from builder.publish.store.store import Store
from builder.publish.store.trend import Trend, trend_of
from builder.support import atomic_files
from builder.support.templates import template_renderer
from builder.support.terminal_text import printable

render = template_renderer("builder.publish")

_RUNS_READ = 120
_RUNS_IN_GRID = 14


@dataclass
class Column:
    """A run, or the shards of one."""

    started: datetime
    sharded: bool
    results: dict[str, ProductResult] = field(default_factory=dict)

    def lacks_shard(self, run: NightlyRun) -> bool:
        """Tell whether the run is a further shard of this one: shards never share a product."""
        names = [result.name for result in run.products]
        return self.sharded and run.shard is not None and self.results.keys().isdisjoint(names)


@dataclass(frozen=True)
class ProductView:
    name: str
    history: list[tuple[datetime, ProductResult]]  # The oldest comes first.
    builds: dict[str, bool]  # For each version in the store, it says whether that is pinned.
    has_index: bool
    size: Trend | None
    memory: Trend | None


def write_pages(store: Store, run: NightlyRun) -> None:
    record = run.model_dump_json(indent=1, exclude_none=True).encode() + b"\n"
    # XML forbids control characters, even escaped ones.
    junit = printable(render("store/junit.xml", night=run))
    with store.lock("pages"):
        atomic_files.write_file(store.path / FOLDER / run.filename, record)
        atomic_files.write_file(store.path / f"nightly{run.suffix}.json", record)
        atomic_files.write_file(store.path / f"junit{run.suffix}.xml", junit.encode())
        write_index(store)


def write_index(store: Store) -> None:
    columns = _columns(read_runs(store.path, _RUNS_READ))
    grid = columns[-_RUNS_IN_GRID:]
    # A product that has only ever failed has no build, and is shown all the same.
    names = store.product_names().union(*(column.results for column in grid))
    products = [_view(ProductBuilds(store.path, name), columns) for name in sorted(names)]
    page = render("store/index.html", columns=grid, products=products)
    atomic_files.write_file(store.path / "index.html", page.encode(errors="backslashreplace"))


def _columns(runs: Iterable[NightlyRun]) -> list[Column]:
    columns: list[Column] = []
    for run in runs:
        if not (columns and columns[-1].lacks_shard(run)):
            columns.append(Column(run.started, sharded=run.shard is not None))
        columns[-1].results |= {result.name: result for result in run.products}
    return columns


def _view(builds: ProductBuilds, columns: Sequence[Column]) -> ProductView:
    history = [
        (column.started, column.results[builds.name])
        for column in columns
        if builds.name in column.results
    ]
    sizes = [(started, result.sizes) for started, result in history if result.sizes]
    peaks = [
        (started, {"peak": result.peak_bytes})
        for started, result in history
        if result.peak_bytes and result.status == "built"
    ]
    newest_first = reversed(builds.versions())
    return ProductView(
        name=builds.name,
        history=history,
        builds={str(version): builds.is_pinned(version) for version in newest_first},
        has_index=(builds.folder / "simple").is_dir(),
        size=trend_of(sizes),
        memory=trend_of(peaks),
    )
