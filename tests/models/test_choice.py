import shutil
import subprocess
import sys

import pytest

from ligui.core.errors import MissingCredential, UsageError
from ligui.core.secrets import Secrets, child_environment
from ligui.models.choice import available_models, open_model
from ligui.models.health import checks
from ligui.models.routes import BUILT_IN, providers_as_data, route_named
from ligui.store.credentials import save_key
from ligui.store.settings import save_setting, settings_path
from tests.models.talk import Talk
from tests.support.basics import REPOSITORY

GATEWAY = {"api": "openai-completions", "baseURL": "http://127.0.0.1:9/v1", "models": [{"id": "eye"}]}


@pytest.mark.parametrize("route", BUILT_IN, ids=lambda route: route.name)
def test_a_missing_key_is_named(route, monkeypatch):
    monkeypatch.setenv(route.key_variable, " ")
    with pytest.raises(MissingCredential, match=f"^MISSING_CREDENTIAL.*{route.key_variable}"):
        open_model(f"{route.name}/{route.models[0]}")


def test_choosing_a_model_imports_no_sdk():
    code = """if True:
        import os, sys
        from ligui.models.choice import open_model
        os.environ["ANTHROPIC_API_KEY"] = "sk-anything"
        print(open_model().name, *{"pydantic_ai", "openai", "anthropic", "httpx", "genai_prices"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["anthropic/claude-sonnet-5-5"]


def test_the_default_is_the_saved_choice_else_the_first_with_a_key(monkeypatch):
    with pytest.raises(MissingCredential, match=r"^MISSING_CREDENTIAL.*DEEPSEEK_API_KEY.*ZAI_API_KEY"):
        open_model()
    assert not checks()[0].works
    monkeypatch.setenv("ZAI_API_KEY", "sk-z")
    assert available_models() == ["zai/glm-5.3-flash", "zai/glm-5.3", "zai/glm-5.2"]
    save_key("DEEPSEEK_API_KEY", "sk-d")
    assert open_model().name == "deepseek-official/deepseek-flash"
    save_setting("model", "zai/glm-next")
    save_setting("effort", "off")
    assert (open_model().name, open_model().effort, open_model(effort="low").effort) == ("zai/glm-next", "off", "low")
    assert checks()[0].works


def test_a_saved_key_outranks_the_environment(serve_model, monkeypatch):
    serve_model(["Hello."], key="sk-saved-key")
    monkeypatch.setenv("LOCAL_API_KEY", "sk-stale-key")
    save_key("LOCAL_API_KEY", "sk-saved-key")
    assert Talk().step().text == "Hello."


def test_keys_of_routes_not_in_use_are_guarded_too(monkeypatch):
    other = GATEWAY | {"apiKeyEnv": "OTHER_PASS", "headers": {"Authorization": "Bearer in-a-header"}}
    save_setting("providers", {"local": GATEWAY, "other": other})
    monkeypatch.setenv("OTHER_PASS", "in-the-environment")
    save_key("GEMINI_API_KEY", "in-the-saved-file")
    open_model("local")
    assert "in-" not in Secrets().redact("in-the-environment in-the-saved-file in-a-header")
    assert "OTHER_PASS" not in child_environment()


@pytest.mark.parametrize(
    ("model", "effort", "message"),
    [
        ("gpt-5.5", None, 'Did you mean "openai/gpt-5.5"'),
        ("antropic/claude", None, 'Did you mean "anthropic"'),
        ("local/eyes", None, 'Did you mean "eye"'),
        ("", None, "route/model"),
        (3, None, "not int"),
        ("local/eye", "hihg", 'Did you mean "high"'),
    ],
)
def test_a_wrong_choice_says_what_to_write(model, effort, message):
    save_setting("providers", {"local": GATEWAY})
    with pytest.raises(UsageError, match=message):
        open_model(model, effort)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"api": "openai"}, "line 4.*openai-completions"),
        ({"baseURL": "localhost:8080"}, "line 5.*such as http"),
        ({"baseUrl": "x"}, "baseUrl: no such field"),
        ({"baseURL": None}, "baseURL is empty"),
        ({"api": None}, "needs both api and baseURL"),
        ({"models": []}, "ligui models discover local"),
        ({"apiKeyEnv": "sk-pasted-here"}, "must name a variable"),
        ({"apiKey": "sk-pasted-here"}, "ligui models key"),
        ({"headers": {"X-Team": "厉鬼"}}, "ASCII"),
    ],
)
def test_a_wrong_gateway_is_explained(change, message):
    save_setting("providers", {"local": GATEWAY | change})
    with pytest.raises(UsageError, match=message) as raised:
        open_model("local")
    assert "sk-pasted-here" not in str(raised.value)


def test_a_key_that_cannot_go_in_a_header_is_refused_unshown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-abc\u200bdef")
    with pytest.raises(UsageError, match="OPENAI_API_KEY") as raised:
        open_model("openai")
    assert "sk-abc" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "sees", "space"),
    [
        ("deepseek-official/deepseek-flash", True, "image"),
        ("deepseek-official/deepseek-v4-pro", False, "image"),
        ("openrouter/deepseek/deepseek-v4.1-flash", True, "image"),
        ("openrouter/google/gemini-3.8-flash", True, "grid"),
        ("zai/glm-5.3", False, "image"),
        ("zai/glm-5v-turbo", True, "grid"),
    ],
)
def test_the_catalogue(name, sees, space):
    save_key(route_named(name.partition("/")[0]).key_variable, "sk-x")
    traits = open_model(name).traits
    assert (traits.sees, traits.space) == (sees, space)


def test_settings_override_the_catalogue():
    models = [{"id": "gemini-x", "input": ["text", "image"], "contextWindow": 9000}, {"id": "claude-x"}]
    save_setting("providers", {"local": GATEWAY | {"models": models}})
    save_setting("models", {"local/*": {"max_images": 3}, "local/gemini-x": {"image_edge": 1000}})
    gemini, claude = (open_model(f"local/{model['id']}").traits for model in models)
    assert (gemini.space, gemini.context_window, gemini.max_images, gemini.image_edge) == ("grid", 9000, 3, 1000)
    assert (claude.sees, claude.max_images, claude.image_edge) == (False, 3, 1280)
    assert providers_as_data() == {"local": GATEWAY | {"models": models}}


def test_the_example_routes_load(home, monkeypatch):
    home.mkdir()
    shutil.copy(REPOSITORY / "examples" / "routes.yml", settings_path())
    monkeypatch.setenv("OFFICE_API_KEY", "sk-office")
    assert (open_model().name, open_model().traits.space, open_model().priced) == ("ollama/qwen3-vl:8b", "grid", True)
    assert [open_model(name).traits.sees for name in available_models()] == [True, False, True, True, True]
