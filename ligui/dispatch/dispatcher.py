"""The one door: validate, resolve, policy, approval, check again, act, settle, observe, redact, journal."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from ligui.core.approval import Approver
from ligui.core.caller import Caller
from ligui.core.errors import (
    BadArguments,
    Delivery,
    Halted,
    LiguiError,
    NobodyToAsk,
    ToolError,
    UsageError,
    explain,
    suggest,
)
from ligui.core.events import Outcome, Step, StepFinished, StepStarted
from ligui.core.tool import Action, Call, Effect, Result, Tool, Toolset
from ligui.dispatch.gate import Clearance, Gate, Refusal
from ligui.dispatch.policy import Policy

_PREVIEW_TIMEOUT = 0.3


@dataclass
class _Reply:
    """The calls of one reply that are still to come, and what the person has been shown of them."""

    upcoming: list[Call] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    approved: list[str] = field(default_factory=list)


class Dispatcher:
    """With no policy, the calls are the user's own and need no approval."""

    def __init__(
        self,
        toolsets: Sequence[Toolset],
        caller: Caller,
        policy: Policy | None = None,
        approver: Approver | None = None,
    ) -> None:
        self.toolsets = toolsets
        self.caller = caller
        self.label = ""
        """For the steps to come."""
        self._gate = Gate(caller, policy, approver)
        self._turn = asyncio.Lock()
        if policy:
            caller.refuses = policy.refuses

    @property
    def tools(self) -> dict[str, Tool]:
        tools: dict[str, Tool] = {}
        for tool in (tool for toolset in self.toolsets for tool in toolset.tools):
            if tools.setdefault(tool.name, tool) is not tool:
                raise UsageError(f'Two tools are named "{tool.name}". Rename one of them.')
        return tools

    @asynccontextmanager
    async def session(self) -> AsyncIterator["Dispatcher"]:
        """One run. Whatever ends it, every toolset hears of it and lets go of what it holds."""
        async with AsyncExitStack() as stack:
            for toolset in self.toolsets:
                await toolset.begin(self.caller)
                stack.push_async_callback(toolset.end, self.caller)
            yield self

    async def call(self, tool: str, arguments: dict[str, Any] | str = "", *, attempt: str = "") -> Result:
        """For code: the result, or the error. `attempt` words the step until its target is found."""
        async with self._turn:
            step = self._new_step(Call(tool))
            step.summary = attempt or step.summary
            return await self._perform(step, arguments, _Reply())

    async def run(self, calls: Sequence[Call]) -> list[Step]:
        """For a model: a step for every call, in order. After the first that fails, the rest are skipped."""
        steps: list[Step] = []
        reply = _Reply(list(calls))
        async with self._turn:
            while reply.upcoming:
                call = reply.upcoming.pop(0)
                step = self._new_step(call)
                if steps and not steps[-1].ok:
                    step.outcome, step.summary = Outcome.SKIPPED, _spelt_out(call)
                    step.text = "Not run, because an earlier call in this reply did not succeed."
                    self.caller.events.emit(StepFinished(step))
                else:
                    with suppress(Exception):  # The step holds what went wrong.
                        await self._perform(step, call.arguments, reply)
                steps.append(self.caller.secrets.fit_to_leave(step))
        return steps

    def _new_step(self, call: Call) -> Step:
        number = next(self.caller.events.step_numbers)
        by = self.caller.kind
        return Step(number=number, label=self.label, call_id=call.id, by=by, tool=call.tool, summary=call.tool)

    async def _perform(self, step: Step, arguments: dict[str, Any] | str, reply: _Reply) -> Result:
        started = time.perf_counter()
        try:
            await self._wait_out_pause()
            started = time.perf_counter()
            action = await self.caller.control.guard(self._prepare(step, arguments))
            asked_at = time.perf_counter()
            try:
                action, clearance = await self._clear(step, action, reply)
                was_paused = await self._wait_out_pause()
            finally:
                started += time.perf_counter() - asked_at
            if clearance.asked or was_paused:
                await self.caller.control.guard(action.confirm())
            result = await self._send(step, action)
            step.text = "\n".join(filter(None, [step.text, result.text or "Done."]))
            return result
        except BaseException as error:
            await self._fail(step, error)
            raise
        finally:
            step.seconds = time.perf_counter() - started
            self._gate.note(step)
            self.caller.events.emit(StepFinished(step))

    async def _wait_out_pause(self) -> bool:
        """The person's own steps go on while the run is paused; that is what the pause is for."""
        return self.caller.kind != "person" and await self.caller.control.proceed()

    async def _prepare(self, step: Step, arguments: dict[str, Any] | str) -> Action:
        step.arguments = _parse(step.tool, arguments)
        action = await self._resolve(step.tool, step.arguments)
        step.summary, step.effect, step.diff = action.summary, action.effect, action.diff
        step.place, step.locator, step.mark, step.replay = (
            action.place,
            action.locator,
            action.mark,
            action.replay,
        )
        return action

    async def _resolve(self, name: str, arguments: dict[str, Any]) -> Action:
        tools = self.tools
        if name not in tools:
            raise BadArguments(f'No tool is named "{name}".{suggest(name, tools)} Tools: {", ".join(tools)}.')
        try:
            validated = tools[name].arguments.model_validate(arguments)
        except ValidationError as error:
            raise BadArguments(f"Wrong arguments for {name}: {explain(error)}.") from None
        return await tools[name].prepare(validated, self.caller)

    async def _clear(self, step: Step, action: Action, reply: _Reply) -> tuple[Action, Clearance]:
        shown = reply.approved.pop(0) if reply.approved else None
        covered = shown in (action.summary, _spelt_out(Call(step.tool, step.arguments)))
        # A caution is news to someone who has seen only the summary.
        clearance = await self._gate.clear(step, action, self._describer(reply), covered=covered and not action.caution)
        if clearance.covers_upcoming:
            reply.approved = reply.shown
        notes = [f"The person approved, with this note: {clearance.note}"] if clearance.note else []
        if clearance.edited is not None and clearance.edited != self.caller.secrets.redact(step.arguments):
            await action.confirm()
            action = await self._prepare(step, clearance.edited)
            await self._gate.clear(step, action, self._describer(reply), covered=True)
            notes.append(f"The person changed the call to: {_spelt_out(Call(step.tool, step.arguments))}")
        step.approved_by, step.text = clearance.by, "\n".join(notes)
        return action, clearance

    def _describer(self, reply: _Reply) -> Callable[[], Awaitable[tuple[str, ...]]]:
        async def describe() -> tuple[str, ...]:
            reply.shown = [await self._summary_ahead(call) for call in reply.upcoming]
            return tuple(reply.shown)

        return describe

    async def _summary_ahead(self, call: Call) -> str:
        """A later step's target may not exist yet. Then the call itself is shown."""
        with suppress(LiguiError, TimeoutError):
            async with asyncio.timeout(_PREVIEW_TIMEOUT):
                action = await self._resolve(call.tool, _parse(call.tool, call.arguments))
                if not action.diff:
                    return action.summary
        return _spelt_out(call)

    async def _send(self, step: Step, action: Action) -> Result:
        caller = self.caller
        acts = action.effect is not Effect.LOOK
        if acts and caller.records and caller.observes:
            step.before = step.before or await action.preview()
        for text, place in action.typed:
            for name in caller.secrets.named_in(text):
                caller.secrets.bind(name, place)
        caller.has_read_outside |= action.reads_outside
        step.delivery = Delivery.UNKNOWN if acts else Delivery.NOT_SENT
        caller.events.emit(StepStarted(replace(step)))
        if caller.control.stopped:  # As when that event could not be recorded. The guard then sends nothing.
            step.delivery = Delivery.NOT_SENT
        try:
            is_input = acts and action.place is not None and caller.kind != "person"
            result = await caller.control.guard(action.send(caller.secrets.fill), is_input=is_input)
        except ToolError as error:
            step.delivery = error.delivery
            raise
        step.delivery = Delivery.SENT if acts else Delivery.NOT_SENT
        result = await caller.control.guard(action.observe(result))
        step.picture, step.changed = result.picture, result.changed
        step.place_after, step.seen = result.place, tuple(result.seen)
        return result

    async def _fail(self, step: Step, error: BaseException) -> None:
        step.outcome, step.text = _outcome_of(error), _explained(error)
        if step.delivery is not Delivery.NOT_SENT:
            step.text += _DELIVERY_NOTES[step.delivery]
        if isinstance(error, LiguiError):
            error.args = self.caller.secrets.redact(error.args)
        if isinstance(error, ToolError):
            error.delivery = step.delivery
        for toolset in self.toolsets:
            with suppress(Exception):  # The surface may be the very thing that broke.
                await toolset.release()


_DELIVERY_NOTES = {
    Delivery.SENT: " The action was sent.",
    Delivery.UNKNOWN: " Whether it took effect is unknown: look before doing it again.",
}


def _outcome_of(error: BaseException) -> Outcome:
    match error:
        case Refusal():
            return error.outcome
        case NobodyToAsk():
            return Outcome.NEEDS_APPROVAL
        case Halted() | asyncio.CancelledError():
            return Outcome.HALTED
    return Outcome.FAILED


def _explained(error: BaseException) -> str:
    if isinstance(error, asyncio.CancelledError):
        return "Interrupted."
    return str(error) if isinstance(error, LiguiError) else f"{type(error).__name__}: {error}"


def _parse(tool: str, arguments: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(arguments, dict):
        return arguments
    try:
        parsed = from_json(arguments or "{}")
    except ValueError as error:
        raise BadArguments(f"The arguments for {tool} are not valid JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise BadArguments(f"The arguments for {tool} must be a JSON object.")
    return parsed


def _spelt_out(call: Call) -> str:
    try:
        arguments: object = _parse(call.tool, call.arguments)
    except BadArguments:
        arguments = call.arguments
    return f"{call.tool} {json.dumps(arguments, ensure_ascii=False, default=str)}"
