"""What a run, a watched surface and a finished run all show: a screen, a transcript and a timeline."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal

from ligui.core.approval import APPROVAL_MARK, Proposal
from ligui.core.errors import LiguiError
from ligui.core.events import ApprovalAsked, Event, Status, Step, StepStarted
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.journal.record import Record
from ligui.surface.scene import Scene
from ligui.surface.toolset import SurfaceToolset
from ligui.views.notebook.commands import Command, Gestured, Hello, PictureWanted, Seen, SurfaceChosen
from ligui.views.notebook.feed import Feed
from ligui.views.notebook.hand import Hand, can_take_over
from ligui.views.notebook.host import Bundle, Host
from ligui.views.notebook.link import Link
from ligui.views.notebook.transcript import Transcript, step_key
from ligui.views.report import notebook_record

# A Jupyter server drops messages beyond a thousand a second, and a model streams faster than that.
_UPDATE_EVERY = 0.08


class Panel:
    """Deals with the commands that all three share, and passes the rest to `on_command`."""

    def __init__(
        self,
        host: Host,
        mode: Literal["run", "watch", "past"],
        record: Record,
        on_command: Callable[[Command], None],
        surfaces: Sequence[SurfaceToolset] = (),
        hand: Hand | None = None,
    ) -> None:
        self.record = record
        self.transcript = Transcript()
        self.link = Link(host, "panel.js", self._receive)
        self._on_command, self._surfaces, self._hand = on_command, surfaces, hand
        self._state: dict[str, Any] = {"mode": mode, "live": mode != "past", "handsOn": False, "request": None}
        self._chosen = ""
        self._showing: SurfaceToolset | None = None
        self._feed = Feed(self.link, self._scene)
        self._proposal: Proposal | None = None
        self._steps: dict[str, Step] = {}
        self._due: asyncio.TimerHandle | None = None
        self._fetching: asyncio.Task[None] | None = None
        if hand:
            hand.on_change = self._update_soon

    def hear(self, event: Event) -> None:
        self.transcript.hear(event)
        if isinstance(event, ApprovalAsked):
            self._proposal = event.proposal
            self._turn_to(event.proposal.tool)
        elif isinstance(event, StepStarted):
            self._turn_to(event.step.tool)
        self._update_soon()

    def set(self, **state: Any) -> None:
        self._state |= state
        self._update()

    def begin_again(self, record: Record) -> None:
        self.record, self.transcript, self._steps = record, Transcript(), {}
        self._update(everything=True)

    def close(self, still: Bundle) -> None:
        self._feed.stop()
        if self._hand:
            self._hand.drop()
        self.set(live=False, handsOn=False, request=None)
        self.link.close(still)

    def _receive(self, command: Command) -> None:
        match command:
            case Hello():
                self._update(everything=True)
                if self._state["live"]:
                    self._feed.start()
            case Seen():
                self._feed.seen()
            case SurfaceChosen():
                self._chosen = command.name
            case PictureWanted():
                if self._fetching:
                    self._fetching.cancel()
                self._fetching = asyncio.create_task(self._send_picture(command.key))
            case Gestured():
                if self._hand and self._showing and self._state["handsOn"] and can_take_over(self._showing):
                    self._hand.do(self._showing, command.gesture, secret=command.secret)
            case _:
                self._on_command(command)

    def _turn_to(self, tool: str) -> None:
        for surface in self._surfaces:
            if any(tool == offered.name for offered in surface.tools):
                self._chosen = surface.name

    def _scene(self) -> Scene | None:
        started = [surface for surface in self._surfaces if surface.scene]
        showing = max(started, key=lambda surface: surface.name == self._chosen, default=None)
        if showing is not self._showing:
            self._showing = showing
            self._update()
        return showing.scene if showing else None

    def _update_soon(self) -> None:
        if self._due is None and self.link.greeted.is_set():
            self._due = asyncio.get_running_loop().call_later(_UPDATE_EVERY, self._update)

    def _update(self, *, everything: bool = False) -> None:
        if self._due:
            self._due.cancel()
        self._due = None
        if self.link.greeted.is_set():
            entries = self.transcript.take(everything=everything)
            self.link.send("state", state=self._whole_state(), entries=entries, reset=everything)

    def _whole_state(self) -> dict[str, Any]:
        record, showing, hand = self.record, self._showing, self._hand
        return {
            "id": record.id,
            "task": record.task,
            "model": record.model,
            "status": record.status.value,
            "recording": bool(record.id) and record.status is Status.RUNNING,
            "seconds": _age(record) if self._state["live"] else record.seconds,
            "figures": self.transcript.figures(record),
            "mark": APPROVAL_MARK,
            "surfaces": [surface.name for surface in self._surfaces if surface.scene],
            "surface": showing and showing.name,
            "canTakeOver": bool(hand and showing and can_take_over(showing)),
            "unsent": hand.unsent if hand else "",
            "problem": hand.problem if hand else "",
        } | self._state

    async def _send_picture(self, key: str) -> None:
        with suppress(OSError, LiguiError):  # The run's folder may have been pruned.
            shot, mark = await self._picture_of(key)
            if shot:
                self.link.send_picture("picture", shot, key=key, mark=mark and list(shot.from_screen(mark)))

    async def _picture_of(self, key: str) -> tuple[Screenshot | None, Box | None]:
        if self._proposal and key == self._proposal.id:
            return self._proposal.picture, self._proposal.mark
        if key not in self._steps:
            # From the journal, so that a long run holds no pictures in memory.
            steps = (await asyncio.to_thread(Record.load, self.record.id)).steps
            self._steps = {step_key(step): step for step in steps if step.seconds}
        step = self._steps.get(key)
        if step and step.before and step.mark:
            return step.before, step.mark
        return (step.picture or step.before) if step else None, None


def _age(record: Record) -> float:
    return time.time() - record.started if record.started and record.status is Status.RUNNING else record.seconds


def record_bundle(record: Record) -> Bundle:
    """What a saved notebook keeps of a run."""
    return {"text/html": notebook_record(record), "text/plain": f"ligui run {record.id}: {record.status}"}
