"""What a batch of a workflow and a batch of prompts have in common."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ligui.api.batch.stations import Equipment, Station
from ligui.api.run import Run
from ligui.batch.cluster import Cluster
from ligui.batch.grids import grids_of
from ligui.batch.items import Item, Layout, items_of
from ligui.batch.ledger import Ledger, RowResult
from ligui.batch.recognise import recognise
from ligui.batch.results import Results, check_results_path
from ligui.batch.runner import Batch, Choices, OnChange, Worker
from ligui.batch.table import Table, find_table, fold
from ligui.core import runtime
from ligui.core.errors import UsageError
from ligui.surface.toolset import SurfaceToolset
from ligui.views.choose import at_a_terminal, in_notebook
from ligui.views.figures import time_left
from ligui.views.progress import BatchView, batch_view
from ligui.views.report.notebook import is_private, keeps_private
from ligui.workflows.parameters import as_text

MAX_WORKERS = 64


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `batch()`, as docs/batch.md describes them."""

    key: str | None = None
    group_by: str | None = None
    columns: Mapping[str, str] | None = None
    secret_columns: Mapping[str, str] | Sequence[str] = ()
    profile_column: str | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    out: str | Path | None = None
    workers: int | None = None
    scheduler: str | None = None
    desktop: Any = "auto"
    browser: Any = None
    dry_run: bool = False
    limit: int | None = None
    retry: bool = False
    again: bool = False
    changed: OnChange = "halt"
    max_failures: int = 5

    def __post_init__(self) -> None:
        if self.workers is not None and not (isinstance(self.workers, int) and 1 <= self.workers <= MAX_WORKERS):
            raise UsageError(f"workers must be a whole number from 1 to {MAX_WORKERS}, not {self.workers!r}.")

    @property
    def secrets_by_column(self) -> dict[str, str]:
        named = [self.secret_columns] if isinstance(self.secret_columns, str) else self.secret_columns
        return dict(named) if isinstance(named, Mapping) else {name: name for name in named}

    def layout(self, **parts: Any) -> Layout:
        return Layout(key=self.key, group_by=self.group_by, profile=self.profile_column, **parts)

    def read(self, source: Any, columns: Sequence[str]) -> Table:
        return find_table(grids_of(source, partial(as_text, "A cell"), self.sheet, self.encoding), columns)


class StationWorker:
    """A worker with a desktop and a browser of its own."""

    def __init__(self, equipment: Equipment) -> None:
        self.station = Station(equipment)
        self.on_start: Callable[[], None] = lambda: None

    async def run(self, item: Item, begin: Callable[[], None]) -> RowResult:
        await self.station.reset(item.profile)
        self.on_start()
        run, acted = await self.perform(item, begin)
        result = RowResult(status=run.status, acted=acted, run_id=run.id, outputs=self.outputs_of(run), error="")
        if result.finished:
            return result
        return result.model_copy(update={"error": run.answer, "private": any(map(is_private, run.steps))})

    async def perform(self, item: Item, begin: Callable[[], None]) -> tuple[Run, bool]:
        """The row's run, and whether it may have entered anything."""
        raise NotImplementedError

    def outputs_of(self, run: Run) -> dict[str, Any]:
        return dict(run.output or {})

    def idle(self) -> None:
        """On the user's thread, while it waits."""

    async def close(self) -> None:
        await self.station.close()


@dataclass(frozen=True)
class Work:
    name: str
    constants: Mapping[str, Any]
    surfaces: set[str]
    layout: Layout
    make_worker: Callable[[Equipment], StationWorker]
    asks: bool = False
    """Its rows turn to the person, and show themselves to do so."""
    steps: str = ""
    """A digest, by which two workflows of one name are told apart."""


def conduct(work: Work, table: Table, source: Any, options: Options) -> Results:
    layout, ledger = work.layout, Ledger(work.name, work.constants)
    choices = Choices(**{name: getattr(options, name) for name in Choices.__dataclass_fields__})
    several = (options.workers or 1) > 1 or bool(options.scheduler)
    equipment = Equipment.chosen(work.surfaces, options.desktop, options.browser, several=several)
    if work.asks and several and at_a_terminal():
        raise UsageError("These rows ask you things, and a terminal takes one question at a time. Use one worker.")
    items = items_of(table, layout)
    if options.out:
        check_results_path(Path(options.out), source)
    origin = str(Path(source).expanduser().resolve()) if isinstance(source, str | Path) else ""
    hidden = {fold(column) for column in layout.secrets.values()}
    with ExitStack() as stack:
        if not options.dry_run:
            stack.enter_context(ledger.held())
        used = {fold(field.column) for field in layout.fields}
        known = recognise(items, ledger.entries(), layout.key_column, used, origin)
        batch = Batch(items, known, ledger, origin, work.steps, choices)
        view = batch_view(f"{work.name}: {table.name}", batch.stop, shares_terminal=work.asks)
        try:
            if batch.due and not options.dry_run:
                equipment = equipment if layout.profile else equipment.with_logins(options.browser)
                _run(batch, _workers(partial(work.make_worker, equipment), options, batch, stack), equipment, view)
        finally:
            discreet = in_notebook() and not keeps_private()
            results = Results(table, batch, hidden, dry_run=options.dry_run, discreet=discreet)
            try:
                if options.out and not options.dry_run:
                    results.save(options.out)
            finally:
                view.close(results.summary)
    return results


def _workers(make: Callable[[], StationWorker], options: Options, batch: Batch, stack: ExitStack) -> list[Worker]:
    if not options.scheduler:
        return [make() for _ in range(min(options.workers or 1, len(batch.due)))]
    cluster = Cluster(options.scheduler, make)
    stack.callback(cluster.disconnect)
    return [cluster] * (options.workers or cluster.size)


def _shown(worker: Worker) -> SurfaceToolset | None:
    return next(iter(worker.station.toolsets), None) if isinstance(worker, StationWorker) else None


def _run(batch: Batch, workers: list[Worker], equipment: Equipment, view: BatchView) -> None:
    started = time.monotonic()
    if len(workers) > 1 and equipment.has_logins:
        batch.notes.append(f"{len(workers)} workers share the profile's logins. Some sites allow only one session.")
        view.warn(batch.notes[-1])

    def progress(number: int, item: Item | None) -> None:
        worker, done = workers[number], len(batch.ran)
        if item and isinstance(worker, StationWorker):
            worker.on_start = lambda: view.worker(f"Worker {number + 1}", _shown(worker), item.label)
        elif item:
            view.worker(f"Worker {number + 1}", None, item.label)
        else:
            view.worker(f"Worker {number + 1}", _shown(worker), "")
        left = time_left((time.monotonic() - started) / done * (len(batch.due) - done)) if done else ""
        view.progress(done, len(batch.due), len(batch.failures), left)

    def idle() -> None:
        view.idle()
        for worker in workers:
            if isinstance(worker, StationWorker):
                worker.idle()

    runtime.Job(batch.run(workers, progress)).wait(idle)
