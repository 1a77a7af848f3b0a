"""Keeping a history small. Changing an old message voids the provider's cache, so it is done in rare batches."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

MAX_IMAGES = 20

_SNAPSHOT_LINES = re.compile(r"(?:^ *- .*\[ref=\w+\].*\n?)+", re.MULTILINE)
_SHORTEST_SNAPSHOT = 100
_SNAPSHOT_SHARE = 0.25
_MAX_SNAPSHOT_CHARACTERS = 160_000
_KEPT_MESSAGES = 4
_CHARACTERS_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 1500
_PICTURE_GONE = "(An old picture was dropped here.)"
_SNAPSHOT_GONE = "(An old snapshot was dropped here.)\n"


def prune(messages: list[ModelMessage], max_images: int, context_window: int) -> None:
    """Once there are too many screenshots or snapshots, drop all but the last few."""
    max_images = max(1, min(max_images, MAX_IMAGES))
    budget = min(_MAX_SNAPSHOT_CHARACTERS, context_window * _CHARACTERS_PER_TOKEN * _SNAPSHOT_SHARE)
    # Only what can be dropped counts, or a long history would be rewritten at every step.
    old = (item for item in _items(messages[:-_KEPT_MESSAGES], ToolReturnPart) if isinstance(item, str))
    snapshots = sum(len(text) - len(_without_snapshots(text)) for text in old)
    if _image_count(messages) <= max_images and snapshots <= budget:
        return
    for index, message in enumerate(messages[:-_KEPT_MESSAGES]):
        messages[index] = _rewritten(message, ToolReturnPart, snapshots=True)
    # What is left over is attached pictures, or more than a model with a low limit takes.
    surplus = _image_count(messages) - max_images
    for kind in (ToolReturnPart, UserPromptPart):
        for index, message in enumerate(messages[:-1]):
            if surplus <= 0:
                return
            messages[index] = _rewritten(message, kind, snapshots=False)
            surplus -= _image_count([message]) - _image_count([messages[index]])


def without_screenshots(message: ModelMessage) -> ModelMessage:
    return _rewritten(message, ToolReturnPart, snapshots=False)


def estimate_tokens(messages: list[ModelMessage]) -> int:
    characters = sum(len(_text_of(item)) for item in _items(messages))
    return characters // _CHARACTERS_PER_TOKEN + _image_count(messages) * _TOKENS_PER_IMAGE


def transcript(messages: list[ModelMessage], tokens: int) -> str:
    """The history as plain text of about `tokens` at most. If it is longer, its middle is left out."""
    entries = [
        f"[{part.part_kind}] {_without_snapshots(text)}"
        for message in messages
        for part in message.parts
        if part.part_kind != "thinking"
        for text in map(_text_of, _content_of(part))
        if text
    ]
    whole, room = "\n".join(entries), tokens * _CHARACTERS_PER_TOKEN
    return whole if len(whole) <= room else f"{whole[: room // 3]}\n[…]\n{whole[-room * 2 // 3 :]}"


def _rewritten(message: ModelMessage, kind: type[ToolReturnPart | UserPromptPart], *, snapshots: bool) -> ModelMessage:
    def lighter(item: Any) -> Any:
        if isinstance(item, BinaryContent):
            return _PICTURE_GONE
        return _without_snapshots(item) if snapshots and isinstance(item, str) else item

    if not isinstance(message, ModelRequest) or not (snapshots or _image_count([message])):
        return message
    parts: list[Any] = list(message.parts)
    for index, part in enumerate(parts):
        if type(part) is kind:
            items = _content_of(part)
            if (light := list(map(lighter, items))) != items:
                parts[index] = replace(part, content="\n".join(light))
    unchanged = all(new is old for new, old in zip(parts, message.parts, strict=True))
    return message if unchanged else replace(message, parts=parts)


def _without_snapshots(text: str) -> str:
    if "[ref=" not in text:
        return text
    return _SNAPSHOT_LINES.sub(lambda lines: _SNAPSHOT_GONE if len(lines[0]) > _SHORTEST_SNAPSHOT else lines[0], text)


def _content_of(part: Any) -> list[Any]:
    if isinstance(part, ToolCallPart):
        return [f"{part.tool_name} {part.args}"]
    content = getattr(part, "content", "")
    return content if isinstance(content, list) else [content]


def _items(messages: list[ModelMessage], kinds: type | tuple[type, ...] = object) -> Iterator[Any]:
    parts = (part for message in messages for part in message.parts if isinstance(part, kinds))
    return (item for part in parts for item in _content_of(part))


def _text_of(item: Any) -> str:
    return item if isinstance(item, str) else ""


def _image_count(messages: list[ModelMessage]) -> int:
    return sum(isinstance(item, BinaryContent) for item in _items(messages, (ToolReturnPart, UserPromptPart)))
