"""Whole runs through the real provider clients, on each protocol."""

import pytest

import ligui
from ligui.core.errors import MissingCredential
from ligui.testing import call, cut_off, http_error
from tests.support.basics import need


@pytest.fixture
def notes():
    return []


@pytest.fixture
def agent(notes):
    def note(text: str) -> str:
        """Write a note."""
        notes.append(text)
        return f"Noted {text}"

    with ligui.Agent(tools=[note], approval="auto") as agent:
        yield agent


def test_three_turns_with_a_service_that_demands_its_reasoning_back(serve_model, api, agent, notes):
    server = serve_model([call("note", text="一"), call("note", text="二"), "Both noted."], api, reasons=True)
    run = agent.run("Take two notes")
    assert (run.status, run.answer, notes, server.refusals) == ("done", "Both noted.", ["一", "二"], [])
    assert (run.usage.requests, run.usage.cost) == (3, None)


def test_half_a_reply_is_never_acted_on(serve_model, api, agent, notes, quick_retries):
    half = cut_off([call("note", text="whole call of half a reply"), call("note", text="second")])
    serve_model([half, http_error(529), call("note", text="once"), "Done."], api)
    assert (agent.run("Take a note").status, notes) == ("done", ["once"])


def test_bad_arguments_go_back_to_the_model(serve_model, api, agent, notes):
    bad = call("note", txt="x") if api == "google-generative-ai" else call("note", '{"text": "x')
    server = serve_model([[bad, call("note", text="skipped")], "I could not."], api)
    assert (agent.run("Take a note").status, notes) == ("done", [])
    assert server.requests[1].results[0].startswith("Error")


def test_a_conversation_goes_on_after_a_failed_run(serve_model, api, agent):
    serve_model([call("note", text="a"), http_error(400, "No."), "Recovered."], api)
    assert [agent.run(task).status for task in ("Take a note", "Try again")] == ["failed", "done"]


def test_no_key_fails_before_anything_starts(agent, home):
    with pytest.raises(MissingCredential, match="DEEPSEEK_API_KEY"):
        agent.run("Take a note")
    assert not (home / "ligui-runs").exists()


def test_every_tool_schema_is_accepted(serve_model, api, tmp_path, desktop):
    server = serve_model(["Nothing to do."], api)
    tools = ["computer", "browser", "memory", "skills", "files", "shell"]
    with ligui.Agent(tools=tools, desktop=desktop, workspace=tmp_path) as agent:
        assert (agent.run("Say hello").status, server.refusals) == ("done", [])
    assert {"computer", "browser_click", "create_entities", "skill"} <= set(server.requests[0].tools)


@pytest.fixture(scope="module")
def desktop():
    need("Xvfb")
    with ligui.Desktop.virtual() as desktop:
        yield desktop


def test_a_switch_to_a_text_only_model_after_a_screenshot(serve_model, api, desktop):
    server = serve_model(
        [call("computer", action="screenshot"), "I see it.", call("computer", action="windows"), "Still here."], api
    )
    with ligui.Agent(tools=["computer"], desktop=desktop) as agent:
        assert agent.run("Look").status == "done"
        agent.model = "local/blind"
        assert agent.run("Go on").answer == "Still here."
    assert [request.images for request in server.requests] == [0, 1, 0, 0]
