"""One dsh session. Each of its turns is a run of ours: grants last, and keys stay down, no longer than that."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from ligui.core.approval import Decision, Proposal
from ligui.core.caller import Caller
from ligui.core.events import Outcome, Step
from ligui.core.tool import Call, Toolset
from ligui.dispatch.dispatcher import Dispatcher
from ligui.dispatch.policy import Policy
from ligui.dsh.card import Ask, approve_on_card
from ligui.dsh.messages import Position
from ligui.serve.takeover import end_pause_soon


class Conversation:
    def __init__(self, toolsets: Sequence[Toolset], caller: Caller, policy: Policy) -> None:
        self.caller = caller
        self._toolsets = toolsets
        self._policy = policy
        self._turn: int | None = None
        self._changing_turn = asyncio.Lock()
        self._run = AsyncExitStack()
        self._dispatchers: dict[str, Dispatcher] = {}
        self._failed_step: int | None = None
        self._ask: Ask

    async def reach(self, position: Position) -> None:
        """Begins the turn, unless it has begun. After a crash of ours, that happens in the middle of it."""
        self.caller.has_read_outside |= position.read_outside
        async with self._changing_turn:
            if position.turn != self._turn:
                await self._run.aclose()
                self._dispatchers, self._failed_step = {}, None
                self.caller.start_run()
                self._run.enter_context(self.caller.events.heard_by(partial(end_pause_soon, self.caller)))
                await self._run.enter_async_context(Dispatcher(self._toolsets, self.caller).session())
                self._turn = position.turn

    async def end(self, turn: int | None = None) -> None:
        async with self._changing_turn:
            if self._turn is None or turn in (None, self._turn):
                self._turn = None
                await self._run.aclose()

    async def call(self, call: Call, position: Position, mode: str, ask: Ask) -> Step:
        if position.step == self._failed_step:
            text = "Not run, because an earlier call in this reply did not succeed."
            return Step(number=0, tool=call.tool, outcome=Outcome.SKIPPED, text=text)
        if mode not in self._dispatchers:
            self._dispatchers = {mode: Dispatcher(self._toolsets, self.caller, self._policy_in(mode), self._approve)}
        self._ask = ask
        (step,) = await self._dispatchers[mode].run([call])
        self._failed_step = None if step.ok else position.step
        return step

    def _policy_in(self, mode: str) -> Policy:
        """No mode of dsh's lifts what the policy denies."""
        policy = self._policy
        if mode == "read-only":
            return Policy((*Policy.read_only().rules, *(rule for rule in policy.rules if rule.then == "deny")), "deny")
        return replace(policy, default="allow") if mode == "danger-full-access" and policy.default == "ask" else policy

    async def _approve(self, proposal: Proposal) -> Decision:
        return await approve_on_card(self._ask, proposal, grant_scope=self._policy.grant_scope)
