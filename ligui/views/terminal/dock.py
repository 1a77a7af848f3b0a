"""The lines below the transcript, where the keyboard is read."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from prompt_toolkit import ANSI, Application
from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import AnyContainer, ConditionalContainer, HSplit, Layout, Window
from prompt_toolkit.layout.controls import BufferControl, FormattedTextControl
from prompt_toolkit.layout.processors import ConditionalProcessor, PasswordProcessor
from prompt_toolkit.output import ColorDepth, create_output
from rich.console import Group, RenderableType
from rich.text import Text

from ligui.core.errors import NobodyToAsk
from ligui.views.terminal import cards
from ligui.views.terminal.screen import Screen

_QUIET = 0.35
"""Seconds without a key before a question appears, so that nothing typed ahead can answer it."""
_OPTIONS_SHOWN = 9
_STOP_ARRIVES = 1.0

_keyboard = asyncio.Lock()
"""Several runs may share one terminal."""


@dataclass
class Ask:
    label: str
    card: RenderableType | None = None
    """Joins the transcript as the question appears."""
    hint: RenderableType | None = None
    options: Sequence[str] = ()
    selected: int | None = None
    text: str = ""
    hidden: bool = False
    required: bool = False
    """A bare Enter does nothing."""
    expected: bool = False
    """The person has just called for it, so it appears at once."""
    answer: asyncio.Future[str | None] = field(init=False)


class Dock:
    """Holds the keyboard only while it is open. Used on the loop thread."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.on_interrupt: Callable[[], None] = lambda: None
        self.asking = Condition(lambda: self._ask is not None)
        self.bindings = KeyBindings()
        self._ask: Ask | None = None
        self._line = Buffer()
        self._last_key = 0.0
        self._running: asyncio.Future[None] | None = None
        self._reading: asyncio.Future[str | None] | None = None
        self._rest = self.resting()
        masked = ConditionalProcessor(PasswordProcessor("•"), Condition(lambda: bool(self._ask and self._ask.hidden)))
        self._field = self.field(BufferControl(self._line, [masked]), lambda: self._ask.label if self._ask else "")
        question = HSplit([self.drawing(self._offers), self._field])
        body = HSplit([ConditionalContainer(question, self.asking), ConditionalContainer(self._rest, ~self.asking)])
        self.app = self._application(Layout(body, self._rest))
        self._bind()

    def resting(self) -> AnyContainer:
        """What is there while nothing is asked. Here, keys go nowhere."""
        return Window(FormattedTextControl("", focusable=True), height=1)

    def patience(self) -> float:
        return _QUIET

    def drawing(self, part: Callable[[], RenderableType], last: Callable[[], int] = lambda: 0) -> Window:
        drawn = FormattedTextControl(lambda: ANSI(self.screen.as_ansi(part(), last())))
        return Window(drawn, dont_extend_height=True)

    def field(self, control: BufferControl, label: Callable[[], str]) -> Window:
        def prefix(line: int, wraps: int) -> ANSI:
            lead = Text.assemble((f"  {label()} " if label() else "", "bold"), ("› ", "brand"))
            return ANSI(" " * lead.cell_len if line or wraps else self.screen.as_ansi(lead))

        return Window(control, get_line_prefix=prefix, wrap_lines=True, dont_extend_height=True)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[asyncio.Future[None]]:
        """Gives a future that ends if the terminal goes away."""
        if self._running:
            yield self._running
            return
        started = asyncio.Event()
        run = self.app.run_async(pre_run=started.set, set_exception_handler=False, handle_sigint=False)
        self._running = running = asyncio.ensure_future(run)
        running.add_done_callback(lambda _: started.set())
        self.screen.make_room = self._make_room
        try:
            await started.wait()
            self._last_key = time.monotonic()
            yield running
        finally:
            self._running, self.screen.make_room = None, lambda: None
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    async def read(self, ask: Ask) -> str | None:
        """The line or the option that was entered, or None after Esc."""
        self._reading = asyncio.ensure_future(self._read(ask))
        return await self._reading

    async def _read(self, ask: Ask) -> str | None:
        card = ask.card and await asyncio.to_thread(self.screen.inert, ask.card)  # A long diff takes a while.
        async with _keyboard, self.opened() as running:
            while not ask.expected and (left := self._last_key + self.patience() - time.monotonic()) > 0:
                await asyncio.sleep(left)
                await asyncio.sleep(0.01)  # Keys that came while the loop was busy are heard first.
            ask.answer = asyncio.get_running_loop().create_future()
            if card:
                self.screen.show("", card)
            self._put(ask)
            try:
                either: list[asyncio.Future[str | None] | asyncio.Future[None]] = [ask.answer, running]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if not ask.answer.done():
                    raise NobodyToAsk from running.exception()
                return ask.answer.result()
            finally:
                self._put(None)

    async def released(self) -> None:
        """Wait until a question that was called off has left the terminal as it found it."""
        if self._reading:
            await asyncio.wait([self._reading])

    def _application(self, layout: Layout) -> Application[None]:
        output = create_output(self.screen.stream)
        with suppress(AttributeError):
            output.enable_cpr = False  # type: ignore[attr-defined]  # A late reply would land in the user's shell.
        depths = {"truecolor": ColorDepth.DEPTH_24_BIT, None: ColorDepth.DEPTH_1_BIT}
        depth = depths.get(self.screen.console.color_system)
        app: Application[None] = Application(
            layout, key_bindings=self.bindings, erase_when_done=True, output=output, color_depth=depth
        )
        app.ttimeoutlen, app.timeoutlen = 0.05, 0.1  # A lone Esc has to act quickly.
        app.key_processor.before_key_press += self._note_key
        return app

    def _bind(self) -> None:
        choosing = Condition(lambda: bool(self._ask and self._ask.options))
        self.bindings.add("enter", filter=self.asking)(self._enter)
        self.bindings.add("escape", filter=self.asking)(lambda _: self._answer(None))
        self.bindings.add("c-d", filter=self.asking)(lambda _: self._answer(None))
        self.bindings.add("c-c")(self._interrupt)
        self.bindings.add("c-z")(lambda _: run_in_terminal(_suspend))
        self.bindings.add("up", filter=choosing)(lambda _: self._move(-1))
        self.bindings.add("down", filter=choosing)(lambda _: self._move(1))

    def _put(self, ask: Ask | None) -> None:
        self._ask = ask
        self._line.reset(Document(ask.text if ask else ""))
        self.app.layout.focus(self._field if ask else self._rest)
        self.app.invalidate()

    def _offers(self) -> RenderableType:
        assert self._ask
        ask, rows = self._ask, []
        first = max(0, min((ask.selected or 0) - _OPTIONS_SHOWN // 2, len(ask.options) - _OPTIONS_SHOWN))
        for index, option in list(enumerate(ask.options))[first : first + _OPTIONS_SHOWN]:
            chosen = index == ask.selected
            row = Text.assemble((f"{index + 1}. ", "quiet"), cards.text(option, "bold" if chosen else ""))
            rows.append(cards.hanging("›" if chosen else "", "brand", row))
        if (unseen := len(ask.options) - len(rows)) > 0:
            rows.append(cards.hanging("", "", Text(f"… {unseen} more", "quiet")))
        gap = [] if ask.card else [""]
        return Group(*gap, *rows, cards.indented(ask.hint or ""))

    def _enter(self, _event: KeyPressEvent) -> None:
        assert self._ask
        options, selected, typed = self._ask.options, self._ask.selected, self._line.text
        numbered = {str(number): option for number, option in enumerate(options, 1)}
        if not typed and selected is not None:
            self._answer(options[selected])
        elif typed or not self._ask.required:
            self._answer(typed if typed in options else numbered.get(typed, typed))

    def _move(self, by: int) -> None:
        assert self._ask
        start = self._ask.selected if self._ask.selected is not None else -1 if by > 0 else 0
        self._ask.selected = (start + by) % len(self._ask.options)

    def _answer(self, answer: str | None) -> None:
        if self._ask and not self._ask.answer.done():
            self._ask.answer.set_result(answer)

    def _interrupt(self, _event: KeyPressEvent) -> None:
        self._answer(None)
        self.on_interrupt()

    def _note_key(self, _sender: object) -> None:
        self._last_key = time.monotonic()

    def _make_room(self) -> None:
        if self.app.is_running:
            self.app.renderer.erase(leave_alternate_screen=False)
            self.app.invalidate()


def _suspend() -> None:
    """Another thread takes the signal. Until it has, this one must not make the terminal raw again."""
    if sys.platform != "win32":
        os.killpg(0, signal.SIGTSTP)
        time.sleep(_STOP_ARRIVES)
