"""A client's calls, one at a time through the Dispatcher.

An older client is asked for an approval in the middle of its call. A newer one gets the question as the call's
result, and calls again with the answer. Either way the action that was shown waits here, and is the one sent.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from ligui.core.approval import Decision, Proposal, Verdict
from ligui.core.caller import Caller
from ligui.core.errors import NobodyToAsk
from ligui.core.events import Outcome, Step
from ligui.core.tool import Call, Toolset
from ligui.dispatch.dispatcher import Dispatcher
from ligui.dispatch.policy import Policy
from ligui.serve.approval import NO_ELICITATION, can_ask, decision_in, form_for
from ligui.serve.recording import Recording

PATIENCE = 30.0
"""Seconds that a call waits behind a question which its client may have dropped."""

_KEY = "approval"


@dataclass
class _Exchange:
    call: Call
    context: ServerRequestContext
    work: "asyncio.Task[list[Step]]" = field(init=False)
    asked: "asyncio.Future[Proposal]" = field(default_factory=asyncio.Future)
    answered: "asyncio.Future[Decision]" = field(default_factory=asyncio.Future)


class Calls:
    def __init__(self, toolsets: list[Toolset], caller: Caller, policy: Policy) -> None:
        self.dispatcher = Dispatcher(toolsets, caller, policy, self._approve)
        self.recording = Recording(caller)
        self._turn = asyncio.Lock()
        self._current: _Exchange
        self._waiting: dict[str, _Exchange] = {}

    async def handle(
        self, context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> Step | types.InputRequiredResult:
        call = Call(params.name, params.arguments or {})
        if params.request_state is None:
            return await self._follow(await self._begin(call, context))
        exchange = self._waiting.get(params.request_state)
        if exchange is None or exchange.call != call:
            text = "Not sent: that approval has expired, was used, or is for another call."
            return Step(number=0, tool=call.tool, outcome=Outcome.TIMEOUT, text=text)
        del self._waiting[params.request_state]
        exchange.asked = asyncio.Future()
        exchange.answered.set_result(decision_in((params.input_responses or {}).get(_KEY)))
        return await self._follow(exchange)

    async def _begin(self, call: Call, context: ServerRequestContext) -> _Exchange:
        while not await self._take_turn():
            while self._waiting:
                self._waiting.popitem()[1].answered.set_result(Decision(Verdict.TIMEOUT, by="nobody"))
        self._current = exchange = _Exchange(call, context)
        exchange.work = asyncio.create_task(self._recorded(call, context))
        exchange.work.add_done_callback(lambda _: self._turn.release())
        return exchange

    async def _recorded(self, call: Call, context: ServerRequestContext) -> list[Step]:
        introduction = context.session.client_params
        async with self.recording.call(introduction.client_info.name if introduction else "a client"):
            return await self.dispatcher.run([call])

    async def _take_turn(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                return await self._turn.acquire()
        return False

    async def _follow(self, exchange: _Exchange) -> Step | types.InputRequiredResult:
        either: list[asyncio.Future[Any]] = [exchange.work, exchange.asked]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            exchange.work.cancel()
            raise
        if exchange.work.done():
            return exchange.work.result()[0]
        proposal = exchange.asked.result()
        question = types.ElicitRequest(params=form_for(proposal))
        return types.InputRequiredResult(input_requests={_KEY: question}, request_state=proposal.id)

    async def _approve(self, proposal: Proposal) -> Decision:
        exchange = self._current
        context = exchange.context
        if not can_ask(context):
            raise NobodyToAsk(NO_ELICITATION)
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            form = form_for(proposal)
            try:
                answer = await context.session.elicit_form(form.message, form.requested_schema, context.request_id)
            except MCPError:
                raise NobodyToAsk(NO_ELICITATION) from None
            return decision_in(answer)
        exchange.answered = asyncio.Future()
        self._waiting[proposal.id] = exchange
        exchange.asked.set_result(proposal)
        try:
            return await asyncio.shield(exchange.answered)
        finally:
            self._waiting.pop(proposal.id, None)
