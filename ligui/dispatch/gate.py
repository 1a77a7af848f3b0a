"""Policy and approval: whether one prepared action may be sent."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ligui.core.approval import Approver, Decision, Proposal, Verdict
from ligui.core.caller import Caller
from ligui.core.errors import Halted, NobodyToAsk, NotApproved
from ligui.core.events import ApprovalAnswered, ApprovalAsked, Outcome, Step
from ligui.core.secrets import placeholder
from ligui.core.tool import Action, Effect
from ligui.dispatch.policy import Policy, grantable_scope

_UNATTENDED = (
    "needs approval, and nobody is here to ask. To run unattended, pass "
    'approval="auto" (--approval auto) or a policy that allows it.'
)
_REPEAT = "The same click was just sent and showed no effect. A slow app may still act on the first."


class Refusal(NotApproved):
    def __init__(self, outcome: Outcome, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome


@dataclass(frozen=True)
class Clearance:
    by: str | None = None
    asked: bool = False
    """Time has passed, or a person's hand has moved, so the target must be checked again."""
    note: str = ""
    edited: dict[str, Any] | None = None
    covers_upcoming: bool = False


class Gate:
    """Lives for one run, as its grants do. With no policy, the calls are the user's own and need no approval."""

    def __init__(self, caller: Caller, policy: Policy | None, approver: Approver | None) -> None:
        self._caller = caller
        self._policy = policy
        self._approver = approver
        self._granted: set[str] = set()
        self._unanswered_click: Step | None = None

    async def clear(
        self, step: Step, action: Action, upcoming: Callable[[], Awaitable[tuple[str, ...]]], *, covered: bool
    ) -> Clearance:
        """`covered` says that the person has already approved this very step."""
        stray_secret = self._stray_secret(action)
        if self._policy is None and not stray_secret:
            return Clearance()
        policy = self._policy or Policy(default="allow")
        verb = step.arguments.get("action")
        ruling = policy.judge(step.tool, verb, action, has_read_outside=self._caller.has_read_outside)
        if ruling == "deny":
            raise Refusal(Outcome.DENIED, f"Denied by the policy, and not sent: {_what(action)}.")
        caution = stray_secret or (_REPEAT if self._repeats(step) else None)
        if ruling == "allow" and not stray_secret:
            return Clearance(None if action.effect is Effect.LOOK else "policy")
        if covered and not caution:
            return Clearance("person", asked=True)
        scope = None if caution else grantable_scope(action)
        if scope in self._granted:
            return Clearance(f"grant for {scope}")
        step.before = await action.preview()
        proposal = Proposal(
            tool=step.tool,
            arguments=step.arguments,
            summary=action.summary,
            effect=action.effect,
            place=action.place,
            picture=step.before,
            mark=action.mark,
            diff=action.diff,
            caution=caution or action.caution,
            scope=scope,
            upcoming=await upcoming(),
        )
        try:
            decision = await self._ask(self._caller.secrets.fit_to_leave(proposal), policy.timeout)
        except NobodyToAsk as nobody:
            if stray_secret:
                raise Refusal(Outcome.DENIED, f"Not sent. {stray_secret}") from None
            raise NobodyToAsk(f"{_what(action)} {str(nobody) or _UNATTENDED}") from None
        return self._follow(decision, proposal)

    def note(self, step: Step) -> None:
        """Learn what came of a step."""
        if step.effect is not Effect.LOOK:
            is_click = "click" in step.tool or step.arguments.get("action") in ("click", "invoke")
            self._unanswered_click = step if is_click and step.changed is False else None

    def _repeats(self, step: Step) -> bool:
        last = self._unanswered_click
        return last is not None and (last.summary, last.place, last.mark) == (
            step.summary,
            step.place,
            step.mark,
        )

    def _stray_secret(self, action: Action) -> str | None:
        secrets = self._caller.secrets
        for text, place in action.typed:
            for name in secrets.named_in(text):
                if not secrets.belongs(name, place):
                    return f"{placeholder(name)} belongs to {secrets.home_of(name)}, but this is {place}."
        return None

    async def _ask(self, proposal: Proposal, timeout: float) -> Decision:
        if self._approver is None:
            raise NobodyToAsk
        control, events = self._caller.control, self._caller.events
        channels = [asyncio.ensure_future(c) for c in (control.answered(proposal.id), self._approver(proposal))]
        decision = Decision(Verdict.STOP, by="nobody")
        try:
            events.emit(ApprovalAsked(proposal))
            first = asyncio.wait(channels, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            answered, _ = await control.guard(first)
            decision = answered.pop().result() if answered else Decision(Verdict.TIMEOUT, by="nobody")
            return decision
        finally:
            for channel in channels:
                channel.cancel()
            events.emit(ApprovalAnswered(proposal.id, decision))

    def _follow(self, decision: Decision, proposal: Proposal) -> Clearance:
        note = f" Their note: {decision.note}" if decision.note else ""
        match decision.verdict:
            case Verdict.STOP:
                self._caller.control.stop()
                raise Halted(f"Stopped by the person.{note}")
            case Verdict.TIMEOUT:
                raise Refusal(Outcome.TIMEOUT, f"The approval timed out, so this was not sent: {proposal}.")
            case Verdict.ALLOW_SCOPE if proposal.scope:
                self._granted.add(proposal.scope)
            case Verdict.APPROVE | Verdict.APPROVE_ALL | Verdict.ALLOW_SCOPE:
                pass
            case _:
                raise Refusal(Outcome.REJECTED, f"The person rejected this, so it was not sent: {proposal}.{note}")
        covers_upcoming = decision.verdict is Verdict.APPROVE_ALL
        return Clearance(decision.by, True, decision.note, decision.arguments, covers_upcoming)


def _what(action: Action) -> str:
    return f"{action.summary} in {action.place}" if action.place and str(action.place) else action.summary
