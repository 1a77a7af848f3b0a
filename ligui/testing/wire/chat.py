"""OpenAI Chat Completions, with the reasoning fields of DeepSeek and OpenRouter."""

from collections.abc import Iterator

from ligui.testing.script import Message, Part, Request, Turn
from ligui.testing.wire.rules import SIGNATURE, Json, Tokens, blocks, count_image_url, require

KEY_HEADER = "authorization"


def read(body: Json, path: str) -> Request:
    system, messages = [], []
    for item in body["messages"]:
        content = blocks(item.get("content"))
        texts = [block["text"] for block in content if block["type"] == "text"]
        images = sum(count_image_url(block["image_url"]["url"]) for block in content if block["type"] == "image_url")
        require(not images or item["role"] == "user", "Images are only allowed in user messages.")
        if item["role"] in ("system", "developer"):
            system += texts
        elif item["role"] == "tool":
            messages.append(Message("user", results=[(item["tool_call_id"], "\n".join(texts))]))
        else:
            calls = [call["id"] for call in item.get("tool_calls", [])]
            require(content or calls, "A message needs content or tool_calls.")
            signed = any(detail.get("signature") == SIGNATURE for detail in item.get("reasoning_details", []))
            reasoning = signed or bool(item.get("reasoning_content"))
            messages.append(Message(item["role"], texts, images, calls, reasoning=reasoning))
    require(body.get("tools") != [], "tools must not be empty.")
    schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", [])}
    return Request(body["model"], "\n".join(system), messages, schemas)


def stream(request: Request, turn: Turn, tokens: Tokens) -> Iterator[Json | str]:
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1_800_000_000, "model": request.model}
    # OpenRouter's model names hold their vendor.
    routed = "/" in request.model

    def chunk(delta: Json, finish: str | None = None) -> Json:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return head | {"choices": choices} | ({"provider": "Scripted"} if routed else {})

    yield chunk({"role": "assistant"})
    for part in turn.parts:
        yield from map(chunk, _deltas(turn, part, routed))
        turn.break_after(part)
    yield chunk({}, "length" if turn.ending == "length" else "tool_calls" if turn.calls else "stop")
    usage = {
        "prompt_tokens": tokens.input,
        "completion_tokens": tokens.output,
        "total_tokens": tokens.input + tokens.output,
        "prompt_tokens_details": {"cached_tokens": tokens.cached},
    }
    yield chunk({}) | {"choices": [], "usage": usage | ({"cost": tokens.input / 1e6} if routed else {})}
    yield "[DONE]"


def _deltas(turn: Turn, part: Part, routed: bool) -> Iterator[Json]:
    pieces = turn.pieces(part)
    if part.kind == "call":
        slot = {"index": turn.calls.index(part)}
        yield {
            "tool_calls": [slot | {"id": part.id, "type": "function", "function": {"name": part.tool, "arguments": ""}}]
        }
        yield from ({"tool_calls": [slot | {"function": {"arguments": piece}}]} for piece in pieces)
    elif part.kind == "thinking" and routed:
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        yield from ({"reasoning": piece, "reasoning_details": [detail | {"text": piece}]} for piece in pieces)
        yield {"reasoning_details": [detail | {"signature": SIGNATURE}]}
    else:
        yield from ({"content" if part.kind == "text" else "reasoning_content": piece} for piece in pieces)


def error(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "code": status}}
