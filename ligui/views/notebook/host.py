"""The program that shows a cell's output: a Jupyter front end, or marimo."""

import sys
from typing import Any

from ligui.views.notebook.tap import Tap, tap_of

Bundle = dict[str, Any]


class Host:
    """One output of the current cell. Made on the user's thread."""

    attended = True
    """A person may be there. Not so under nbclient or papermill."""
    can_prompt = False
    can_replace = False
    tap: Tap | None = None
    cell = ""
    """Differs for each execution of a cell."""

    def show(self, widget: Any, still: Bundle) -> None:
        """`still` is for readers that cannot draw the widget, and is all there is when `widget` is None."""

    def replace(self, still: Bundle) -> None:
        """Put what a saved notebook should hold in the widget's place. From any thread."""

    def idle(self) -> None:
        if self.tap:
            self.tap.pump()


class Jupyter(Host):
    can_replace = True

    def __init__(self, shell: Any) -> None:
        from IPython.display import DisplayHandle

        kernel = getattr(shell, "kernel", None)
        request = kernel.get_parent() if kernel else {}
        self.attended = self.can_prompt = bool(request.get("content", {}).get("allow_stdin"))
        self.cell = request.get("header", {}).get("msg_id", "")
        self.tap = tap_of(kernel) if self.attended else None
        self._output: Any = DisplayHandle()  # type: ignore[no-untyped-call]

    def show(self, widget: Any, still: Bundle) -> None:
        live = {"version_major": 2, "version_minor": 1, "model_id": widget.model_id} if widget else None
        self._output.display(still | ({"application/vnd.jupyter.widget-view+json": live} if live else {}), raw=True)

    def replace(self, still: Bundle) -> None:
        self._output.update(still, raw=True)


class Marimo(Host):
    def show(self, widget: Any, still: Bundle) -> None:
        marimo = sys.modules["marimo"]
        if widget:
            marimo.output.append(marimo.ui.anywidget(widget))


def current_host() -> Host:
    if "marimo" in sys.modules and sys.modules["marimo"].running_in_notebook():
        return Marimo()
    return Jupyter(sys.modules["IPython"].get_ipython())


def attended() -> bool:
    """Whether a person could press a button in this cell. Not so under nbclient or papermill."""
    return current_host().attended
