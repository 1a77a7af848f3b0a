import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import ligui
from ligui.api.mcp import mounted_servers
from ligui.core.errors import Delivery, ToolError, UsageError
from ligui.core.runtime import block
from ligui.mcp_client.connection import Connection
from ligui.mcp_client.settings import ServerSettings
from ligui.mcp_client.toolset import McpToolset
from ligui.testing import ScriptedModel, call
from tests.support.basics import wait_until
from tests.support.memory import ModelSeat, entity, reference_server

SAMPLE = {"command": sys.executable, "args": [str(Path(__file__).with_name("sample_server.py"))]}


def mount(home, **servers):
    home.mkdir(exist_ok=True)
    (home / "ligui.yml").write_text(json.dumps({"mcp_servers": servers}))


def test_an_agent_uses_the_real_memory_server(home, tmp_path):
    mount(home, notes=reference_server(tmp_path / "notes.jsonl"))
    script = [
        call("mcp__notes__create_entities", entities=[entity("厉鬼", "a ghost")]),
        call("mcp__notes__search_nodes", query="ghost"),
        lambda request: request.results[0],
    ]
    asked = []
    agent = ligui.Agent(model=ScriptedModel(script), tools=["memory"], approval=lambda p: not asked.append(p.tool))
    run = agent.run("Note it")
    agent.close()
    assert json.loads(run.answer)["entities"] == [entity("厉鬼", "a ghost")]
    assert asked == ["mcp__notes__create_entities", "mcp__notes__search_nodes"]
    assert "a ghost" in (tmp_path / "notes.jsonl").read_text(encoding="utf-8")


def test_names_pictures_instructions_and_environment(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "abcdefghijk")
    monkeypatch.setenv("COLOUR", "red")
    toolset = McpToolset("sample", ServerSettings(**SAMPLE, env={"GIVEN": "dark ${COLOUR}"}))
    model = ModelSeat(toolset, approval="auto")
    assert "Ask for the pid first." in model.briefing("")[0]
    (variable,) = [tool.name for tool in toolset.tools if tool.name.startswith("mcp__sample__read_variable_")]
    assert [model(variable, name=name).text for name in ("GIVEN", "SOME_API_KEY")] == ["dark red", "unset"]
    assert model("mcp__sample__picture").picture.size == (1280, 50)
    assert model(variable).outcome == "failed"
    pid = int(model("mcp__sample__pid").text)
    block(toolset.close())
    assert not psutil.pid_exists(pid)


def test_a_dead_server_is_started_again_and_no_call_is_repeated():
    connection = Connection("sample", ServerSettings(**SAMPLE))
    first = int(block(connection.call("pid", {})).text)
    with pytest.raises(ToolError) as death:
        block(connection.call("die", {}))
    assert death.value.delivery is Delivery.UNKNOWN
    second = int(block(connection.call("pid", {})).text)
    psutil.Process(second).kill()
    wait_until(connection._has_exited)
    assert int(block(connection.call("pid", {})).text) not in (first, second)
    connection._settings = ServerSettings(**SAMPLE, timeout=0.1)
    with pytest.raises(ToolError, match=r"no answer within 0\.1 s"):
        block(connection.call("hang", {}))
    block(connection.close())


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"command": sys.executable, "args": ["-c", "raise SystemExit('no licence file')"]}, "no licence file"),
        ({"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"], "timeout": 0.5}, "no answer"),
        ({"command": "no-such-program"}, "did not start"),
        ({"command": "${NOT_SET_ANYWHERE}"}, "NOT_SET_ANYWHERE is not set"),
    ],
)
def test_a_server_that_does_not_start_is_reported_and_left_out(settings, reason):
    toolset = McpToolset("broken", ServerSettings(**settings))
    _, (notice,) = ModelSeat(toolset).briefing("")
    assert reason in notice and not toolset.tools


def test_a_server_over_http_gets_its_headers():
    with subprocess.Popen([sys.executable, *SAMPLE["args"], "http"], stdout=subprocess.PIPE) as server:
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/mcp"
            connection = Connection("web", ServerSettings(url=url, headers={"X-Team": "blue"}))
            assert block(connection.call("header", {"name": "x-team"})).text == "blue"
        finally:
            server.kill()
    with pytest.raises(ToolError, match='"web"'):
        block(connection.call("pid", {}))
    block(connection.close())


@pytest.mark.parametrize(
    ("servers", "reason"),
    [({"a": {}}, "either a command or a url"), ({"a": {"comand": "x"}}, "comand"), ({"a b": SAMPLE}, "named")],
)
def test_wrong_settings_are_explained(home, servers, reason):
    mount(home, **servers)
    with pytest.raises(UsageError, match=reason):
        mounted_servers()
