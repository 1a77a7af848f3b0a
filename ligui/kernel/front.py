"""What commands show and ask in a notebook cell."""

from collections.abc import Callable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from IPython.display import publish_display_data

from ligui.api.run import Run
from ligui.api.watch import watch
from ligui.chat.front import Rows
from ligui.core.elements import printable
from ligui.surface.toolset import SurfaceToolset

if TYPE_CHECKING:
    from ligui.loop.conversation import Turn

_CELL = "text-align:left;vertical-align:top;white-space:pre-wrap;padding:2px 24px 2px 0"
_FIRST_CELL = f"{_CELL};font-weight:600;font-family:var(--jp-code-font-family,monospace)"


class NotebookFront:
    tips: Rows = (
        ("@name", "In a prompt, attach that variable"),
        ("%%py", "In the ligui kernel, run the cell as Python, with agent and run in scope"),
    )

    def __init__(self, shell: Any, on_leave: Callable[[], None]) -> None:
        self._shell, self._on_leave = shell, on_leave
        self.heading = "%%ligui\n"
        """What makes a cell a prompt."""

    def say(self, text: str) -> None:
        _publish(printable(text), f'<div style="white-space:pre-wrap">{escape(printable(text))}</div>')

    def table(self, rows: Rows) -> None:
        if not rows:
            return
        rows = [[printable(cell) for cell in row] for row in rows]
        width = max(len(first) for first, *_ in rows)
        plain = "\n".join("  ".join([first.ljust(width), *others]).rstrip() for first, *others in rows)
        _publish(plain, f'<table style="margin:0">{"".join(map(_row, rows))}</table>')

    def choose(self, title: str, options: Sequence[str], current: str | None = None) -> str | None:
        numbered = {str(number): option for number, option in enumerate(options, 1)}
        self.table([(number, option, "←" * (option == current)) for number, option in numbered.items()])
        default = current if current in options else None
        answer = self._input(f"{title} (a number{', or Enter for ←' if default else ''}): ")
        return default if answer == "" else numbered.get(answer or "", answer)

    def confirm(self, question: str) -> bool:
        return (self._input(f"{printable(question)} [y/N] ") or "").lower() in ("y", "yes")

    def details(self, run: Run | None) -> None:
        if run:
            run.show()
        else:
            self.say("This conversation has no turn yet.")

    def recap(self, turns: "Sequence[Turn]") -> None:
        self.table([(str(number), turn.task) for number, turn in enumerate(turns, 1)])

    def watch(self, surface: SurfaceToolset) -> None:
        watch(surface)

    def refill(self, prompt: str) -> None:
        self._shell.set_next_input(self.heading + prompt)

    def leave(self) -> None:
        self._on_leave()
        self.say("The agent is closed, with its desktop and browser. The next prompt starts a new one.")

    def _input(self, prompt: str) -> str | None:
        try:
            return input(prompt).strip()
        except (EOFError, NotImplementedError):  # Under nbclient or papermill.
            return None


def _publish(plain: str, html: str) -> None:
    # Without these classes, text between two dollar signs would be set as a formula.
    html = f'<div class="tex2jax_ignore mathjax_ignore" style="padding:2px 0">{html}</div>'
    publish_display_data({"text/plain": plain, "text/html": html})  # type: ignore[no-untyped-call]


def _row(row: Sequence[str]) -> str:
    first, *others = map(escape, row)
    cells = "".join(f'<td style="{_CELL}">{cell}</td>' for cell in others)
    return f'<tr style="background:none"><td style="{_FIRST_CELL}">{first}</td>{cells}</tr>'
