"""One request through pydantic-ai's model layer."""

from collections.abc import Callable, Sequence

from pydantic_ai.direct import model_request_stream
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
from ligui.models.connection import Connection
from ligui.models.images import without_images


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
    async with model_request_stream(
        connection.model,
        messages if sees else without_images(messages),
        model_settings=connection.settings,
        model_request_parameters=parameters,
        instrument=False,
    ) as stream:
        async for event in stream:
            match event:
                case (
                    PartStartEvent(part=TextPart(content=text))
                    | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                ) if text:
                    heard(text, False)
                case (
                    PartStartEvent(part=ThinkingPart(content=thought))
                    | PartDeltaEvent(delta=ThinkingPartDelta(content_delta=thought))
                ) if thought:
                    heard(thought, True)
    return stream.get()


def _definition(tool: Tool) -> ToolDefinition:
    # Strict mode would make the model fill in every optional field.
    return ToolDefinition(
        name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False
    )
