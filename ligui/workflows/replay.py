"""Doing a workflow's steps with no model. It waits for conditions, and halts where it would have to guess."""

import json
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ligui.core.approval import Approver, Question
from ligui.core.caller import Caller
from ligui.core.elements import Place, quote
from ligui.core.errors import Delivery, ModelError, NobodyToAsk, TargetError, TargetNotFound, ToolError
from ligui.core.events import Notice, Outcome, RunFinished, Status
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Effect, Result
from ligui.dispatch.dispatcher import Dispatcher
from ligui.dispatch.gate import Refusal
from ligui.dispatch.policy import Policy
from ligui.surface.protocol import Snapshot
from ligui.surface.toolset import SurfaceToolset
from ligui.workflows import calls, conditions, healing, templates
from ligui.workflows.acting import Actor
from ligui.workflows.course import Course, Stop
from ligui.workflows.entries import FILLING, Entries, stays_in_form
from ligui.workflows.eyes import Eyes
from ligui.workflows.script import Act, Ask, Check, Condition, Read
from ligui.workflows.watched import Watched
from ligui.workflows.witness import NO_CHECK, reported

OPTIONAL_WAIT = 1.0
_CALM = 0.3
_SUBMITS_NOTHING = {"move", "hover", "scroll", "navigate", "launch", "focus", "window", "wait", "wait_for"}


@dataclass(frozen=True)
class Halt:
    step: str
    """Its number, which `from_step` takes."""
    reason: str
    delivery: Delivery
    """Whether this step's own action went out."""
    picture: Screenshot | None = field(default=None, repr=False)


class _Stale(TargetError):
    """The check holds, but it held before."""


