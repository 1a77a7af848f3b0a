"""What every service refuses."""

import base64
import re
from dataclasses import dataclass
from typing import Any

from ligui.testing.script import Message, Refusal, Request

Json = dict[str, Any]
SIGNATURE = base64.b64encode(b"signed by ModelServer").decode()
_MAGIC = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8", "image/webp": b"RIFF", "image/gif": b"GIF8"}


@dataclass(frozen=True)
class Tokens:
    input: int
    cached: int
    output: int


def require(condition: object, message: str) -> None:
    if not condition:
        raise Refusal(message)


def blocks(content: Any) -> list[Json]:
    """Content is a string or a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def count_image(media_type: str, data: str) -> int:
    head = base64.urlsafe_b64decode(data[:16])
    require(media_type in _MAGIC and head.startswith(_MAGIC[media_type]), f"The image is not valid {media_type}.")
    return 1


def count_image_url(url: str) -> int:
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    return count_image(media_type, data)


def check_request(request: Request, reasoned: set[str]) -> None:
    """`reasoned` holds the ids of calls that the server sent with reasoning."""
    require(request.messages and request.messages[-1].role == "user", "The conversation must end with a user turn.")
    for name, schema in request.schemas.items():
        require(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), f"Invalid tool name: {name}")
        require(schema.get("type", "").lower() == "object", f"The schema of {name} must be of type object.")
        require(not {"anyOf", "oneOf", "allOf"} & set(schema), f"The schema of {name} has a union at its top level.")
        _check_arrays(name, schema)
    _check_answers(request.messages)
    for message in request.messages:
        require(
            message.reasoning or reasoned.isdisjoint(message.calls), "Reasoning must be passed back with its calls."
        )


def _check_arrays(name: str, node: Any) -> None:
    if isinstance(node, dict):
        require(node.get("type") != "array" or "items" in node, f"Invalid schema for {name}: array without items.")
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        _check_arrays(name, child)


def _check_answers(messages: list[Message]) -> None:
    waiting: list[str] = []
    for message in messages:
        for call_id, _ in message.results:
            require(call_id in waiting, f"The tool result {call_id} answers no call.")
            waiting.remove(call_id)
        if message.role == "assistant" or not message.results:
            require(not waiting, f"Tool calls must be answered at once: {waiting}")
        waiting += message.calls
    require(not waiting, f"Tool calls must be answered at once: {waiting}")
