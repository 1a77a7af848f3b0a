"""`ligui chat`: the conversation in a terminal. This runs on the user's thread, and the composer on ligui's loop."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from ligui import __version__
from ligui.api.agent import Agent
from ligui.api.run import Run
from ligui.chat.chat import Chat
from ligui.chat.commands import completions, obey, recall
from ligui.chat.front import Rows
from ligui.core import runtime
from ligui.core.caller import Caller
from ligui.core.errors import UsageError
from ligui.journal.record import Record
from ligui.surface.toolset import SurfaceToolset
from ligui.views.terminal import cards
from ligui.views.terminal.composer import KEYS, ChatView, Composer
from ligui.views.terminal.dock import Ask
from ligui.views.terminal.picture import picture
from ligui.views.terminal.screen import Screen
from ligui.views.terminal.transcript import Transcript

if TYPE_CHECKING:
    from ligui.loop.conversation import Turn

_RECAPPED_TURNS = 10


class TerminalChat:
    tips: Rows = KEYS

    def __init__(self, agent: Agent, screen: Screen) -> None:
        self._chat, self._screen = Chat(self, lambda: agent), screen
        self._composer = Composer(screen, completions)
        self._leaving = False
        agent.view = ChatView(self._composer)

    def hold(self, resume: str | None = None) -> None:
        """Until the person leaves."""
        title = Text.assemble(("厉鬼 ligui", "brand"), (f" {__version__}  ", "quiet"))
        self._show(title + cards.text(str(self._chat.agent.toolbox.workspace), "quiet"))
        if resume:
            recall(self._chat, resume)
        self._update_status()
        held = AsyncExitStack()
        try:
            runtime.block(held.enter_async_context(self._composer.held()))
            while not self._leaving and (message := runtime.block(self._composer.next_message())) is not None:
                self._answer(message)
        finally:
            runtime.block(held.aclose())
        if (conversation := self._chat.agent.conversation).turns:
            with suppress(OSError):  # The terminal may be gone.
                self.say(f"To go on later: ligui chat --resume {conversation.id}")

    def say(self, text: str) -> None:
        self._show(cards.indented(cards.text(text)))

    def table(self, rows: Rows) -> None:
        if rows:
            self._show(cards.table(rows))

    def choose(self, title: str, options: Sequence[str], current: str | None = None) -> str | None:
        hint = cards.keys([("↑↓ or a number", "choose"), ("Enter", "take it"), ("Esc", "back")])
        selected = options.index(current) if current in options else 0
        return runtime.block(self._composer.read(Ask(title, None, hint, options, selected, expected=True)))

    def confirm(self, question: str) -> bool:
        answer = runtime.block(self._composer.read(Ask(question, hint=cards.keys([("y", "yes"), ("n", "no")]))))
        return (answer or "").strip().lower() in ("y", "yes")

    def details(self, run: Run | None) -> None:
        whole = self._composer.whole = not self._composer.whole
        if whole and run:
            self._replay(run.record)
        self.say("Thinking and output are now " + ("shown in full. /details folds them again." if whole else "folded."))

    def recap(self, turns: "Sequence[Turn]") -> None:
        for turn in turns[-_RECAPPED_TURNS:]:
            self._show(cards.said(turn.task))
            with suppress(UsageError):  # Its run may have been pruned.
                self._replay(Record.load(turn.run_id))

    def watch(self, surface: SurfaceToolset) -> None:
        async def capture() -> bytes:
            return (await (await surface.open()).picture(Caller())).data

        self._show(cards.indented(picture(runtime.block(capture()), self._screen)))

    def refill(self, prompt: str) -> None:
        runtime.soon(self._composer.refill, [prompt])

    def leave(self) -> None:
        self._leaving = True

    def _answer(self, message: str) -> None:
        self._show(cards.said(self._chat.agent.secrets.redact(message)))
        prompt, earlier = "", self._chat.agent.last_run
        try:
            if (prompt := obey(self._chat, message)) and not self._leaving:
                self._chat.turn(prompt)
        except Exception as error:  # Nothing that goes wrong in one turn should cost the desktop and the browser.
            if self._chat.agent.last_run is earlier:  # Else the run's ending has said it.
                self._show(cards.hanging("✗", "bad", cards.text(str(error) or repr(error))))
                runtime.soon(self._composer.give_back, [prompt] if prompt else [])
        self._update_status()

    def _update_status(self) -> None:
        with suppress(UsageError):  # Damaged settings are reported by the next turn.
            self._composer.model = self._chat.model_name()
        self._composer.approval = self._chat.approval_name()

    def _replay(self, record: Record) -> None:
        transcript = Transcript(self._screen, record, whole=self._composer.whole)
        for event in record.events:
            _on_loop(transcript.hear, event)

    def _show(self, part: RenderableType) -> None:
        _on_loop(self._screen.show, "", part)


def _on_loop(function: Callable[..., None], *arguments: object) -> None:
    async def call() -> None:
        function(*arguments)

    runtime.block(call())
