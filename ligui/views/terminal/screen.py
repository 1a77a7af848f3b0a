"""The terminal that is drawn on. All text passes through here, and none of it can carry a control code."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.color import ColorSystem
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.theme import Theme

from ligui.core.approval import APPROVAL_MARK
from ligui.core.elements import printable
from ligui.core.theme import COLORS

IS_LIGHT = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")

_PUSH_TITLE, _POP_TITLE = "\x1b[22;2t", "\x1b[23;2t"


def color(name: str) -> str:
    return COLORS[name].light if IS_LIGHT else COLORS[name].dark


# Few terminals tell their background, so text on it takes the terminal's own colours. Cards bring their own.
_STYLES = {
    "brand": f"bold {color('primary')}",
    "edge": color("primary"),
    "quiet": "dim",
    "good": "green",
    "bad": "red",
    "care": "yellow",
    "key": "bold",
    "row.kept": f"{color('text')} on {color('surface')}",
    "row.added": f"{color('text')} on {color('success-soft')}",
    "row.removed": f"{color('text')} on {color('primary-soft')}",
    "row.title": f"{color('text')} on {color('raised')}",
    "markdown.code": "yellow",
    "markdown.code_block": "none",
    "markdown.block_quote": "dim",
    "markdown.item.bullet": color("primary"),
    "markdown.item.number": color("primary"),
    "markdown.list": "none",
    "markdown.link": "none",
    "markdown.link_url": "underline",
    "markdown.table.border": "dim",
    "markdown.table.header": "bold",
    **{f"markdown.h{level}": "bold" for level in range(1, 7)},
}


class Screen:
    """Used on the loop thread."""

    def __init__(self, stream: TextIO, *, colored: bool = True) -> None:
        self.stream = stream
        self.colored = colored and not os.environ.get("NO_COLOR")
        self.console = Console(
            file=stream,
            theme=Theme(_STYLES),
            color_system="auto" if self.colored else None,
            markup=False,
            emoji=False,
            highlight=False,
        )
        self.make_room: Callable[[], None] = lambda: None
        """Takes away what is drawn below the transcript."""
        self._marks = 0

    def show(self, *parts: RenderableType) -> None:
        """Add to the transcript. `Segments` are what `inert` has made already."""
        drawn = [part if isinstance(part, Segments) else self.inert(part) for part in parts]
        self.make_room()
        with self.console:
            for segments in drawn:
                # Python's own prompt leaves the terminal raw, where a line feed alone keeps the column.
                returned = (Segment("\r\n") if piece.text == "\n" else piece for piece in segments.segments)
                self.console.print(Segments(returned), end="", crop=False)

    def inert(self, part: RenderableType, last: int = 0) -> Segments:
        """Laid out for this terminal; only the `last` lines, if that is given."""
        segments: list[Segment] = []
        for line in self.console.render_lines(part, pad=False)[-last:]:
            while line and not line[-1].text.strip() and not (line[-1].style and line[-1].style.bgcolor):
                line.pop()
            segments += [*(Segment(printable(piece.text), piece.style) for piece in line), Segment.line()]
        return Segments(segments)

    def as_ansi(self, part: RenderableType, last: int = 0) -> str:
        systems = {"truecolor": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}
        system = systems.get(self.console.color_system or "", ColorSystem.STANDARD) if self.colored else None
        pieces = self.inert(part, last).segments
        drawn = (style.render(text, color_system=system) if style else text for text, style, _ in pieces)
        return "".join(drawn).removesuffix("\n")

    @contextmanager
    def marked(self) -> Iterator[None]:
        """The title says that this window can hold an approval, which keeps every agent out of it."""
        if not self._marks:
            self._control(_PUSH_TITLE)
            self.console.set_window_title(APPROVAL_MARK)
        self._marks += 1
        try:
            yield
        finally:
            self._marks -= 1
            if not self._marks:
                self.console.set_window_title("")  # For a terminal that keeps no stack of titles.
                self._control(_POP_TITLE)

    def _control(self, code: str) -> None:
        if not (self.console.legacy_windows or self.console.is_dumb_terminal):
            self.stream.write(code)
