"""A batch's progress: a grid of live workers in a notebook, a bar in a terminal."""

from collections.abc import Callable
from typing import Protocol

from ligui.core.elements import printable
from ligui.surface.toolset import SurfaceToolset
from ligui.views.choose import in_notebook

_BAR_WIDTH = 24


class BatchView(Protocol):
    def worker(self, name: str, toolset: SurfaceToolset | None, caption: str = "") -> None: ...

    def progress(self, done: int, total: int, failed: int = 0, note: str = "") -> None: ...

    def warn(self, text: str) -> None: ...

    def idle(self) -> None: ...

    def close(self, summary: str) -> None: ...


def batch_view(title: str, on_stop: Callable[[], None], *, shares_terminal: bool = False) -> BatchView:
    if in_notebook():
        from ligui.views.notebook.grid import WorkerGrid

        return WorkerGrid(title, on_stop)
    return ProgressBar(title, shares_terminal=shares_terminal)


class ProgressBar:
    """On standard error. Where that is no terminal, only the summary is written.

    Where the rows write to the terminal themselves, each gets a line in place of the bar.
    """

    def __init__(self, title: str, *, shares_terminal: bool = False) -> None:
        from rich import progress
        from rich.console import Console
        from rich.table import Column

        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._title, self._count = printable(title), ""
        self._by_line = shares_terminal and self._console.is_terminal
        self._bar = progress.Progress(
            progress.SpinnerColumn(style="red"),
            progress.BarColumn(_BAR_WIDTH, complete_style="red", pulse_style="red"),
            progress.TextColumn(
                "{task.description}", markup=False, table_column=Column(no_wrap=True, overflow="ellipsis", ratio=1)
            ),
            expand=True,
            console=self._console,
            transient=True,
            disable=shares_terminal or not self._console.is_terminal,
        )
        self._task = self._bar.add_task(self._title, total=None)
        self._bar.start()

    def worker(self, name: str, toolset: SurfaceToolset | None, caption: str = "") -> None:
        if self._by_line and caption:
            self._console.print(f"\n{printable(caption)} · {self._count}", style="bold")

    def progress(self, done: int, total: int, failed: int = 0, note: str = "") -> None:
        self._count = " · ".join(filter(None, [f"{done} of {total} rows", f"{failed} failed" * bool(failed), note]))
        self._bar.update(self._task, completed=done, total=total, description=f"{self._count} · {self._title}")

    def warn(self, text: str) -> None:
        if self._console.is_terminal:
            self._console.print(text, style="yellow")

    def idle(self) -> None:
        pass

    def close(self, summary: str) -> None:
        if not self._bar.disable:
            self._bar.stop()
        self._console.print(printable(summary), soft_wrap=True)
