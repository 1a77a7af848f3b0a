import json
from dataclasses import replace
from functools import partial
from os.path import basename

import pytest

import ligui
from ligui.api.export import toolsets_of
from ligui.core.caller import Caller
from ligui.core.errors import UsageError
from ligui.core.runtime import block
from ligui.dispatch.dispatcher import Dispatcher
from ligui.export.bundle import files_in
from ligui.export.manifest import read_manifest
from ligui.export.routes import ExportWarning, header_variables
from ligui.models.routes import BUILT_IN
from ligui.store.credentials import save_key
from ligui.store.settings import save_setting
from ligui.store.yaml_files import read_yaml
from tests.support.basics import ligui_command

GATEWAY = {"api": "openai-completions", "baseURL": "http://127.0.0.1:1/v1", "models": [{"id": "eye"}]}
FLOW = "name: {name}\nsteps:\n  - browser.navigate: {{url: 'http://127.0.0.1:1/{path}'}}\n"


def flow(name, path=""):
    return ligui.Workflow.from_yaml(FLOW.format(name=name, path=path))


def rows(bundle):
    return {row.get("id"): row for row in read_yaml(bundle / "cordis.patch.yml")}


def test_the_default_agent_with_no_key(tmp_path):
    bundle = ligui.Agent().export_dsh(tmp_path / "new/bundle")
    wanted = {"package.json", "cordis.patch.yml", "index.js", "client.js", "README.md", "skills/ligui-memory/SKILL.md"}
    assert wanted < set(files_in(bundle))
    names = {tool["name"] for tool in read_manifest(bundle).tools}
    assert {"computer", "mcp__browser__browser_click", "mcp__memory__search_nodes", "save_skill"} < names
    patch = rows(bundle)
    routes = {"deepseek-official": patch["llm-deepseek"]["config"], **patch["llm-pi-ai"]["config"]["providers"]}
    assert routes == {route.name: {"apiKeyEnv": route.key_variable} for route in BUILT_IN}
    assert ("agent-default-model" in patch, "skill" in names) == (False, False)


def test_no_key_or_secret_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "leak-from-environment")
    save_key("GATE_KEY", "leak-from-file")
    headers = {"Authorization": "Bearer leak-in-header", "Cookie": "id=leak-in-cookie"}
    gateways = {"gate": GATEWAY | {"apiKeyEnv": "GATE_KEY", "headers": headers}}
    save_setting("providers", gateways | {"open": GATEWAY | {"baseURL": "http://me:leak-in-url@127.0.0.1:1"}})
    said = "Use leak-declared, leak-from-file or leak-from-environment."
    agent = ligui.Agent(
        "gate/eye", secrets={"pw": ligui.Secret("leak-declared", site="shop.example")}, instructions=said
    )
    with pytest.warns(ExportWarning, match='"open"'):
        bundle = agent.export_dsh(tmp_path / "bundle")
    assert b"leak-" not in b"".join(files_in(bundle).values())
    assert rows(bundle)["agent-default-model"]["config"] == {"provider": "gate", "model": "eye"}
    assert read_manifest(bundle).agent.secrets["pw"].site == "shop.example"
    assert header_variables()["LIGUI_GATE_COOKIE_KEY"] == "id=leak-in-cookie"


def test_a_workflow_that_spells_a_secret_is_refused(tmp_path):
    with pytest.raises(UsageError, match="holds a secret"):
        ligui.Agent(tools=[flow("log-in", "hunter2")], secrets={"pw": "hunter2"}).export_dsh(tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def in_a_cell():
    namespace = {"__name__": "__main__"}
    exec("def total(a: int): return a", namespace)
    return namespace["total"]


@pytest.mark.parametrize("function", [in_a_cell(), partial(basename, p="a key")])
def test_a_function_that_cannot_be_imported_is_refused(tmp_path, function):
    with pytest.raises(UsageError, match="from my_tools import"):
        ligui.Agent(tools=[function]).export_dsh(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_name_that_dsh_has_taken_is_refused(tmp_path, monkeypatch):
    (tmp_path / "clashing.py").write_text("def grep(text: str): ...")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UsageError, match='named "grep"'):
        ligui.Agent(tools=[__import__("clashing").grep]).export_dsh(tmp_path / "bundle")


def test_objects_and_a_policy_come_back_as_they_were(tmp_path):
    policy = replace(ligui.Policy.allowlist(apps="mousepad", sites="*.example"), grant_scope=True)
    with ligui.Browser(profile=None) as browser:
        tools = ["computer", browser, ligui.Memory(tmp_path / "own.jsonl")]
        manifest = read_manifest(ligui.Agent(None, tools, "virtual", policy).export_dsh(tmp_path / "bundle"))
    desktop, browser, memory = toolsets_of(manifest.agent)
    assert (manifest.policy, desktop.kind, browser.profile) == (policy, "virtual", None)
    assert memory.file.path == tmp_path / "own.jsonl"


def test_file_tools_stay_in_the_workspace_that_was_named(tmp_path):
    (tmp_path / "inside.txt").write_text("Within bounds")
    blueprint = read_manifest(ligui.Agent(tools=["files"], workspace=tmp_path).export_dsh(tmp_path / "bundle")).agent
    reading = Dispatcher(toolsets_of(blueprint), Caller()).call("read_file", {"path": "inside.txt"})
    assert "Within bounds" in block(reading).text


def test_an_approval_function_becomes_asking(tmp_path):
    assert read_manifest(ligui.Agent(approval=lambda _: True).export_dsh(tmp_path)).policy.default == "ask"


def test_exporting_again_drops_old_tools_and_keeps_other_files(tmp_path):
    ligui.Agent(tools=[flow("first")]).export_dsh(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    manifest = read_manifest(ligui.Agent(tools=[flow("second")]).export_dsh(tmp_path))
    assert [tool.name for toolset in toolsets_of(manifest.agent) for tool in toolset.tools] == ["workflow_second"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_another_projects_folder_is_left_alone(tmp_path):
    (tmp_path / "package.json").write_text("{}")
    ended = ligui_command("dsh", "export", tmp_path)
    assert (ended.returncode, "empty folder" in ended.stderr, files_in(tmp_path)) == (2, True, {"package.json": b"{}"})


@pytest.mark.parametrize(
    ("change", "says"), [({"version": 2}, "Upgrade ligui"), ({"policy": {"default": "x"}}, "policy")]
)
def test_a_manifest_that_cannot_be_used(tmp_path, change, says):
    path = ligui.Agent(tools=[]).export_dsh(tmp_path) / "ligui.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(UsageError, match=says):
        read_manifest(tmp_path)
