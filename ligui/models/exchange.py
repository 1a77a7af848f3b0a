"""One request through pydantic-ai's model layer."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ThinkingPartDelta,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from ligui.core.tool import Tool
from ligui.models.connection import Connection, is_a
from ligui.models.images import images_after_results, without_images


async def exchange(
    connection: Connection,
    system: str,
    messages: list[ModelMessage],
    tools: Sequence[Tool],
    sees: bool,
    heard: Callable[[str, bool], None],
) -> ModelResponse:
    """`heard` gets each piece of text as it comes, and whether it is thinking."""
    parameters = ModelRequestParameters(
        function_tools=[_definition(tool) for tool in tools],
        instruction_parts=[InstructionPart(system)] if system else [],
    )
    if not sees:
        messages = without_images(messages)
    elif is_a(connection.model, "OpenAIChatModel"):
        messages = images_after_results(messages)
    options: dict[str, Any] = {
        "model_settings": connection.settings,
        "model_request_parameters": parameters,
        "instrument": False,
    }
    if connection.streams:
        async with model_request_stream(connection.model, messages, **options) as stream:
            async for event in stream:
                _pass_on(event, heard)
        if not _lost_arguments(connection, response := stream.get()):
            return response
        connection.streams = False
    return await model_request(connection.model, messages, **options)


def _pass_on(event: object, heard: Callable[[str, bool], None]) -> None:
    match event:
        case PartStartEvent(part=TextPart() | ThinkingPart() as part) if part.content:
            heard(part.content, isinstance(part, ThinkingPart))
        case PartDeltaEvent(delta=TextPartDelta() | ThinkingPartDelta() as delta) if delta.content_delta:
            heard(delta.content_delta, isinstance(delta, ThinkingPartDelta))


def _lost_arguments(connection: Connection, response: ModelResponse) -> bool:
    """llama-server streams Responses calls without an item id, and their arguments then never arrive."""
    emptied = response.state == "complete" and any(not call.args and not call.id for call in response.tool_calls)
    return emptied and is_a(connection.model, "OpenAIResponsesModel")


def _definition(tool: Tool) -> ToolDefinition:
    # Strict mode would make the model fill in every optional field.
    return ToolDefinition(
        name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False
    )
