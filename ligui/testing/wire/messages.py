"""Anthropic Messages."""

from collections.abc import Iterator

from ligui.testing.script import Message, Part, Request, Turn
from ligui.testing.wire.rules import SIGNATURE, Json, Tokens, blocks, count_image, require

KEY_HEADER = "x-api-key"
_ERRORS = {401: "authentication", 404: "not_found", 429: "rate_limit", 500: "api", 503: "api", 529: "overloaded"}


def read(body: Json, path: str) -> Request:
    require(body.get("max_tokens"), "max_tokens: Field required")
    thinking = body.get("thinking", {})
    require(thinking.get("budget_tokens", 0) < body["max_tokens"], "max_tokens must be greater than budget_tokens.")
    system, tools = blocks(body.get("system")), body.get("tools", [])
    content = [block for item in body["messages"] for block in blocks(item["content"])]
    marks = sum("cache_control" in block for block in [body, *system, *tools, *content])
    require(marks <= 4, "A maximum of 4 blocks with cache_control may be provided.")
    messages = [_message(item["role"], blocks(item["content"])) for item in body["messages"]]
    schemas = {tool["name"]: tool["input_schema"] for tool in tools}
    return Request(body["model"], "\n".join(block["text"] for block in system), messages, schemas)


def _message(role: str, content: list[Json]) -> Message:
    require(content, "Messages must have non-empty content.")
    message = Message("assistant" if role == "assistant" else "user")
    for block in content:
        match block["type"]:
            case "text":
                require(block["text"].strip(), "Text content blocks must be non-empty.")
                message.texts.append(block["text"])
            case "image":
                message.images += count_image(block["source"]["media_type"], block["source"]["data"])
            case "thinking":
                require(block.get("signature") == SIGNATURE, "Invalid signature in thinking block.")
                message.reasoning = True
            case "tool_use":
                require(isinstance(block["input"], dict), "tool_use.input must be an object.")
                message.calls.append(block["id"])
            case "tool_result":
                require(not message.texts, "tool_result blocks must come before any text.")
                inner = _message(role, blocks(block["content"])) if block.get("content") else Message("user")
                message.results.append((block["tool_use_id"], "\n".join(inner.texts)))
                message.images += inner.images
    return message


def stream(request: Request, turn: Turn, tokens: Tokens) -> Iterator[Json | str]:
    usage = {"input_tokens": tokens.input - tokens.cached, "cache_read_input_tokens": tokens.cached, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.model, "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    for index, part in enumerate(turn.parts):
        block, deltas = _block(part, turn.pieces(part))
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        turn.break_after(part)
        yield {"type": "content_block_stop", "index": index}
    reason = "max_tokens" if turn.ending == "length" else "tool_use" if turn.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": tokens.output}}
    yield {"type": "message_stop"}


def _block(part: Part, pieces: list[str]) -> tuple[Json, list[Json]]:
    if part.kind == "call":
        block = {"type": "tool_use", "id": part.id, "name": part.tool, "input": {}}
        return block, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    deltas = [{"type": f"{part.kind}_delta", part.kind: piece} for piece in pieces]
    if part.kind == "text":
        return {"type": "text", "text": ""}, deltas
    signature = {"type": "signature_delta", "signature": SIGNATURE}
    return {"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signature]


def error(status: int, message: str) -> Json:
    return {"type": "error", "error": {"type": f"{_ERRORS.get(status, 'invalid_request')}_error", "message": message}}
