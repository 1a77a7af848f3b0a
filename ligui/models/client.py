"""One whole reply from a model: streamed, retried and priced."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ligui.core.errors import ModelError
from ligui.core.events import Events, ModelAsked, ModelReplied, ModelStreamed, Notice, Usage
from ligui.core.tool import Call, Tool
from ligui.models.catalogue import Traits
from ligui.models.connection import Connection
from ligui.models.failures import ContextOverflow, Transient, failure
from ligui.models.prices import listed_cost, own_cost
from ligui.models.routes import Route

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage, ModelResponse

__all__ = ["ContextOverflow", "ModelClient", "Reply"]

RETRY_WAITS: tuple[float, ...] = (0.5, 1, 2, 4, 8)
LONGEST_WAIT = 120.0


@dataclass(frozen=True)
class Reply:
    response: "ModelResponse"
    """What goes into the history."""
    text: str
    thinking: str
    calls: list[Call]
    usage: Usage


class ModelClient:
    def __init__(
        self,
        name: str,
        effort: str | None,
        traits: Traits,
        connect: Callable[[], Connection],
        vendor: str | None,
        route: Route | None = None,
    ) -> None:
        self.name = name
        self.effort = effort
        self.traits = traits
        self._connect = connect
        self._vendor = vendor
        self._route = route
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._opened = AsyncExitStack()

    def __repr__(self) -> str:
        return f"<ModelClient {self.name}>"

    @cached_property
    def priced(self) -> bool:
        """Whether the cost of a reply will be known."""
        reports_cost = self._vendor == "openrouter"
        return bool(self.traits.price) or reports_cost or self._listed_cost(None) is not None

    async def open(self) -> Connection:
        """Load the SDK, which takes about a second. The first reply does so if nobody has."""
        async with self._connecting:
            if self._connection is None:
                connection = await asyncio.to_thread(self._load)
                if self._route:  # A model that the user made is theirs to close.
                    await self._opened.enter_async_context(connection.model)
                self._connection = connection
            return self._connection

    async def close(self) -> None:
        self._connection = None
        await self._opened.aclose()

    async def reply(self, system: str, messages: "list[ModelMessage]", tools: Sequence[Tool], events: Events) -> Reply:
        started = time.monotonic()
        response = await self._whole_response(system, messages, tools, events)
        calls = [Call(call.tool_name, call.args or {}, call.tool_call_id) for call in response.tool_calls]
        reply = Reply(response, response.text or "", response.thinking or "", calls, self._usage(response))
        seconds = time.monotonic() - started
        events.emit(ModelReplied(reply.text, reply.thinking, reply.usage, seconds, self.traits.context_window))
        return reply

    async def _whole_response(
        self, system: str, messages: "list[ModelMessage]", tools: Sequence[Tool], events: Events
    ) -> "ModelResponse":
        retries = 0
        while True:
            events.emit(ModelAsked())
            try:
                return self._checked(await self._ask(system, messages, tools, events))
            except Transient as error:
                if retries == len(RETRY_WAITS):
                    raise ModelError(f"{error} Gave up after {retries + 1} tries.") from None
                wait = error.retry_after or RETRY_WAITS[retries] * random.uniform(0.8, 1.2)
                if wait > LONGEST_WAIT:
                    raise ModelError(f"{error} It asks for a wait of {wait:.0f} s. Try again then.") from None
                retries += 1
                events.emit(Notice(f"{error} Retry {retries} of {len(RETRY_WAITS)} in {wait:.1f} s."))
            await asyncio.sleep(wait)

    async def _ask(
        self, system: str, messages: "list[ModelMessage]", tools: Sequence[Tool], events: Events
    ) -> "ModelResponse":
        try:
            connection = await self.open()
            from ligui.models.exchange import exchange

            def heard(text: str, thinking: bool) -> None:
                events.emit(ModelStreamed(text, thinking))

            return await exchange(connection, system, messages, tools, self.traits.sees, heard)
        except Exception as error:
            # A service's own error may quote the key, so only a user's model keeps its cause.
            raise failure(error, self.name, self._route) from (None if self._route else error)

    def _checked(self, response: "ModelResponse") -> "ModelResponse":
        if response.finish_reason == "length":
            raise ModelError(
                f"The reply of {self.name} was cut off at its limit of output tokens, so none of it was used. "
                "Lower the effort, or raise max_tokens under models: in ligui.yml."
            )
        if response.finish_reason == "content_filter":
            raise ModelError(f"{self.name} declined to answer: its content filter stopped the reply.")
        if response.state != "complete" or response.finish_reason == "error":
            raise Transient(f"The reply of {self.name} was cut off, so none of it was used.")
        return response

    def _load(self) -> Connection:
        import ligui.models.exchange  # noqa: F401

        _ = self.priced  # Reads the price list while off the loop thread.
        return self._connect()

    def _usage(self, response: "ModelResponse") -> Usage:
        used = response.usage
        if self.traits.price:
            cost: float | None = own_cost(used, self.traits.price)
        elif self._vendor == "openrouter" and used.cost is not None:
            cost = float(used.cost)
        else:
            cost = self._listed_cost(response) if used.input_tokens else None
        return Usage(1, used.input_tokens, used.cache_read_tokens, used.output_tokens, cost)

    def _listed_cost(self, response: "ModelResponse | None") -> float | None:
        if self._vendor is None:
            return None
        return listed_cost(response.usage if response else None, self._vendor, self.name.partition("/")[2])
