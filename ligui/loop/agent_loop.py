"""The agent loop: ask the model, run its calls, give it the results, until something ends the turn."""

import asyncio

from ligui.core.errors import Halted
from ligui.core.events import Event, Outcome, RunFinished, Status, Steered, Step, StepFinished
from ligui.core.tool import Call, Effect
from ligui.dispatch.dispatcher import Dispatcher
from ligui.loop.dialogue import Dialogue
from ligui.loop.endings import FINAL_RESULT, GIVE_UP, Endings
from ligui.loop.limits import Limits
from ligui.loop.stuck import STUCK_AT, WARN_AT, Repetition

_MAX_REMINDERS = 2
_WARNING = "You have made the same call {} times with no effect. Do something else, or give up."


class AgentLoop:
    def __init__(self, dialogue: Dialogue, dispatcher: Dispatcher, endings: Endings, limits: Limits) -> None:
        self._dialogue, self._dispatcher, self._endings, self._limits = dialogue, dispatcher, endings, limits
        self._control, self._events = dispatcher.caller.control, dispatcher.caller.events
        self._repetition = Repetition()
        self._done_by_hand: list[str] = []
        self._steps = self._reminders = 0
        self._timed_out = False

    async def run(self) -> RunFinished:
        max_time = self._limits.max_time
        timer = asyncio.get_running_loop().call_later(max_time, self._time_out) if max_time else None
        try:
            with self._events.heard_by(self._hear):
                while True:
                    await self._control.proceed()
                    self._pass_on_news()
                    if ending := self._limits.reached(self._steps, self._dialogue.usage) or await self._step():
                        return ending
        except Halted:
            if self._timed_out:
                return self._limits.out_of_time()
            raise
        finally:
            if timer:
                timer.cancel()

    async def _step(self) -> RunFinished | None:
        reply = await self._control.guard(self._dialogue.next_reply(list(self._dispatcher.tools.values())))
        if not reply.calls:
            return None if self._pass_on_news() else self._conclude(reply.text)
        steps = await self._dispatcher.run(self._runnable(reply.calls))
        self._dialogue.answer(reply.calls, steps, not_run="Not run, because the run had ended.")
        self._steps += len(steps)
        return self._endings.ending or next(filter(None, map(self._judge, steps)), None)

    def _runnable(self, calls: list[Call]) -> list[Call]:
        ends = [position for position, call in enumerate(calls, 1) if call.tool in (GIVE_UP, FINAL_RESULT)]
        return calls[: min([*ends, self._limits.max_steps - self._steps])]

    def _conclude(self, text: str) -> RunFinished | None:
        if ending := self._endings.on_plain_reply(text):
            return ending
        self._reminders += 1
        if self._reminders > _MAX_REMINDERS:
            return RunFinished(Status.FAILED, f"The model gave no usable result. {text}".strip())
        self._dialogue.tell(self._endings.reminder)
        return None

    def _judge(self, step: Step) -> RunFinished | None:
        if step.outcome is Outcome.NEEDS_APPROVAL:
            return RunFinished(Status.NEEDS_INPUT if step.effect is Effect.LOOK else Status.NEEDS_APPROVAL, step.text)
        repeats = 0 if step.outcome in (Outcome.SKIPPED, Outcome.HALTED) else self._repetition.count(step)
        if repeats >= STUCK_AT:
            return RunFinished(Status.STUCK, f"Stuck: tried {repeats} times with no effect: {step.summary}.")
        if repeats >= WARN_AT:
            self._dialogue.tell("Warning: " + _WARNING.format(repeats))
        return None

    def _pass_on_news(self) -> bool:
        news = self._control.take_steering()
        for text in news:
            self._events.emit(Steered(text))
        if self._done_by_hand:
            news.insert(0, f"The person took over and did this: {'; '.join(self._done_by_hand)}. Look again.")
            self._done_by_hand.clear()
        for text in news:
            self._dialogue.tell(text)
        return bool(news)

    def _hear(self, event: Event) -> None:
        if isinstance(event, StepFinished) and event.step.by == "person" and event.step.ok:
            self._done_by_hand.append(event.step.summary)

    def _time_out(self) -> None:
        self._timed_out = not self._control.stopped
        self._control.stop("The time limit was reached.")
