"""Sharing a screen with its person: the hotkeys, takeover, the strip, and where they approve."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any

from PIL.Image import Image

from ligui.core.approval import Decision, Proposal, Verdict
from ligui.core.caller import Caller
from ligui.core.control import Control
from ligui.core.errors import LiguiError, ToolError
from ligui.core.events import ApprovalAnswered, ApprovalAsked, Event, Paused, Resumed
from ligui.core.geometry import Point
from ligui.tools.desktop import strip
from ligui.tools.desktop.backend import PersonSignal
from ligui.tools.desktop.desk import Desk
from ligui.tools.desktop.lease import Lease, this_screen

GRACE = 0.7
"""A hand that has just approved or resumed is still on the mouse. That is no takeover."""
WITHDRAWAL = 2.0
"""And it may take this long to come to rest, which only matters while no input is being sent."""

_TOOK_OVER = "The person took over the mouse or keyboard."


class Presence:
    """Only for the user's own screen. It holds the screen from a run's first input until `withdraw`."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._lease = Lease(this_screen())
        self._attended: set[Control] = set()
        self._run: Control | None = None
        self._acting: list[Control] = []
        self._sending = 0
        self._watching = False
        self._pending: Proposal | None = None
        self._front_when_asked = ""
        self._touched = False
        self._answered_at = 0.0
        self._strip: Image | None = None
        self._strip_aside = False
        self._chores: asyncio.Future[None] | None = None

    @property
    def awaits_person(self) -> bool:
        return self._pending is not None or bool(self._run and self._run.paused)

    def attend(self, control: Control) -> None:
        """The stop hotkey works from a run's first look on, before it has sent anything."""
        if control not in self._attended:
            self._attended.add(control)
            self._later(self._watch())

    @asynccontextmanager
    async def acting(self, caller: Caller, *, in_run: bool, is_input: bool) -> AsyncIterator[None]:
        """Around each action. A hand on the mouse does not cut off one that sends no input, such as a launch."""
        self._lease.take("a run" if in_run else "a direct call")
        try:
            if in_run and self._run is None:
                self._run = caller.control
                self._later(self._show(strip.in_control()))
            self._later(self._watch())
            await self.caught_up()
            if in_run and self._touched and self._desk.settings.takeover:
                caller.control.pause(_TOOK_OVER)
                raise ToolError(f"Not sent. {_TOOK_OVER} Look again before you go on.")
            self._acting.append(caller.control)
            self._sending += is_input
            try:
                yield
            finally:
                self._acting.remove(caller.control)
                self._sending -= is_input
        finally:
            self.relax()

    @asynccontextmanager
    async def clear_of(self, points: Sequence[Point]) -> AsyncIterator[None]:
        """A point is known again by its looks, so the strip steps aside while one under it is looked at."""
        async with self.out_of_sight() if await self._strip_is_near(points) else nullcontext():
            yield

    @asynccontextmanager
    async def out_of_sight(self) -> AsyncIterator[None]:
        """It costs a flicker and a repaint of what lies under the strip, which is too much for every picture."""
        if not self._strip:
            yield
            return
        self._strip_aside, since = True, await self._desk.screen.checkpoint()
        try:
            await self._show(self._strip)
            await self._desk.screen.settle(since, painted=True)
            yield
        finally:
            self._strip_aside = False
            self._later(self._show_again())

    def relax(self) -> None:
        """A direct call has the screen only while it acts or holds something down."""
        if not (self._run or self._acting or self._desk.hands.held):
            self._lease.give_up()

    def hear(self, control: Control, event: Event, *, concerns_us: bool) -> None:
        match event:
            case ApprovalAsked(proposal=proposal) if concerns_us or self._run:
                self._run, self._pending, self._touched = control, proposal, False
                self._later(self._ask(proposal))
            case ApprovalAnswered(decision=decision) if self._pending:
                if decision.by == "person":
                    self._later(self._note_approval_window(touched=self._touched))
                self._pending = None
                self._hand_back(by_hand=decision.by == "person")
            case Paused(reason=reason) if self._run:
                self._later(self._show(strip.paused(reason)))
            case Resumed() if self._run:
                self._hand_back(by_hand=True)

    async def caught_up(self) -> None:
        """Listeners cannot wait, so what they start is finished here, before the next input."""
        if self._chores:
            await asyncio.shield(self._chores)

    async def withdraw(self, *, for_good: bool) -> None:
        """A run that is only idle can still be stopped by its hotkey."""
        self._run, self._pending, self._touched = None, None, False
        if for_good:
            self._attended.clear()
        self._later(self._leave())
        try:
            await self.caught_up()
        finally:
            self._lease.give_up()

    def _signal(self, signal: PersonSignal) -> None:
        if signal == "stop":
            for control in filter(None, [self._run, *self._acting, *self._attended]):
                control.stop("Stopped by the person's hotkey.")
            self._later(self._desk.hands.release())
        elif signal in ("moved", "typed"):
            self._touch()
        elif self._run and self._pending:
            verdict = Verdict.APPROVE if signal == "approve" else Verdict.REJECT
            self._run.answer(self._pending.id, Decision(verdict, by="hotkey"))
        elif self._run and signal == "approve":
            self._run.resume()

    def _touch(self) -> None:
        since_answer = time.monotonic() - self._answered_at
        if self._pending:
            self._touched = True
        elif not self._desk.settings.takeover or since_answer < GRACE:
            return
        elif self._sending or self._desk.hands.held:
            for control in filter(None, [self._run, *self._acting]):
                control.take_over(_TOOK_OVER)
            self._later(self._desk.hands.release())
        elif self._run and since_answer > WITHDRAWAL:
            # They may be reaching for an Approve that is about to appear, so the next input decides.
            self._touched = True

    def _hand_back(self, *, by_hand: bool) -> None:
        self._touched = False
        if by_hand:
            self._answered_at = time.monotonic()
        self._later(self._show(strip.in_control()))

    async def _ask(self, proposal: Proposal) -> None:
        self._front_when_asked = (await self._desk.screen.place()).id
        await self._desk.hands.lift()
        await self._watch()
        await self._show(strip.asking(proposal))

    async def _note_approval_window(self, *, touched: bool) -> None:
        """Unless they answered from another machine, with no hand on this one."""
        front = await self._desk.screen.place()
        if front.id and (touched or front.id != self._front_when_asked):
            self._desk.screen.approved_in.add((front.id, front.app))

    async def _watch(self) -> None:
        if not self._watching:
            self._watching = True
            await self._desk.backend.watch_person(self._signal)

    async def _leave(self) -> None:
        if self._watching:
            await self._show(None)
            if not self._attended:
                self._watching = False
                await self._desk.backend.watch_person(None)

    async def _show(self, image: Image | None) -> None:
        if self._desk.settings.strip:
            self._strip = image
            await self._desk.backend.show_strip(None if self._strip_aside else image)

    async def _show_again(self) -> None:
        await self._show(self._strip)

    async def _strip_is_near(self, points: Sequence[Point]) -> bool:
        if not (points and self._strip):
            return False
        monitors = await self._desk.backend.monitors()
        return any(strip.surroundings(m.box).holds(point) for m in monitors if m.primary for point in points)

    def _later(self, chore: Coroutine[Any, Any, None]) -> None:
        async def in_turn(earlier: asyncio.Future[None] | None) -> None:
            if earlier:
                await asyncio.wait([earlier])
            with suppress(LiguiError):  # The screen is gone, which the next call reports.
                await chore

        self._chores = asyncio.ensure_future(in_turn(self._chores))
