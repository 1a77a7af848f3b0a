import asyncio
import threading

import pytest

from ligui.core.errors import ModelError
from ligui.core.events import ModelAsked, ModelReplied, ModelStreamed, Notice
from ligui.core.runtime import block
from ligui.models.choice import open_model
from ligui.models.client import ContextOverflow
from ligui.store.settings import save_setting
from ligui.testing import ScriptedModel, call, cut_off, http_error, thinking
from tests.models.talk import RESULT, Talk, arguments
from tests.support.basics import wait_until

SAVE = call("click", name="Save 厉鬼, and then close the window")


def test_a_tool_call_with_an_image_completes(serve_model, api):
    server = serve_model(
        [["I will save.", SAVE, call("click", name="OK")], "The file is saved now."], api, key="sk-local-12345"
    )
    talk = Talk()
    first, second = talk.step(), talk.step()
    assert [arguments(made)["name"] for made in first.calls] == ["Save 厉鬼, and then close the window", "OK"]
    assert (first.text, second.text, second.calls) == ("I will save.", "The file is saved now.", [])
    request = server.requests[1]
    assert (request.system, request.tools, request.images) == ("Be exact.", ["click"], 2)
    assert [RESULT in result for result in request.results] == [True, True]
    pieces = [event.text for event in talk.heard(ModelStreamed)]
    assert len(pieces) > 2
    assert "".join(pieces) == first.text + second.text
    assert second.usage.input_tokens > second.usage.cached_tokens == first.usage.input_tokens > 0
    assert [event.usage for event in talk.heard(ModelReplied)] == [first.usage, second.usage]


def test_the_scripted_model_plays_the_same_scripts(quick_retries):
    model = ScriptedModel([http_error(503), cut_off(SAVE), [thinking("Hm."), SAVE], lambda request: request.results[0]])
    talk = Talk(model)
    first = talk.step()
    assert (first.thinking, len(first.calls), first.usage.cost) == ("Hm.", 1, 0)
    assert talk.step().text == RESULT
    assert (model.requests[-1].images, model.requests[-1].system, len(talk.heard(Notice))) == (1, "Be exact.", 2)


def test_reasoning_goes_back(serve_model, api):
    server = serve_model([SAVE, SAVE, "Done."], api, reasons=True)
    talk = Talk()
    assert [talk.step().thinking for _ in range(3)] == ["Let me think this over."] * 3
    assert [message.reasoning for message in server.requests[2].messages if message.calls] == [True, True]
    assert "".join(event.text for event in talk.heard(ModelStreamed) if not event.thinking) == "Done."


@pytest.mark.parametrize("by", ["dropped", "error"])
def test_a_broken_stream_is_asked_for_again(serve_model, api, by, quick_retries):
    serve_model([cut_off(["Deleting.", SAVE], by), "Whole."], api)
    talk = Talk()
    reply = talk.step()
    assert (reply.text, reply.calls) == ("Whole.", [])
    assert [len(talk.heard(kind)) for kind in (ModelAsked, Notice, ModelReplied)] == [2, 1, 1]


def test_a_reply_that_met_the_token_limit_is_not_used(serve_model, api):
    serve_model([cut_off(SAVE, "length")], api)
    with pytest.raises(ModelError, match=r"cut off.*max_tokens"):
        Talk().step()


def test_retries_are_ours_shown_and_follow_retry_after(serve_model, api, quick_retries):
    server = serve_model([http_error(429, "Slow down.", retry_after=0.2), http_error(503), "Done."], api)
    talk = Talk()
    assert talk.step().text == "Done."
    first, second = (notice.text for notice in talk.heard(Notice))
    assert first == "local/eye failed (HTTP 429: Slow down). Retry 1 of 2 in 0.2 s."
    assert "503" in second
    assert len(server.requests) == 3


def test_retries_end(serve_model, api, quick_retries):
    server = serve_model([http_error(500)] * 9, api)
    with pytest.raises(ModelError, match="Gave up after 3 tries"):
        Talk().step()
    assert len(server.requests) == 3


def test_a_very_long_wait_is_left_to_the_user(serve_model):
    serve_model([http_error(429, retry_after=3600)])
    with pytest.raises(ModelError, match="wait of 3600 s"):
        Talk().step()


def test_a_wrong_key_fails_at_once_and_is_not_shown(serve_model, api, monkeypatch):
    server = serve_model(["Never."], api, key="sk-the-right-one")
    monkeypatch.setenv("LOCAL_API_KEY", "sk-the-wrong-one")
    with pytest.raises(ModelError, match=r"refused the key.*Check LOCAL_API_KEY") as raised:
        Talk().step()
    assert "sk-the-wrong-one" in server.refusals[0]
    assert "sk-the-wrong-one" not in str(raised.value)
    assert (len(server.refusals), raised.value.__cause__) == (1, None)


def test_a_wrong_model_fails_at_once(serve_model, api):
    server = serve_model(api=api)
    server.save_as_default(api, models=[{"id": "missing"}])
    with pytest.raises(ModelError, match=r"local/missing was not found.*does not exist"):
        Talk("local/missing").step()
    assert len(server.refusals) == 1


def test_a_server_that_is_down_is_named(serve_model, api, quick_retries):
    server = serve_model(api=api)
    server.close()
    with pytest.raises(ModelError, match=f"connection to local/eye at {server.url}"):
        Talk().step()


def test_too_long_a_request_is_its_own_error(serve_model, api):
    serve_model(["Never."], api, context_window=5)
    with pytest.raises(ContextOverflow):
        Talk().step()


def test_a_text_only_model_gets_no_images_and_the_history_keeps_them(serve_model, api):
    server = serve_model([SAVE, "Blind.", "Seeing."], api)
    talk = Talk()
    talk.step()
    for name in ("local/blind", "local/eye"):
        talk.client = open_model(name)
        talk.step()
    assert [request.images for request in server.requests] == [0, 0, 1]
    assert RESULT in server.requests[1].results[0]


def test_a_reply_can_be_cancelled(serve_model, api):
    release = threading.Event()
    server = serve_model([lambda _: release.wait(60) and "Late."], api)
    talk = Talk()

    async def cancel_it():
        task = asyncio.ensure_future(talk.reply())
        await asyncio.to_thread(wait_until, lambda: server.requests)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert block(cancel_it())
    release.set()
    assert not talk.heard(ModelReplied)


def test_a_silent_server_is_given_up(serve_model, api, quick_retries):
    release = threading.Event()
    serve_model([lambda _: release.wait(60) and "Late."] * 3, api)
    save_setting("models", {"local/eye": {"timeout": 0.1}})
    with pytest.raises(ModelError, match="Gave up after 3 tries"):
        Talk().step()
    release.set()
