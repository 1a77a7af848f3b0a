"""The server must be able to fail a test: each request here is one that a real service refuses."""

import httpx
import pytest

from ligui.testing import ModelServer, call
from ligui.testing.script import ASIDE

USER = {"role": "user", "content": "Go."}
TOOL = {"name": "t", "parameters": {"type": "object"}}
CALLED = {"role": "assistant", "tool_calls": [{"id": "c"}]}
ANSWER = {"role": "tool", "tool_call_id": "c", "content": "ok"}
NO_ITEMS = {"type": "object", "properties": {"at": {"type": "array"}}}
USED = {"type": "tool_use", "id": "c", "input": {}}
CHAT, RESPONSES, MESSAGES = "/v1/chat/completions", "/v1/responses", "/v1/messages"
GEMINI = "/v1beta/models/eye:streamGenerateContent"


def image(data="/9j/4AAQSkZJRgAB"):
    return [{"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{data}"}}]


def post(server, path, **body):
    return httpx.post(server.url + path, json={"model": "eye", "max_tokens": 9, "stream": True} | body, trust_env=False)


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        (CHAT, {"messages": [USER, CALLED, USER]}, "must be answered"),
        (CHAT, {"messages": [USER, ANSWER]}, "answers no call"),
        (CHAT, {"messages": [USER, CALLED, ANSWER | {"content": image()}]}, "only allowed in user"),
        (CHAT, {"messages": [USER | {"content": image("AAAAAAAAAAAAAAAA")}]}, "not valid image/jpeg"),
        (CHAT, {"messages": [USER | {"content": image()}], "model": "blind"}, "does not support image"),
        (CHAT, {"messages": [USER], "tools": [{"function": TOOL | {"parameters": NO_ITEMS}}]}, "without items"),
        (CHAT, {}, "Malformed"),
        (RESPONSES, {"input": [USER, {"type": "reasoning", "id": "rs"}, USER]}, "encrypted_content"),
        (RESPONSES, {"input": [USER, {"type": "function_call", "call_id": "c"}, USER]}, "must be answered"),
        (RESPONSES, {"input": [USER], "tools": [TOOL | {"name": "a.b"}]}, "Invalid tool name"),
        (MESSAGES, {"messages": [USER, {"role": "assistant", "content": [USED]}, USER]}, "must be answered"),
        (MESSAGES, {"messages": [USER, {"role": "assistant", "content": [{"type": "thinking"}]}, USER]}, "signature"),
        (MESSAGES, {"messages": [USER | {"content": ""}]}, "non-empty"),
        (GEMINI, {"contents": [{"role": "user", "parts": []}]}, "must not be empty"),
    ],
)
def test_refusals(path, body, reason):
    with ModelServer() as server:
        response = post(server, path, **body)
    assert (response.status_code, server.requests) == (400, [])
    assert reason in response.json()["error"]["message"]


def test_reasoning_is_demanded_back_and_asides_do_not_use_up_the_script():
    with ModelServer([call("t")], reasons=True) as server:
        assert ASIDE[:12] in post(server, CHAT, messages=[USER]).text
        stream = post(server, CHAT, messages=[USER], tools=[{"function": TOOL}]).text
        call_id = "call_" + stream.partition('"id": "call_')[2].partition('"')[0]
        history = [USER, CALLED | {"tool_calls": [{"id": call_id}]}, ANSWER | {"tool_call_id": call_id}]
        assert "Reasoning must be passed back" in post(server, CHAT, messages=history).text
