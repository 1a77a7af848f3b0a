"""The view that suits where this process runs."""

import sys

from ligui.views.base import View


def in_notebook() -> bool:
    if "marimo" in sys.modules and sys.modules["marimo"].running_in_notebook():
        return True
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def at_a_terminal() -> bool:
    return not in_notebook() and bool(sys.stdin and sys.stdin.isatty())


def default_view() -> View:
    if in_notebook():
        from ligui.views.notebook.view import NotebookView

        return NotebookView()
    if at_a_terminal():
        from ligui.views.terminal.view import TerminalView

        return TerminalView()
    return View()
