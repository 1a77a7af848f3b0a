"""A batch's progress: a grid of live workers in a notebook, a bar in a terminal."""

from collections.abc import Callable
from typing import Protocol

from ligui.core.elements import printable
from ligui.surface.toolset import SurfaceToolset
from ligui.views.choose import in_notebook


class BatchView(Protocol):
    def worker(self, name: str, toolset: SurfaceToolset | None, caption: str = "") -> None: ...

    def progress(self, done: int, total: int, failed: int = 0, note: str = "") -> None: ...

    def idle(self) -> None: ...

    def close(self, summary: str) -> None: ...


def batch_view(title: str, on_stop: Callable[[], None]) -> BatchView:
    if in_notebook():
        from ligui.views.notebook.grid import WorkerGrid

        return WorkerGrid(title, on_stop)
    return ProgressBar(title)


class ProgressBar:
    """On standard error. Where that is no terminal, only the summary is written."""

    def __init__(self, title: str) -> None:
        from rich import progress
        from rich.console import Console

        self._console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(complete_style="red"),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task(printable(title), note="")
        self._bar.start()

    def worker(self, name: str, toolset: SurfaceToolset | None, caption: str = "") -> None:
        pass

    def progress(self, done: int, total: int, failed: int = 0, note: str = "") -> None:
        self._bar.update(self._task, completed=done, total=total, note=f"{failed} failed  {note}" if failed else note)

    def idle(self) -> None:
        pass

    def close(self, summary: str) -> None:
        if not self._bar.disable:
            self._bar.stop()
        self._console.print(printable(summary), markup=False, highlight=False, emoji=False, soft_wrap=True)
