import json

import pytest

from ligui.core.errors import ModelError
from ligui.models.discovery import served_models
from ligui.models.routes import route_named
from ligui.store.credentials import saved_keys
from ligui.testing import call
from tests.support.basics import ligui_command


def test_a_key_and_a_default_are_saved_and_listed():
    assert "needs ANTHROPIC_API_KEY" in ligui_command("models").stdout
    saved = ligui_command("models", "key", "anthropic", input="sk-piped-in\r\n")
    assert saved_keys() == {"ANTHROPIC_API_KEY": "sk-piped-in"}
    assert ligui_command("models", "default", "anthropic/claude-opus-5-5", "--effort", "low").returncode == 0
    listing = ligui_command("models", "--json").stdout
    assert json.loads(listing)["default"] == "anthropic/claude-opus-5-5"
    assert [route["name"] for route in json.loads(listing)["routes"] if route["key"] == "saved"] == ["anthropic"]
    assert "sk-piped-in" not in listing + saved.stdout
    ligui_command("models", "key", "anthropic", "--remove")
    assert saved_keys() == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("test openai", "MISSING_CREDENTIAL"), ("key openai", "is empty"), ("default opnai/x", '"openai"')],
)
def test_a_wrong_call_exits_with_2(arguments, message):
    done = ligui_command("models", *arguments.split())
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_model_is_tried(serve_model):
    server = serve_model([call("screenshot"), "Green.", "I have no tools."])
    assert "ok    sees images" in ligui_command("models", "test").stdout
    assert server.requests[1].images == 1
    failed = ligui_command("models", "test", "local/blind")
    assert (failed.returncode, "FAIL  calls tools" in failed.stdout) == (1, True)
    assert ligui_command("models", "discover", "local").stdout.split() == ["eye", "blind"]


def test_discovery_speaks_each_protocol(serve_model, api, monkeypatch):
    server = serve_model(api=api, key="sk-local-12345")
    assert served_models(route_named("local")) == ["eye", "blind"]
    monkeypatch.setenv("LOCAL_API_KEY", "sk-wrong-12345")
    with pytest.raises(ModelError, match=r"HTTP 401.*Check the key") as raised:
        served_models(route_named("local"))
    assert "sk-wrong-12345" not in str(raised.value)
    server.close()
    with pytest.raises(ModelError, match="Cannot reach"):
        served_models(route_named("local"))
