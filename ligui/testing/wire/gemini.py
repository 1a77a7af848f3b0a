"""Google Gemini."""

import json
from collections.abc import Iterator
from typing import Any

from ligui.testing.script import Message, Request, Turn
from ligui.testing.wire.rules import SIGNATURE, Json, Tokens, count_image, require

KEY_HEADER = "x-goog-api-key"
_ERRORS = {401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL"}


def read(body: Json, path: str) -> Request:
    system = "\n".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", []))
    functions = [function for tool in body.get("tools", []) for function in tool["functionDeclarations"]]
    schemas = {
        function["name"]: _either(function, "parametersJsonSchema", "parameters_json_schema") for function in functions
    }
    model = path.rpartition("/")[2].partition(":")[0]
    return Request(model, system, [_message(item["role"], item["parts"]) for item in body["contents"]], schemas)


def _either(node: Json, *spellings: str) -> Any:
    """The service takes both camelCase and snake_case."""
    return next((node[name] for name in spellings if name in node), None)


def _message(role: str, parts: list[Json]) -> Message:
    require(parts, "contents.parts must not be empty.")
    message = Message("assistant" if role == "model" else "user")
    for part in parts:
        if call := part.get("functionCall"):
            message.reasoning |= part.get("thoughtSignature") == SIGNATURE
            message.calls.append(call["id"])
        elif result := part.get("functionResponse"):
            message.results.append((result["id"], "\n".join(map(str, result["response"].values()))))
            message.images += _message(role, result["parts"]).images if result.get("parts") else 0
        elif image := _either(part, "inlineData", "inline_data"):
            message.images += count_image(_either(image, "mimeType", "mime_type"), image["data"])
        elif not part.get("thought"):
            message.texts.append(part["text"])
    return message


def stream(request: Request, turn: Turn, tokens: Tokens) -> Iterator[Json | str]:
    def chunk(part: Json, **ending: str) -> Json:
        candidate = {"content": {"role": "model", "parts": [part]}, "index": 0} | ending
        return {"candidates": [candidate], "modelVersion": request.model, "responseId": "response-1"}

    for part in turn.parts:
        if part.kind == "call":
            signature = {"thoughtSignature": SIGNATURE} if part is turn.calls[0] else {}
            yield chunk(
                {"functionCall": {"id": part.id, "name": part.tool, "args": json.loads(part.content)}} | signature
            )
        else:
            yield from (chunk({"text": piece, "thought": part.kind == "thinking"}) for piece in turn.pieces(part))
        turn.break_after(part)
    usage = {
        "promptTokenCount": tokens.input,
        "cachedContentTokenCount": tokens.cached,
        "candidatesTokenCount": tokens.output,
        "totalTokenCount": tokens.input + tokens.output,
    }
    yield chunk({"text": ""}, finishReason="MAX_TOKENS" if turn.ending == "length" else "STOP") | {
        "usageMetadata": usage
    }


def error(status: int, message: str) -> Json:
    return {
        "error": {
            "code": status,
            "message": message,
            "status": _ERRORS.get(status, "UNAVAILABLE" if status > 500 else "INVALID_ARGUMENT"),
        }
    }
