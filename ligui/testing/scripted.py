"""A scripted model in the same process."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Any

from pydantic_ai.exceptions import ModelConnectionError, ModelHTTPError
from pydantic_ai.messages import BinaryContent, ModelMessage, ModelResponse, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, DeltaThinkingPart, DeltaToolCall, FunctionModel

from ligui.models.catalogue import Traits
from ligui.testing.script import Item, Message, Refusal, Request, Script


class ScriptedModel(FunctionModel):
    """For `Agent(model=...)`. Keywords are a model's traits, such as `sees=False` or `price=None`."""

    def __init__(self, script: Iterable[Item], **traits: Any) -> None:
        super().__init__(stream_function=self._stream, model_name="scripted")
        self.ligui_traits = Traits.model_validate({"price": {"input": 0, "output": 0}} | traits)
        self.requests: list[Request] = []
        self._script = Script(script)

    @property
    def system(self) -> str:
        return "testing"

    async def _stream(self, messages: list[ModelMessage], info: AgentInfo) -> AsyncIterator[Any]:
        schemas = {tool.name: tool.parameters_json_schema for tool in info.function_tools}
        request = Request("scripted", info.instructions or "", list(map(_read, messages)), schemas, list(messages))
        self.requests.append(request)
        try:
            # In a thread, so that a function in the script may block.
            turn = await asyncio.to_thread(self._script.answer, request)
        except Refusal as refusal:
            raise ModelHTTPError(refusal.status, self.model_name, str(refusal), headers=refusal.headers) from None
        if not any(part.content or part.tool for part in turn.parts):
            yield ""
        for index, part in enumerate(turn.parts):
            if part.kind == "call":
                yield {index: DeltaToolCall(part.tool, "".join(turn.pieces(part)), tool_call_id=part.id)}
            else:
                for piece in turn.pieces(part):
                    yield piece if part.kind == "text" else {index: DeltaThinkingPart(content=piece)}
        if turn.ending != "whole":
            raise ModelConnectionError(self.model_name, "The reply was cut off.")


def _read(message: ModelMessage) -> Message:
    if isinstance(message, ModelResponse):
        calls = [call.tool_call_id for call in message.tool_calls]
        return Message("assistant", [message.text or ""], calls=calls, reasoning=bool(message.thinking))
    read = Message("user")
    for part in message.parts:
        if isinstance(part, ToolReturnPart | UserPromptPart):
            items = part.content if isinstance(part.content, list | tuple) else [part.content]
            text = "\n".join(str(item) for item in items if not isinstance(item, BinaryContent))
            read.images += sum(isinstance(item, BinaryContent) and item.is_image for item in items)
            if isinstance(part, ToolReturnPart):
                read.results.append((part.tool_call_id, text))
            else:
                read.texts.append(text)
    return read
