"""The chat's dock: the running turn, the line being written and the status line."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_completions
from prompt_toolkit.key_binding import KeyPressEvent
from prompt_toolkit.layout import AnyContainer, HSplit
from prompt_toolkit.layout.controls import BufferControl
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from ligui.core.control import Control
from ligui.core.events import Event, RunStarted, Status, Steered
from ligui.views.base import Stage
from ligui.views.figures import duration
from ligui.views.terminal import cards
from ligui.views.terminal.dock import Dock
from ligui.views.terminal.screen import Screen
from ligui.views.terminal.transcript import Transcript
from ligui.views.terminal.view import TerminalView

KEYS = (
    ("Enter", "Send. While a turn runs, steer it"),
    ("Tab", "Complete a command. While a turn runs, queue the message"),
    ("Alt+Enter, Ctrl+J", "Start a new line"),
    ("Esc", "Stop the turn. Twice when none runs, /rewind"),
    ("Ctrl+P", "Pause the turn"),
    ("Ctrl+D", "Leave"),
)
Completions = Callable[[str], tuple[str, dict[str, str]]]

_DOUBLE_PRESS = 0.8
_MID_SENTENCE = 1.5
_FRAME = 0.1
_SUGGESTIONS = 13


class _Commands(Completer):
    def __init__(self, completions: Completions) -> None:
        self._completions = completions

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        word, found = self._completions(document.text_before_cursor)
        return (Completion(text, -len(word), display_meta=purpose) for text, purpose in found.items())


class Composer(Dock):
    def __init__(self, screen: Screen, completions: Completions) -> None:
        self.model = self.approval = ""
        self.whole = False
        self.steering: list[str] = []
        """Sent to the turn, which has not read them yet."""
        self._turn: ChatView | None = None
        self._figures: list[str] = []
        self._queued: deque[str | None] = deque()
        self._arrived = asyncio.Event()
        self._busy = self._stop_wanted = False
        self._pressed: dict[str, float] = {}
        self._draft = Buffer(completer=_Commands(completions), complete_while_typing=True)
        super().__init__(screen)
        self.on_interrupt = self._interrupted
        self._bind_writing()

    def resting(self) -> AnyContainer:
        above = self.drawing(self._above, lambda: max(3, self.screen.console.height - 8))
        return HSplit([above, self.field(BufferControl(self._draft), lambda: ""), self.drawing(self._below)])

    def patience(self) -> float:
        return _MID_SENTENCE if self._draft.text else super().patience()

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        with self.screen.marked():
            async with self.opened() as running:
                running.add_done_callback(self._hang_up)
                yield

    async def next_message(self) -> str | None:
        """None when the person leaves."""
        self._busy = False
        while not self._queued:
            self._arrived.clear()
            self.app.invalidate()
            await self._arrived.wait()
        self._busy = True
        self._stop_wanted = False
        self.app.invalidate()
        return self._queued.popleft()

    def refill(self, messages: Sequence[str]) -> None:
        self._draft.document = Document("\n".join(filter(None, [*messages, self._draft.text])))

    def give_back(self, messages: Sequence[str]) -> None:
        """After a stop or an error, what was waiting returns to the line instead of running."""
        self.refill([*messages, *filter(None, self._queued)])
        self._queued = deque([None] if None in self._queued else [])

    def begin_turn(self, turn: "ChatView") -> None:
        self._turn = turn
        if self._stop_wanted:  # Esc came while the turn was still starting.
            turn.stage.control.stop()
        self._animate(turn.stage)

    def end_turn(self) -> None:
        turn, self._turn = self._turn, None
        unread, self.steering = self.steering, []
        if turn and turn.transcript:
            self._figures = turn.transcript.figures()[-1:]
            if turn.stage.record.status is Status.DONE:
                self._queued.extendleft(reversed(unread))
            else:
                self.give_back(unread)

    @property
    def _control(self) -> Control | None:
        return self._turn.stage.control if self._turn else None

    def _animate(self, stage: Stage) -> None:
        if not self.asking():
            self.app.invalidate()
        if stage.record.status is Status.RUNNING:
            asyncio.get_running_loop().call_later(_FRAME, self._animate, stage)

    def _above(self) -> RenderableType:
        parts = [self._turn.transcript.tail()] if self._turn and self._turn.transcript else []
        waiting = [*(("steer", text) for text in self.steering), *(("queued", text) for text in self._queued if text)]
        for kind, message in waiting:
            line = cards.text(f"  ↳ {kind}: {' '.join(message.split())}", "quiet")
            line.truncate(self.screen.console.width, overflow="ellipsis")
            parts.append(line)
        return Group(*parts, "", Rule(style="quiet"))

    def _below(self) -> RenderableType:
        return Group(Rule(style="quiet"), cards.indented(self._suggestions() or self._status()))

    def _suggestions(self) -> RenderableType | None:
        if not (state := self._draft.complete_state):
            return None
        grid = Table.grid(padding=(0, 2))
        first = max(0, (state.complete_index or 0) + 1 - _SUGGESTIONS)
        for found in state.completions[first : first + _SUGGESTIONS]:
            style = "brand" if found is state.current_completion else ""
            grid.add_row(cards.text(found.text, style), Text(found.display_meta_text, "quiet"))
        return grid

    def _status(self) -> RenderableType:
        figures, hint = [self.model, *self._figures], cards.key("/help", "commands and keys")
        if self._turn and self._turn.transcript:
            seconds = max(1, time.time() - self._turn.stage.record.started)
            figures = [duration(seconds), *self._turn.transcript.figures()]
        if self._busy:
            hint = cards.key("Tab", "queue") if self._draft.text else cards.key("Esc", "stop")
        approval = (f"approval {self.approval}", "bold yellow" if self.approval == "auto" else "quiet")
        facts = Text.assemble(approval, cards.text(" · ".join(["", *figures]), "quiet"))
        facts.truncate(max(1, self.screen.console.width - hint.cell_len - 5), overflow="ellipsis", pad=True)
        return Text.assemble(facts, "  ", hint, no_wrap=True)

    def _bind_writing(self) -> None:
        writing = ~self.asking
        empty = Condition(lambda: not self._draft.text)
        queueing = Condition(lambda: self._busy and not self._draft.text.startswith("/"))
        add = self.bindings.add
        add("enter", filter=writing)(lambda _: self._send(steer=True))
        add("tab", filter=writing & queueing)(lambda _: self._send(steer=False))
        add("c-j", filter=writing)(lambda _: self._draft.newline(copy_margin=False))
        add("escape", "enter", filter=writing)(lambda _: self._draft.newline(copy_margin=False))
        add("escape", filter=writing)(self._escape)
        add("escape", filter=writing & has_completions)(lambda _: self._draft.cancel_completion())
        add("c-p", filter=writing & Condition(lambda: bool(self._turn)))(self._pause)
        add("c-d", filter=writing & empty)(self._hang_up)

    def _send(self, *, steer: bool) -> None:
        if not (message := self._draft.text.strip()):
            return
        self._draft.reset(append_to_history=True)
        if steer and self._control and not message.startswith("/"):
            self._control.steer(message)
            self.steering.append(message)
        else:
            self._queue(message)

    def _queue(self, message: str | None) -> None:
        self._queued.append(message)
        self._arrived.set()

    def _escape(self, _event: KeyPressEvent) -> None:
        if self._busy:
            self._stop()
        elif not self._draft.text and self._is_second("escape"):
            self._queue("/rewind")

    def _pause(self, _event: KeyPressEvent) -> None:
        if self._control:
            self._control.pause()

    def _interrupted(self) -> None:
        if self._busy:
            self._stop()
        elif self._draft.text:
            self._draft.reset(append_to_history=True)
        elif self._is_second("interrupt"):
            self._queue(None)
        else:
            self.screen.show("", cards.indented(Text("Press Ctrl+C again to leave.", "quiet")))

    def _stop(self) -> None:
        self._stop_wanted = True
        if self._control:
            self._control.stop()

    def _hang_up(self, _cause: object) -> None:
        self._queued.clear()
        self._queue(None)
        self._stop()

    def _is_second(self, key: str) -> bool:
        if time.monotonic() - self._pressed.pop(key, -_DOUBLE_PRESS) < _DOUBLE_PRESS:
            return True
        self._pressed[key] = time.monotonic()
        return False


class ChatView(TerminalView):
    """A turn of the chat, whose composer stays open and draws the tail."""

    def __init__(self, composer: Composer) -> None:
        super().__init__()
        self._composer = self.dock = composer
        self.screen = composer.screen

    def __call__(self, event: Event) -> None:
        super().__call__(event)
        if isinstance(event, RunStarted):
            self._composer.begin_turn(self)
        elif isinstance(event, Steered):
            del self._composer.steering[:1]

    async def close(self) -> None:
        self._composer.end_turn()
        await super().close()

    def show_tail(self, transcript: Transcript) -> None:
        pass

    def new_transcript(self) -> Transcript:
        return Transcript(self.screen, self.stage.record, whole=self._composer.whole)
