"""What each route puts on the wire."""

import pytest

from ligui.core.errors import ModelError
from ligui.models.choice import open_model
from ligui.models.routes import BUILT_IN, route_named
from ligui.store.settings import read_setting, save_setting
from ligui.testing import ModelServer, call, cut_off
from ligui.testing.server import APIS
from ligui.testing.wire import responses
from tests.models.talk import RESULT, Talk, arguments

KEY = "sk-of-this-route"
SAVE = call("click", name="Save")
each_route = pytest.mark.parametrize("name", [route.name for route in BUILT_IN])


@pytest.fixture
def server():
    with ModelServer([SAVE, SAVE, "Done."], key=KEY, reasons=True) as server:
        yield server


@pytest.fixture
def redirect(server, monkeypatch):
    """Points built-in routes at the server, with wrong keys under the names that the SDKs prefer."""
    for variable in ("GOOGLE_API_KEY", "MOONSHOTAI_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, "sk-of-something-else")

    def point(*names):
        for route in map(route_named, names):
            monkeypatch.setenv(route.key_variable, KEY)
            save_setting(
                "providers", read_setting("providers", {}) | {route.name: {"baseURL": server.url + APIS[route.api]}}
            )

    return point


@each_route
def test_a_route_completes_three_turns_with_images_reasoning_and_a_price(name, server, redirect):
    redirect(name)
    talk = Talk(name)
    replies = [talk.step() for _ in range(3)]
    last = server.requests[2]
    assert (replies[2].text, last.images, last.results, last.model) == (
        "Done.",
        2,
        [RESULT],
        route_named(name).models[0],
    )
    assert [message.reasoning for message in last.messages if message.calls] == [True, True]
    assert talk.client.priced
    assert all(0 < reply.usage.cost < 0.1 for reply in replies)
    assert replies[2].usage.cached_tokens > 0
    assert not {"temperature", "top_p"} & set(last.body)
    assert last.body.get("tool_choice", "auto") in ("auto", {"type": "auto"})


@each_route
def test_no_route_acts_on_half_a_reply(name, server, redirect, quick_retries):
    redirect(name)
    server.play([cut_off(SAVE)] * 3)
    with pytest.raises(ModelError, match="Gave up after 3 tries"):
        Talk(name).step()


@each_route
def test_effort_reaches_the_wire(name, server, redirect):
    redirect(name)
    for effort in (None, "high"):
        Talk(name, effort).step()
    assert [b'"high"' in request.raw.lower() for request in server.requests] == [False, True]


def test_effort_reaches_a_gateway(serve_model, api):
    server = serve_model(["A", "B"], api)
    for effort in (None, "low"):
        Talk(effort=effort).step()
    assert server.requests[0].body != server.requests[1].body


@pytest.mark.parametrize("name", ["deepseek-official", "openai", "google"])
def test_a_conversation_moves_from_claude_to_another_route(name, server, redirect):
    redirect("anthropic", name)
    talk = Talk("anthropic")
    talk.step()
    with ModelServer(["Taken over."], key=KEY) as other:
        save_setting("providers", {name: {"baseURL": other.url + APIS[route_named(name).api]}})
        talk.client = open_model(name)
        assert talk.step().text == "Taken over."
    assert talk.messages[1].parts[0].signature.encode() not in other.requests[0].raw


def test_claude_is_cached_bounded_and_told_to_drop_stale_thinking(server, redirect):
    redirect("anthropic")
    Talk("anthropic").step()
    body = server.requests[0].body
    assert all("cache_control" in marked for marked in (body, body["system"][-1], body["tools"][-1]))
    assert body["max_tokens"] == 32_000
    assert body["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
    assert "thinking-binding" in server.requests[0].headers["anthropic-beta"]
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_claude_through_openrouter_is_cached_and_costs_what_openrouter_says(server, redirect):
    redirect("openrouter")
    usage = Talk("openrouter/anthropic/claude-sonnet-5.5").step().usage
    assert b"cache_control" in server.requests[0].raw
    assert usage.cost == pytest.approx(usage.input_tokens / 1e6)


def test_deepseek_pro_is_sent_no_image(server, redirect):
    redirect("deepseek-official")
    talk = Talk("deepseek-official/deepseek-v4-pro")
    talk.step(), talk.step()
    assert server.requests[1].images == 0


def test_responses_are_not_stored(serve_model):
    server = serve_model(["A"], "openai-responses")
    Talk().step()
    assert server.requests[0].body["store"] is False


def test_a_responses_server_whose_streamed_calls_lose_their_arguments_is_asked_without_streaming(
    serve_model, monkeypatch
):
    stream = responses.stream

    def without_item_ids(*given):
        for frame in stream(*given):
            yield frame | {"item": frame["item"] | {"id": None}} if "item" in frame else frame

    monkeypatch.setattr(responses, "stream", without_item_ids)
    server = serve_model([SAVE, SAVE], "openai-responses")
    assert arguments(Talk().step().calls[0]) == {"name": "Save"}
    assert [bool(request.body.get("stream")) for request in server.requests] == [True, False]


def test_a_keyless_gateway_gets_no_other_routes_key(serve_model, api, monkeypatch):
    for route in BUILT_IN:
        monkeypatch.setenv(route.key_variable, "sk-hosted-service")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "sk-hosted-service")
    server = serve_model(["A"], api)
    server.save_as_default(api, headers={"X-Team": "accounts"})
    Talk().step()
    assert "sk-hosted-service" not in str(server.requests[0].headers)
    assert server.requests[0].headers["x-team"] == "accounts"


def test_a_chat_gateways_quirks_are_settings(serve_model):
    server = serve_model(["A", cut_off("Short.")])
    save_setting("models", {"local/*": {"max_tokens": 77}})
    Talk().step()
    save_setting(
        "models", {"local/*": {"max_tokens": 77, "max_tokens_field": "max_completion_tokens", "finish_reason": False}}
    )
    assert Talk().step().text == "Short."
    assert [(r.body.get("max_tokens"), r.body.get("max_completion_tokens")) for r in server.requests] == [
        (77, None),
        (None, 77),
    ]


def test_a_gateways_price_is_unknown_until_it_is_set(serve_model):
    server = serve_model([SAVE] * 3)
    server.save_as_default(models=[{"id": "gpt-5.5"}])
    talk = Talk("local")
    assert (talk.client.priced, talk.step().usage.cost) == (False, None)
    save_setting("models", {"local/gpt-5.5": {"price": {"input": 2, "cached": 1, "output": 10}}})
    talk.client = open_model("local")
    used = talk.step().usage
    assert talk.client.priced
    assert used.cost == pytest.approx((2 * used.input_tokens - used.cached_tokens + 10 * used.output_tokens) / 1e6)


def test_any_pydantic_ai_model_plugs_in_with_its_own_settings(server):
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(api_key=KEY, base_url=f"{server.url}/v1")
    talk = Talk(OpenAIChatModel("mine", provider=provider, settings={"temperature": 0.25}))
    talk.step(), talk.step()
    assert (talk.client.name, server.requests[1].body["temperature"], server.requests[1].images) == (
        "openai/mine",
        0.25,
        1,
    )


def test_a_messages_gateway_with_a_small_window_can_think_and_go_uncached(serve_model):
    server = serve_model(["A"], "anthropic-messages")
    save_setting("models", {"local/eye": {"context_window": 16_000, "cache": False}})
    assert Talk(effort="high").step().text == "A"
    assert server.requests[0].body["max_tokens"] == 4000
    assert b"cache_control" not in server.requests[0].raw
