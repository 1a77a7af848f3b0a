"""OpenAI Responses."""

from collections.abc import Iterable, Iterator
from typing import Any

from ligui.testing.script import Message, Part, Request, Turn
from ligui.testing.wire.rules import SIGNATURE, Json, Tokens, blocks, count_image_url, require

KEY_HEADER = "authorization"


def read(body: Json, path: str) -> Request:
    system = [body.get("instructions") or ""]
    messages: list[Message] = []
    for item in body["input"]:
        kind = item.get("type", "message")
        content = blocks(item.get("output") if kind == "function_call_output" else item.get("content"))
        texts = [block["text"] for block in content if "text" in block]
        images = sum(count_image_url(block["image_url"]) for block in content if block["type"] == "input_image")
        if item.get("role") in ("system", "developer"):
            system += texts
        elif kind == "function_call_output":
            messages.append(Message("user", images=images, results=[(item["call_id"], "\n".join(texts))]))
        elif item.get("role") == "user":
            messages.append(Message("user", texts, images))
        else:
            if not messages or messages[-1].role != "assistant":
                messages.append(Message("assistant"))
            _add_output(messages[-1], item, texts)
    schemas = {tool["name"]: tool["parameters"] for tool in body.get("tools", [])}
    return Request(body["model"], "\n".join(filter(None, system)), messages, schemas)


def _add_output(message: Message, item: Json, texts: list[str]) -> None:
    if item.get("type") == "reasoning":
        require(item.get("encrypted_content") == SIGNATURE, "Items are not stored: pass encrypted_content back.")
        message.reasoning = True
    elif item.get("type") == "function_call":
        message.calls.append(item["call_id"])
    else:
        message.texts += texts


def stream(request: Request, turn: Turn, tokens: Tokens) -> Iterator[Json | str]:
    response = {"id": "resp_1", "object": "response", "created_at": 1_800_000_000, "model": request.model}
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    output = []
    for index, part in enumerate(turn.parts):
        started, delta, ended = _item(part, "".join(turn.pieces(part)))
        at = {"output_index": index, "item_id": started["id"], "content_index": 0, "summary_index": 0}
        yield {"type": "response.output_item.added", "item": started} | at
        yield from ({"type": f"response.{delta}.delta", "delta": piece} | at for piece in turn.pieces(part))
        turn.break_after(part)
        output.append(started | ended)
        yield {"type": "response.output_item.done", "item": output[-1]} | at
    usage = {
        "input_tokens": tokens.input,
        "input_tokens_details": {"cached_tokens": tokens.cached},
        "output_tokens": tokens.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": tokens.input + tokens.output,
    }
    status, details = (
        ("incomplete", {"reason": "max_output_tokens"}) if turn.ending == "length" else ("completed", None)
    )
    ending = {"status": status, "incomplete_details": details, "output": output, "usage": usage}
    yield {"type": f"response.{status}", "response": response | ending}


def whole(frames: Iterable[Any]) -> Json:
    """The answer to a request that does not stream."""
    *_, last = frames
    return dict(last["response"])


def _item(part: Part, content: str) -> tuple[Json, str, Json]:
    """The item as it starts, the name of its delta events, and what it holds in the end."""
    if part.kind == "call":
        call = {"type": "function_call", "id": f"fc_{part.id}", "call_id": part.id, "name": part.tool, "arguments": ""}
        return call, "function_call_arguments", {"arguments": content}
    if part.kind == "thinking":
        ended = {"summary": [{"type": "summary_text", "text": content}], "encrypted_content": SIGNATURE}
        return {"type": "reasoning", "id": f"rs_{part.id}", "summary": []}, "reasoning_summary_text", ended
    message = {"type": "message", "id": f"msg_{part.id}", "role": "assistant", "content": []}
    return message, "output_text", {"content": [{"type": "output_text", "text": content, "annotations": []}]}


def error(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"type": "error", "error": {"message": message, "type": kind, "code": kind}}
