"""The history as a model that cannot see gets it."""

from dataclasses import replace
from typing import Any

from pydantic_ai.messages import BinaryContent, ImageUrl, ModelMessage, ModelRequest, ToolReturnPart, UserPromptPart

LEFT_OUT = "[An image was here. This model cannot see images.]"


def without_images(messages: list[ModelMessage]) -> list[ModelMessage]:
    """A copy: a model that sees may take the conversation over again."""
    return [
        replace(message, parts=[_without(part) for part in message.parts])
        if isinstance(message, ModelRequest)
        else message
        for message in messages
    ]


def _without(part: Any) -> Any:
    if not isinstance(part, ToolReturnPart | UserPromptPart):
        return part
    items = list(part.content) if isinstance(part.content, list | tuple) else [part.content]
    if not any(map(_is_image, items)):
        return part
    kept: list[Any] = [LEFT_OUT if _is_image(item) else item for item in items]
    return replace(part, content="\n".join(kept) if all(isinstance(item, str) for item in kept) else kept)


def _is_image(item: object) -> bool:
    return isinstance(item, ImageUrl) or (isinstance(item, BinaryContent) and item.is_image)
