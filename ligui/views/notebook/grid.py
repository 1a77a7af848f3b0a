"""A batch's live workers, side by side."""

import asyncio
from collections.abc import Callable
from typing import Any

from ligui.core import runtime
from ligui.surface.toolset import SurfaceToolset
from ligui.views.notebook.commands import Command, Hello, Press, Seen
from ligui.views.notebook.feed import Feed
from ligui.views.notebook.host import current_host
from ligui.views.notebook.link import Link

_EDGE, _RATE = 480, 4
_UPDATE_EVERY = 0.1


class WorkerGrid:
    """A small live picture for each worker, under a line of progress.

        grid = WorkerGrid("orders.xlsx", on_stop=batch.stop)   # on the user's thread, if in_notebook()
        grid.worker("Worker 1", toolset, "row 7")              # again whenever its toolset or caption changes
        grid.progress(done=6, total=40, failed=1, note="2 min left")
        job.wait(grid.idle)                                    # a blocked cell must call idle
        grid.close("39 done, 1 failed")                        # in a finally: this text replaces the grid

    `worker`, `progress` and `close` may be called from any thread, as often as you like. A toolset need not have
    started; pass None for a worker in another process. `on_stop` adds a Stop button, and runs on the loop thread.
    Under nbclient only the closing text is shown.
    """

    def __init__(self, title: str, on_stop: Callable[[], None] | None = None) -> None:
        self._host = current_host()
        self._on_stop = on_stop
        self._link = Link(self._host, "grid.js", self._receive)
        self._toolsets: dict[str, SurfaceToolset | None] = {}
        self._feeds: dict[str, Feed] = {}
        self._state: dict[str, Any] = {"title": title, "live": True, "canStop": bool(on_stop), "workers": {}}
        self._state |= {"done": 0, "failed": 0, "total": 0, "note": "", "warning": ""}
        self._due = False
        self._link.show({"text/plain": f"{title}: running"}, blocking=True)

    def worker(self, name: str, toolset: SurfaceToolset | None, caption: str = "") -> None:
        runtime.soon(self._set_worker, name, toolset, caption)

    def progress(self, done: int, total: int, failed: int = 0, note: str = "") -> None:
        """`done` counts every finished row, the failed ones too."""
        runtime.soon(self._set, {"done": done, "total": total, "failed": failed, "note": note})

    def warn(self, text: str) -> None:
        runtime.soon(self._set, {"warning": text})

    def idle(self) -> None:
        self._host.idle()

    def close(self, summary: str) -> None:
        # Here and now, or the cell could end before its output is replaced.
        self._host.replace({"text/plain": summary})
        runtime.soon(self._close, summary)

    def _set_worker(self, name: str, toolset: SurfaceToolset | None, caption: str) -> None:
        self._toolsets[name] = toolset
        if name not in self._feeds:
            self._feeds[name] = Feed(
                self._link, lambda: getattr(self._toolsets[name], "scene", None), name=name, edge=_EDGE, rate=_RATE
            )
            if self._link.greeted.is_set() and self._state["live"]:
                self._feeds[name].start()
        self._set({"workers": self._state["workers"] | {name: caption}})

    def _set(self, state: dict[str, Any]) -> None:
        self._state |= state
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(_UPDATE_EVERY, self._update)

    def _update(self) -> None:
        self._due = False
        self._link.send("state", state=self._state)

    def _close(self, summary: str) -> None:
        for feed in self._feeds.values():
            feed.stop()
        self._state |= {"live": False, "note": summary}
        self._update()
        self._link.close({"text/plain": summary})

    def _receive(self, command: Command) -> None:
        match command:
            case Hello():
                self._update()
                for feed in self._feeds.values() if self._state["live"] else ():
                    feed.start()
            case Seen() if command.feed in self._feeds:
                self._feeds[command.feed].seen()
            case Press(type="stop") if self._on_stop:
                self._on_stop()
                self._set({"canStop": False, "warning": "Stopping. The rows that have begun are being finished."})
