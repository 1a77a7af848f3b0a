"""A run in a notebook cell: live while it goes on, and a small record once it has ended."""

import asyncio
import sys
import time
from contextlib import suppress
from typing import Any, TypeVar
from uuid import uuid4

from ligui.core import runtime
from ligui.core.approval import Decision, Proposal, Question
from ligui.core.errors import NobodyToAsk, UsageError
from ligui.core.events import Event, Paused, Resumed, Steered
from ligui.journal.record import Record
from ligui.views.base import Stage, View
from ligui.views.choose import in_notebook
from ligui.views.notebook.commands import Answer, Command, Decide, Press, Steer
from ligui.views.notebook.hand import Hand
from ligui.views.notebook.host import Marimo, current_host
from ligui.views.notebook.panel import Panel, record_bundle
from ligui.views.notebook.prompts import Prompts
from ligui.views.notebook.transcript import Entry, proposal_card

T = TypeVar("T")

WIDGET_WAIT = 15.0
"""Seconds that a front end gets to draw the widget, before questions go through `input()`."""

_MARIMO = "needs approval, and marimo delivers no click while a cell runs. Use agent.start(...) there."

_cells_of_runs: dict[str, str] = {}


class NotebookView(View):
    """Asks through the widget, else through `input()`, else says that nobody can be asked."""

    def open(self, stage: Stage) -> None:
        self._stage = stage
        self._host = host = current_host()
        _cells_of_runs[stage.record.id] = host.cell
        self._hand = Hand(stage.by_hand, stage.secrets)
        self._panel = Panel(host, "run", stage.record, self._obey, stage.surfaces, self._hand)
        self._requests: dict[str, tuple[Entry, asyncio.Future[Any]]] = {}
        self._queued: list[str] = []
        self._prompts = None
        if host.can_prompt:
            self._prompts = Prompts(sys.modules["IPython"].get_ipython(), blocking=stage.blocking)
        still = {"text/plain": f"ligui run {stage.record.id}: running"}
        has_widget = self._panel.link.show(still, blocking=stage.blocking)
        self._drawn_by = time.monotonic() + (WIDGET_WAIT if has_widget else 0)

    def idle(self) -> None:
        self._host.idle()
        if self._prompts:
            self._prompts.serve()

    def __call__(self, event: Event) -> None:
        self._panel.hear(event)
        match event:
            case Paused():
                self._panel.set(paused=event.reason, handsOn=True)
            case Resumed():
                self._panel.set(paused=None, handsOn=False)
            case Steered():
                self._queued = self._queued[1:]
                self._panel.set(queued=self._queued)

    async def approve(self, proposal: Proposal) -> Decision:
        if not await self._is_drawn():
            return await self._fallback().approve(proposal)
        return await self._request(proposal_card(proposal), Decision)

    async def ask(self, question: Question) -> str:
        if not await self._is_drawn():
            return await self._fallback().ask(question)
        card = {"text": question.text, "choices": question.choices, "hidden": question.hidden}
        return await self._request({"kind": "question", "id": uuid4().hex, **card}, str)

    async def close(self) -> None:
        self._hand.drop()
        if self._prompts:
            self._prompts.close()
        still = {"text/plain": f"ligui run {self._stage.record.id}: {self._stage.record.status}"}
        try:
            with suppress(OSError, UsageError):  # With no journal there is no record, and that error is on its way.
                still = await asyncio.to_thread(lambda: record_bundle(Record.load(self._stage.record.id)))
        finally:
            self._panel.close(still)

    async def _is_drawn(self) -> bool:
        greeted = self._panel.link.greeted
        if not greeted.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(greeted.wait(), self._drawn_by - time.monotonic())
        return greeted.is_set()

    def _fallback(self) -> Prompts:
        if self._prompts is None:
            raise NobodyToAsk(_MARIMO if isinstance(self._host, Marimo) else "")
        return self._prompts

    async def _request(self, card: Entry, _kind: type[T]) -> T:
        reply: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._requests[card["id"]] = card, reply
        self._show_oldest_request()
        try:
            return await reply
        finally:
            del self._requests[card["id"]]
            self._show_oldest_request()

    def _show_oldest_request(self) -> None:
        self._panel.set(request=next((card for card, _ in self._requests.values()), None))

    def _obey(self, command: Command) -> None:
        control = self._stage.control
        match command:
            case Decide():
                self._reply(command.id, "approval", Decision(command.verdict, command.note.strip(), command.arguments))
            case Answer():
                self._reply(command.id, "question", command.text)
            case Steer() if command.text.strip():
                control.steer(command.text)
                self._queued = [*self._queued, command.text]
                self._panel.set(queued=self._queued)
            case Press(type="stop"):
                control.stop()
            case Press(type="pause"):
                control.pause()
            case Press(type="take_over"):
                control.take_over("The person took over.")
            case Press(type="resume"):
                self._panel.set(handsOn=False)
                self._hand.send_typing().add_done_callback(lambda _: control.resume())

    def _reply(self, request_id: str, kind: str, answer: object) -> None:
        """An id is good for one answer, so a late or repeated click decides nothing."""
        if request_id in self._requests:
            card, reply = self._requests[request_id]
            if card["kind"] == kind and not reply.done():
                reply.set_result(answer)


def is_on_show(run_id: str) -> bool:
    """Whether the cell that is running shows this run already."""
    return bool(_cells_of_runs.get(run_id)) and _cells_of_runs[run_id] == current_host().cell


def show_finished(record: Record) -> None:
    """The timeline of a run that has ended. Its pictures are sent as they are looked at, and never saved."""
    if not in_notebook():
        raise UsageError(f"show() needs a notebook. For a page to open, run: ligui runs report {record.id}")
    still = record_bundle(record)

    async def close() -> None:
        runtime.closed(close)
        panel.close(still)

    def obey(command: Command) -> None:
        if command == Press(type="close"):
            runtime.Job(close())

    panel = Panel(current_host(), "past", record, obey)
    for event in record.events:
        panel.hear(event)
    if panel.link.show(still):
        runtime.close_at_exit(close)
