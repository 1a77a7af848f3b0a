"""Copies of the history with its images where a model can take them. The history itself never changes."""

from dataclasses import replace
from typing import Any

from pydantic_ai.messages import BinaryContent, ImageUrl, ModelMessage, ModelRequest, ToolReturnPart, UserPromptPart

LEFT_OUT = "[An image was here. This model cannot see images.]"


def without_images(messages: list[ModelMessage]) -> list[ModelMessage]:
    def blinded(part: Any) -> Any:
        if not _images(part):
            return part
        return _holding(part, [LEFT_OUT if _is_image(item) else item for item in _items(part)])

    return [
        replace(message, parts=list(map(blinded, message.parts))) if isinstance(message, ModelRequest) else message
        for message in messages
    ]


def images_after_results(messages: list[ModelMessage]) -> list[ModelMessage]:
    """Chat takes images only from the user. The library moves them too, but turns the text left behind into JSON."""
    return [_split(message) if isinstance(message, ModelRequest) else message for message in messages]


def _split(request: ModelRequest) -> ModelRequest:
    results, pictures, others = [], [], []
    for part in request.parts:
        if not isinstance(part, ToolReturnPart):
            others.append(part)
        elif images := _images(part):
            results.append(_holding(part, [item for item in _items(part) if not _is_image(item)]))
            pictures.append(UserPromptPart([f"The image that call {part.tool_call_id} returned:", *images]))
        else:
            results.append(part)
    return replace(request, parts=[*results, *pictures, *others]) if pictures else request


def _items(part: Any) -> list[Any]:
    return list(part.content) if isinstance(part.content, list | tuple) else [part.content]


def _images(part: Any) -> list[Any]:
    return list(filter(_is_image, _items(part))) if isinstance(part, ToolReturnPart | UserPromptPart) else []


def _is_image(item: object) -> bool:
    return isinstance(item, ImageUrl) or (isinstance(item, BinaryContent) and item.is_image)


def _holding(part: Any, items: list[Any]) -> Any:
    return replace(part, content="\n".join(items) if all(isinstance(item, str) for item in items) else items)
