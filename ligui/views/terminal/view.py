"""A run in a terminal. Nothing heavy is imported until there is something to show."""

import asyncio
import signal
import sys
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from ligui.core import runtime
from ligui.core.approval import Decision, Proposal, Question
from ligui.core.errors import NobodyToAsk
from ligui.core.events import Event, ModelAsked, ModelReplied, Paused, Resumed, RunFinished, RunStarted
from ligui.views.base import Stage, View

if TYPE_CHECKING:
    from rich.live import Live

    from ligui.views.terminal.dock import Dock
    from ligui.views.terminal.screen import Screen
    from ligui.views.terminal.transcript import Transcript

_PICK_UP_WAIT = 3.0
_FRAME = 0.1
_AT_PYTHON_PROMPT = "needs approval, and Python's own prompt has the keyboard. Use agent.run(...) or run.wait()."


def terminal_stream() -> TextIO | None:
    """Standard error where it can be, so that standard output holds only results."""
    return next((stream for stream in (sys.stderr, sys.stdout) if stream and stream.isatty()), None)


class TerminalView(View):
    """Takes the keyboard only to ask, so the user's own functions can still print and call `input()`.

    A replay shows nothing until it needs a model or a person, unless `show_replays` is set.
    """

    def __init__(self, *, show_replays: bool = False) -> None:
        self._show_replays = show_replays
        self._stream = terminal_stream()
        self.transcript: Transcript | None = None

    @cached_property
    def screen(self) -> "Screen":
        from ligui.views.terminal.screen import Screen

        if self._stream is None:
            raise NobodyToAsk
        return Screen(self._stream)

    @cached_property
    def dock(self) -> "Dock":
        from ligui.views.terminal.dock import Dock

        dock = Dock(self.screen)
        # The terminal sends no signal for Ctrl+C while keys are read one by one.
        dock.on_interrupt = lambda: signal.raise_signal(signal.SIGINT)
        return dock

    def open(self, stage: Stage) -> None:
        self.stage, self.transcript = stage, None
        self._until_end, self._until_reply = ExitStack(), ExitStack()
        self._holding: asyncio.Task[None] | None = None
        self._keyboard_free = asyncio.Event()
        if stage.blocking or not hasattr(sys, "ps1"):
            self._keyboard_free.set()

    def idle(self) -> None:
        if not self._keyboard_free.is_set():
            runtime.soon(self._keyboard_free.set)

    def __call__(self, event: Event) -> None:
        if self._stream is None:
            return
        starts_aloud = isinstance(event, RunStarted) and bool(event.model or self._show_replays)
        if starts_aloud or isinstance(event, ModelAsked | Paused):
            self._begin_showing()
        if self.transcript is None:
            return
        if isinstance(event, ModelAsked | ModelReplied | RunFinished | Paused):
            self._until_reply.close()
        self.transcript.hear(event)
        match event:
            case ModelAsked():
                self.show_tail(self.transcript)
            case Paused():
                self._holding = asyncio.ensure_future(self._hold(event.reason))
            case Resumed() if self._holding:
                self._holding.cancel()

    async def approve(self, proposal: Proposal) -> Decision:
        from ligui.views.terminal.dialogs import decide

        return await decide(await self._keyboard(), proposal)

    async def ask(self, question: Question) -> str:
        from ligui.views.terminal.dialogs import answer

        return await answer(await self._keyboard(), question, self.stage.control)

    async def close(self) -> None:
        with self._until_end, self._until_reply:
            if self._holding:
                self._holding.cancel()
                await asyncio.wait([self._holding])
            if "dock" in vars(self):
                await self.dock.released()

    def show_tail(self, transcript: "Transcript") -> None:
        """Only while the model speaks and its caller waits, when nobody else writes to the terminal."""
        from rich.live import Live

        screen = self.screen
        if self.stage.blocking and not self.stage.control.paused:
            live = Live(
                console=screen.console,
                get_renderable=lambda: screen.inert(transcript.tail(), max(2, screen.console.height - 3)),
                auto_refresh=False,  # Its thread would draw in the middle of a line that joins the transcript.
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            _keep_drawing(self._until_reply.enter_context(live))

    def new_transcript(self) -> "Transcript":
        from ligui.views.terminal.transcript import Transcript

        return Transcript(self.screen, self.stage.record)

    def _begin_showing(self) -> None:
        if self.transcript is None:
            self.transcript = self.new_transcript()
            self._until_end.enter_context(self.screen.marked())

    async def _keyboard(self) -> "Dock":
        self._begin_showing()
        try:
            await asyncio.wait_for(self._keyboard_free.wait(), _PICK_UP_WAIT)
        except TimeoutError:
            raise NobodyToAsk(_AT_PYTHON_PROMPT) from None
        return self.dock

    async def _hold(self, reason: str) -> None:
        from ligui.views.terminal.dialogs import hold

        await self._keyboard_free.wait()
        try:
            await hold(self.dock, reason, self.stage.control)
        except NobodyToAsk:
            self.stage.control.stop("The terminal went away.")


def _keep_drawing(live: "Live") -> None:
    if live.is_started:
        live.refresh()
        asyncio.get_running_loop().call_later(_FRAME, _keep_drawing, live)
