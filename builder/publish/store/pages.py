"""The files at the top of a store: index.html, and the last run as JSON and as JUnit XML."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from builder.formats.nightly_run import FOLDER, NightlyRun, ProductResult, read_runs
from builder.publish.store.store import ProductBuilds, Store
from builder.support import atomic_files
from builder.support.templates import template_renderer
from builder.support.terminal_text import printable

render = template_renderer("builder.publish")

_RUNS_READ = 120
_RUNS_IN_GRID = 14
_WIDTH, _HEIGHT = 360, 90


@dataclass
class Column:
    """A run, or the shards of one."""

    started: datetime
    sharded: bool
    results: dict[str, ProductResult] = field(default_factory=dict)


@dataclass(frozen=True)
class Trend:
    lines: dict[str, list[tuple[float, float, str, int]]]  # x, y, date and value
    top: int
    first: str
    last: str
    width: int = _WIDTH
    height: int = _HEIGHT


@dataclass(frozen=True)
class ProductView:
    name: str
    history: list[tuple[datetime, ProductResult]]  # oldest first
    builds: dict[str, bool]  # whether each version in the store is pinned
    has_index: bool
    size: Trend | None
    memory: Trend | None


def write_pages(store: Store, night: NightlyRun) -> None:
    record = night.model_dump_json(indent=1, exclude_none=True).encode() + b"\n"
    junit = printable(render("store/junit.xml", night=night))  # XML forbids control characters
    with store.lock("pages"):
        atomic_files.write_file(store.path / FOLDER / night.filename, record)
        atomic_files.write_file(store.path / f"nightly{night.suffix}.json", record)
        atomic_files.write_file(store.path / f"junit{night.suffix}.xml", junit.encode())
        write_index(store)


def write_index(store: Store) -> None:
    columns = _columns(read_runs(store.path, _RUNS_READ))
    grid = columns[-_RUNS_IN_GRID:]
    names = {shelf.name for shelf in store.shelves()}.union(*(column.results for column in grid))
    products = [_view(ProductBuilds(store.path, name), columns) for name in sorted(names)]
    page = render("store/index.html", columns=grid, products=products)
    atomic_files.write_file(store.path / "index.html", page.encode(errors="backslashreplace"))


def _columns(nights: Iterable[NightlyRun]) -> list[Column]:
    columns: list[Column] = []
    for night in nights:
        results = {result.name: result for result in night.products}
        last = columns[-1] if columns else None
        if not (last and last.sharded and night.shard and last.results.keys().isdisjoint(results)):
            columns.append(Column(night.started, night.shard is not None))
        columns[-1].results |= results
    return columns


def _view(shelf: ProductBuilds, columns: Sequence[Column]) -> ProductView:
    history = [(c.started, c.results[shelf.name]) for c in columns if shelf.name in c.results]
    peaks = [
        (when, {"peak": result.peak_bytes})
        for when, result in history
        if result.peak_bytes and result.status == "built"
    ]
    return ProductView(
        name=shelf.name,
        history=history,
        builds={str(v): shelf.pin(v).exists() for v in reversed(shelf.versions())},
        has_index=(shelf.folder / "simple").is_dir(),
        size=_trend([(when, result.sizes) for when, result in history if result.sizes]),
        memory=_trend(peaks),
    )


def _trend(points: Sequence[tuple[datetime, dict[str, int]]]) -> Trend | None:
    if not points:
        return None
    top = max(value for _, values in points for value in values.values())
    lines: dict[str, list[tuple[float, float, str, int]]] = {}
    for number, (when, values) in enumerate(points):
        x = _WIDTH * number / (len(points) - 1) if len(points) > 1 else _WIDTH
        for name, value in values.items():
            y = _HEIGHT * (1 - value / top)
            lines.setdefault(name, []).append((round(x, 1), round(y, 1), f"{when:%Y-%m-%d}", value))
    return Trend(lines, top, f"{points[0][0]:%Y-%m-%d}", f"{points[-1][0]:%Y-%m-%d}")