class Replay:
    def __init__(
        self,
        course: Course,
        surfaces: Mapping[str, SurfaceToolset],
        caller: Caller,
        policy: Policy | None = None,
        approver: Approver | None = None,
        *,
        healer: healing.Healer | None = None,
        before_input: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self.course = course
        self.halt: Halt | None = None
        self.acted = False
        """Something past the opening navigation or launch may have been sent."""
        self._surfaces, self._caller, self._healer, self._before_input = surfaces, caller, healer, before_input
        self._eyes = Eyes(surfaces, caller)
        watched = [Watched(surface, self._judge, self._announce) for surface in surfaces.values()]
        self._dispatcher = Dispatcher([*watched, self._eyes], caller, policy, approver)
        self._actor = Actor(course.script, self._dispatcher, self._eyes, surfaces)
        self._wait = caller.wait
        self._entries = Entries()
        self._step: Act | None = None
        self._window: Place | None = None
        self._has_typed = course.position > 0
        self._sent: list[tuple[Stop, str]] = []

    async def run(self) -> RunFinished:
        course = self.course
        async with self._dispatcher.session():
            while course.position < len(course.stops):
                try:
                    await self._do(self._stop)
                except (ToolError, NobodyToAsk) as error:
                    return await self._halted(error)
                course.position, course.sent = course.position + 1, False
            if course.witness.statement == NO_CHECK and self._step and self._step.action not in _SUBMITS_NOTHING:
                with suppress(ToolError):
                    await self._let_finish(self._step)
        status = Status.DONE if course.witness.verified else Status.UNVERIFIED
        return RunFinished(status, course.witness.statement, dict(course.output))

    @property
    def _stop(self) -> Stop:
        return self.course.stops[self.course.position]

    @property
    def _values(self) -> dict[str, str]:
        return self.course.texts | self._stop.item

    async def _do(self, stop: Stop) -> None:
        step, self._dispatcher.label = stop.step, stop.label
        self._caller.wait = step.wait if step.wait is not None else OPTIONAL_WAIT if step.optional else self._wait
        try:
            match step:
                case Act():
                    await self._act(stop, step)
                case Check():
                    await self._check(stop, step.check)
                case Read():
                    await self._read(stop, step)
                case Ask():
                    await self._ask(step)
        except TargetNotFound:
            if not step.optional or self.course.sent:
                raise
            self._caller.events.emit(Notice(f"Step {stop.label} is optional, and was skipped."))

    async def _act(self, stop: Stop, step: Act) -> None:
        course = self.course
        try:
            for self._step in () if course.sent else course.mended.get(id(step), [step]):
                if kept := await self._actor.send(self._step, self._values):
                    course.output.setdefault("downloads", []).extend(map(str, kept))
                    if course.at_the_end:
                        course.witness.downloaded(kept)
        except TargetError as error:
            if step.optional or not self._healer or error.delivery is not Delivery.NOT_SENT or self._has_sent(stop):
                raise
            await self._heal(stop, step, self._healer, str(error))
        course.sent = True
        if step.expect:
            self._caller.wait = self._wait if step.wait is None else step.wait
            await self._check(stop, step.expect)

    async def _heal(self, stop: Stop, step: Act, healer: healing.Healer, reason: str) -> None:
        self._caller.events.emit(Notice(f"Step {stop.label} halted, so a model takes it over. {reason}"))
        await self._begin_input(step, None)
        self._entries.clear()
        arguments = json.dumps(self._actor.arguments(step, self._values), ensure_ascii=False)
        try:
            self.course.mended[id(step)] = await healing.mend(
                healer,
                self._surfaces[stop.surface],
                self.course.script,
                step,
                call=f"{step.verb} {arguments}",
                reason=reason,
                sent=[summary for earlier, summary in self._sent if earlier.step is not step],
                values=self._values,
            )
        except (ToolError, ModelError) as error:
            raise ToolError(str(error), delivery=Delivery.UNKNOWN) from error

    async def _let_finish(self, last: Act) -> None:
        """With no check to wait for, the next row or the end of the browser could cut off a save that has begun."""
        self._caller.wait, calm_since = self._wait, time.monotonic()

        def judge(snapshot: Snapshot) -> None:
            nonlocal calm_since
            if any(map(conditions.is_busy, self.course.witness.news(snapshot))):
                calm_since = time.monotonic()
            if time.monotonic() < calm_since + _CALM:
                raise TargetNotFound("The app is still at work.")

        await self._eyes.until(last.surface, judge)

    async def _check(self, stop: Stop, condition: Condition) -> None:
        values, witness = self._values, self.course.witness
        wanted = conditions.wording(condition, values)
        is_final = self.course.at_the_end and not stop.step.optional and witness.has_looked
        news: list[str] = []

        def judge(snapshot: Snapshot) -> Result:
            if not conditions.evidence(condition, snapshot, values):
                news[:] = witness.news(self._caller.secrets.redact(snapshot)) or news
                if is_final and snapshot.elements:
                    witness.note(snapshot)
                raise TargetNotFound(f"Waited {self._caller.wait:g} s in vain until {wanted}.{reported(news)}")
            if is_final and not witness.vouches(condition, snapshot, values):
                raise _Stale(witness.statement)
            return Result("")

        # A text is not gone just because an error's dialog has come in front of it.
        window = self._window if condition.gone and stop.surface == "desktop" else None
        look = partial(self._eyes.until, stop.surface, judge, window=window)
        with suppress(_Stale):
            await self._look("check", f"Check that {wanted}", look)

    async def _read(self, stop: Stop, step: Read) -> None:
        name = step.read.into

        def judge(snapshot: Snapshot) -> Result:
            value = conditions.read(step.read, snapshot, self._values)
            return Result(quote(value) if isinstance(value, str) else f"{len(value)} rows.", value)

        look = partial(self._eyes.until, stop.surface, judge, everything=step.read.table is not None)
        value = await self._look("read", f"Read {name}", look)
        if isinstance(value, str):
            self.course.texts[name] = value
        self.course.output[name] = [*self.course.output.get(name, ()), value] if stop.item else value

    async def _ask(self, step: Ask) -> None:
        prompt, caller = step.ask, self._caller
        question = templates.fill(prompt.question, self._values)

        async def ask() -> Result:
            try:
                if caller.ask is None:
                    raise NobodyToAsk
                answer = await caller.ask(Question(question, hidden=prompt.hidden))
            except NobodyToAsk:
                raise NobodyToAsk(f"Nobody is here to answer {quote(question)}.") from None
            if not prompt.hidden:
                self.course.texts[prompt.into] = answer
            elif answer:
                caller.secrets.declare(prompt.into, answer)
            else:
                raise ToolError("The answer was empty.")
            return Result("Answered.")

        if not (prompt.hidden and prompt.into in caller.secrets.names):
            await self._look("ask", f"Ask {quote(question)}", ask)

    async def _look(self, tool: str, summary: str, look: Callable[[], Awaitable[Result]]) -> Any:
        self._eyes.next_look = look
        return (await self._dispatcher.call(tool, {"summary": summary})).value

    async def _judge(self, action: Action) -> None:
        assert self._step
        calls.refuse_shell_syntax(self._step, self._values, in_terminal=bool(action.place and action.place.terminal))
        if action.place and action.place.scope and self._caller.refuses(action.place):
            raise Refusal(Outcome.DENIED, f"Denied by the policy, and not sent: {action.summary} in {action.place}.")

    async def _announce(self, action: Action) -> None:
        assert self._step
        if action.effect is Effect.LOOK:
            return
        step, target = self._step, next(iter(getattr(action, "targets", ())), None)
        shown, element = (target.snapshot, target.element) if target else (None, None)
        if shown:
            self._entries.verify(shown)
        await self._begin_input(step, shown)
        self._sent.append((self._stop, action.summary))
        self._window = action.place if step.surface == "desktop" else self._window
        moves_on = str(step.arguments.get("key")).casefold() == "tab"
        if (
            not (moves_on or stays_in_form(element))
            or step.arguments.get("submit")
            or "\n" in str(step.arguments.get("text"))
        ):
            self._entries.clear()
        elif element and step.action in FILLING and not step.may_change:
            self._entries.filled(element)

    async def _begin_input(self, step: Act, shown: Snapshot | None) -> None:
        witness = self.course.witness
        if not (step.optional and witness.has_looked):
            if self.course.at_the_end and not (shown and shown.elements):
                shown = await self._eyes.snapshot(step.surface)
            if shown:
                # A workflow that only opens and reads has no effect to tell from the last run's.
                witness.note(Snapshot(shown.place, []) if step.opens and not self._has_typed else shown)
        self._has_typed |= not step.opens
        if not self.acted and not _only_opens(step):
            if self._before_input:
                await self._before_input()
            self.acted = True

    def _has_sent(self, stop: Stop) -> bool:
        return any(earlier is stop for earlier, _ in self._sent[-1:])

    async def _halted(self, error: ToolError | NobodyToAsk) -> RunFinished:
        stop = self._stop
        news: list[str] = []

        async def show() -> Result:
            picture = await self._eyes.picture(stop.surface)
            if isinstance(error, TargetNotFound) and not (self.course.sent or isinstance(stop.step, Check)):
                with suppress(ToolError):
                    shown = await self._eyes.snapshot(stop.surface)
                    news.extend(self.course.witness.news(self._caller.secrets.redact(shown)))
            return Result("", picture, picture)

        picture = None
        with suppress(Exception):  # The surface may be the very thing that broke.
            picture = await self._look("halt", "The screen at the halt", show)
        reason = f"Halted at step {stop.label}: {error}{reported(news)}"
        delivery = Delivery.SENT if self.course.sent else getattr(error, "delivery", Delivery.NOT_SENT)
        self.halt = Halt(stop.label, self._caller.secrets.redact(reason), delivery, picture)
        return RunFinished(_status_after(error, stop), reason, dict(self.course.output))


def _only_opens(step: Act) -> bool:
    """An address or a command line with values in it may already submit them."""
    written = [text for _, text in templates.texts(step.arguments)]
    if step.action == "navigate":
        return not any(isinstance(part, templates.Hole) for text in written for part in templates.parts(text)[1:])
    return step.opens and not any(map(templates.holes, written))


def _status_after(error: Exception, stop: Stop) -> Status:
    if isinstance(error, NobodyToAsk):
        return Status.NEEDS_INPUT if isinstance(stop.step, Ask) else Status.NEEDS_APPROVAL
    return Status.STOPPED if isinstance(error, Refusal) and error.outcome is Outcome.REJECTED else Status.FAILED
