"""`ligui.watch`: a live view of a desktop or a browser, in which a demonstration can be recorded."""

import asyncio
from typing import Any

from ligui.api.run import Run
from ligui.api.session import Session
from ligui.core import runtime
from ligui.core.caller import Caller
from ligui.core.closing import Closing
from ligui.core.errors import UsageError
from ligui.core.events import RunFinished, Status
from ligui.core.secrets import Secrets
from ligui.core.tool import Call, Result
from ligui.surface.toolset import SurfaceToolset
from ligui.views.choose import in_notebook
from ligui.views.notebook.hand import Hand

_GONE_AFTER = 1.0


def watch(target: Any) -> "Watch":
    """Show a `Desktop` or a `Browser` live in this cell. Clicks and keys on the picture go to it."""
    surface = getattr(target, "toolset", target)
    if not isinstance(surface, SurfaceToolset):
        raise UsageError(f"watch() cannot show a {type(target).__name__}. Pass a ligui.Desktop or a ligui.Browser.")
    if not in_notebook():
        raise UsageError("watch() needs a notebook. Start one with: ligui lab")
    runtime.block(surface.open())
    return Watch(surface)


class Watch(Closing):
    """The first click or key on the picture starts a run, and `finish` ends it."""

    def __init__(self, surface: SurfaceToolset) -> None:
        from ligui.views.notebook.watch import WatchView

        self.run: Run | None = None
        """The latest demonstration."""
        self._surface = surface
        self._secrets = Secrets()
        self._hand = Hand(self._by_hand, self._secrets)
        self._recording: _Recording | None = None
        self._open = True
        self._view = WatchView(surface, self._hand, self._pressed)
        self._following = runtime.Job(self._close_with_surface())
        runtime.close_at_exit(self._close)

    def finish(self) -> Run:
        """End the demonstration and return it, ready for `Workflow.from_run`. The view stays live."""
        runtime.block(self._finish())
        if self.run is None:
            raise UsageError("Nothing has been recorded. Click or type on the live picture first.")
        return self.run

    def close(self) -> None:
        """End the view. The desktop or browser stays open."""
        runtime.block(self._close())

    def _ipython_display_(self) -> None:
        """It is on show already."""

    async def _by_hand(self, call: Call) -> Result:
        if self._recording is None:
            caller = Caller(kind="person", secrets=self._secrets)
            task = f"Demonstration in the {self._surface.name}"
            session = Session(task, caller, [self._surface], self._view)
            self.run, self._recording = session.run, _Recording(session)
        await self._recording.begun()
        return await self._view.stage.by_hand(call)

    def _pressed(self, button: str) -> None:
        if button in ("finish", "close"):
            runtime.Job(self._finish() if button == "finish" else self._close())

    async def _finish(self) -> None:
        await self._hand.send_typing()
        recording, self._recording = self._recording, None
        if recording:
            await recording.end()

    async def _close(self) -> None:
        if self._open:
            self._open = False
            runtime.closed(self._close)
            await self._finish()
            self._view.leave(self.run.record if self.run else None)

    async def _close_with_surface(self) -> None:
        """A browser that crashed comes back with the next call, so one look is not enough."""
        misses = 0
        while self._open and misses < 2:
            await asyncio.sleep(_GONE_AFTER)
            misses = 0 if self._surface.scene else misses + 1
        await self._close()


class _Recording:
    def __init__(self, session: Session) -> None:
        self._began, self._ended = asyncio.Event(), asyncio.Event()
        session.open_view()
        self._conducting = asyncio.create_task(session.conduct(self._last))
        self._conducting.add_done_callback(lambda _: self._began.set())

    async def begun(self) -> None:
        await self._began.wait()
        if self._conducting.done():
            self._conducting.result()  # Raises why the journal could not be opened.

    async def end(self) -> None:
        self._ended.set()
        await self._conducting

    async def _last(self) -> RunFinished:
        self._began.set()
        await self._ended.wait()
        return RunFinished(Status.DONE)
