"""One widget, and the messages to and from it.

Traits hold only code: tools that save a widget's state would put anything else into the notebook's file.
"""

import asyncio
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from pydantic import ValidationError

from ligui.core import runtime, theme
from ligui.core.screenshot import Screenshot
from ligui.views.notebook.commands import COMMAND, Command, Hello
from ligui.views.notebook.host import Bundle, Host

STATIC = Path(__file__).parent / "static"


@cache
def sources(suffix: str) -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in sorted(STATIC.glob(f"*{suffix}"))}


class Widget(anywidget.AnyWidget):
    _esm = sources(".js")["loader.js"]
    _css = theme.css_variables(".ligui-widget") + "".join(sources(".css").values())
    modules = traitlets.Dict(sources(".js")).tag(sync=True)
    main = traitlets.Unicode().tag(sync=True)


class Link:
    """Made and shown on the user's thread; from then on it is used on the loop thread."""

    def __init__(self, host: Host, main: str, on_command: Callable[[Command], None]) -> None:
        self.greeted = asyncio.Event()
        """Some page has drawn the widget."""
        self._host, self._main, self._on_command = host, main, on_command
        self._widget: Widget | None = None
        self._pages: set[str] = set()

    def show(self, still: Bundle, *, blocking: bool = False) -> bool:
        """Says whether there is a widget: none is made where its buttons could not be heard."""
        if self._host.attended and (self._host.tap or not blocking):
            self._widget = Widget(main=self._main)
            self._widget.on_msg(lambda _widget, content, _buffers: self._heard(content))
            if self._host.tap:
                self._host.tap.listeners[self._widget.model_id] = self._heard
        self._host.show(self._widget, still)
        return self._widget is not None

    def send(self, kind: str, /, **content: Any) -> None:
        self._send({"type": kind, **content}, None)

    def send_picture(self, kind: str, shot: Screenshot, /, **content: Any) -> None:
        geometry = {"scale": shot.scale, "origin": list(shot.origin), "media": shot.media_type}
        self._send({"type": kind, **geometry, **content}, [shot.data])

    def close(self, still: Bundle) -> None:
        self._host.replace(still)
        # A reloaded page no longer knows which output to replace, so there the finished widget stays.
        if self._widget and self._host.can_replace and len(self._pages) < 2:
            if self._host.tap:
                del self._host.tap.listeners[self._widget.model_id]
            self._widget.layout.close()
            self._widget.close()
            self._widget = None

    def _send(self, message: dict[str, Any], buffers: list[bytes] | None) -> None:
        if self._widget and self.greeted.is_set():
            self._widget.send(message, buffers)

    def _heard(self, content: Any) -> None:
        runtime.soon(self._receive, content)

    def _receive(self, content: Any) -> None:
        try:
            command = COMMAND.validate_python(content)
        except ValidationError:
            return
        if isinstance(command, Hello):
            self._pages.add(command.page)
            self.greeted.set()
        self._on_command(command)
