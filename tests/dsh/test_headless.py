"""The bundle in the real dsh, with no window: a scripted model calls, and real apps show the effect."""

import base64
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from filelock import FileLock
from PIL import Image

import ligui
from ligui.api.workflow_demo import Demo
from ligui.store.credentials import save_key
from ligui.store.settings import save_setting
from ligui.testing import call
from tests.support.basics import REPOSITORY, need, wait_until
from tests.support.browser import need_browser
from tests.support.dsh import succeed

REMEMBER = call("mcp__memory__create_entities", entities=[{"name": "Tea", "entityType": "Note", "observations": ["x"]}])
FORGET = call("mcp__memory__delete_entities", entityNames=["Tea"])
READ = call("mcp__memory__read_graph")


def remembered():
    return [entity["name"] for entity in ligui.Memory().read_graph()["entities"]]


@pytest.fixture
def my_tools(tmp_path, monkeypatch):
    source = """
import os
print("An import that prints")
def add(a: int, b: int):
    "Add two numbers."
    return a + b
def crash():
    os._exit(3)
"""
    (tmp_path / "my_tools.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("my_tools")
    del sys.modules["my_tools"]


def test_a_whole_run(headless, tmp_path, my_tools, site, home):
    need("Xvfb"), need_browser()
    (note := tmp_path / "note.txt").touch()
    ligui.Memory().create_entities([{"name": "User", "entityType": "User", "observations": ["Drinks oolong"]}])
    with Demo() as demo:
        tools = ["computer", "browser", "memory", "skills", demo.workflow, my_tools.add]
        agent = ligui.Agent(tools=tools, approval="auto", secrets={"PIN": "unused"}, instructions="Be brief.")
        headless.install(agent.export_dsh(tmp_path / "bundle"))
        results = headless.run(
            call("computer", action="launch", target=need("mousepad"), args=[str(note)]),
            [call("computer", action="type", text="厉鬼 {{PIN}}"), call("computer", action="key", key="ctrl+s")],
            call("computer", action="snapshot"),
            call("mcp__browser__browser_navigate", url=site.page("<h1>Harbour</h1>")),
            call("mcp__memory__search_nodes", query="oolong"),
            call("skill", name="ligui-computer"),
            call("workflow_enter_order", demo.order),
            call("add", a=2, b=40),
            PIN="4-8-15-16",
            GSETTINGS_BACKEND="memory",
            XDG_CONFIG_HOME=str(tmp_path),
            XDG_DATA_HOME=str(tmp_path),
        )
        assert [order["customer"] for order in demo.orders] == ["Harbour Books"], results
    assert note.read_text(encoding="utf-8") == "厉鬼 4-8-15-16"
    *_, snapshot, page, memory, skill, _, total = results
    assert ("{{PIN}}" in snapshot, "Harbour" in page, "Drinks oolong" in memory, total) == (True, True, True, "42")
    assert (REPOSITORY / "skills/ligui-computer/SKILL.md").read_text("utf-8").strip().splitlines()[-1] in skill
    first, last = headless.requests[0], headless.requests[-1]
    assert first.system.startswith("You are Ligui")
    assert ("Be brief." in first.system, "give_up" in first.system, "Drinks oolong" in first.text) == (
        True,
        False,
        True,
    )
    assert b"4-8-15-16" not in last.raw
    picture = re.search(rb"data:image/\w+;base64,([\w+/=]+)", last.raw)[1]
    assert Image.open(io.BytesIO(base64.b64decode(picture))).size == (1280, 720)
    wait_until(
        lambda: not any(str(home) in " ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"]))
    )


def test_by_default_nothing_changes_where_nobody_can_be_asked(headless):
    headless.install("--tools", "memory")
    shell = call("bash", command="touch by-shell", description="Touch")
    write = call("write", file_path="by-write", content="x")
    results = headless.run(REMEMBER, [FORGET, READ], shell, write, REMEMBER)
    assert ["--approval auto" in result for result in results] == [False, True, False, True, True, True]
    assert "Not run" in results[2]
    assert (remembered(), list(headless.workspace.iterdir())) == (["Tea"], [])


def test_dshs_permission_modes(headless):
    headless.install("--tools", "memory", "--approval", "auto")
    denied, read = headless.run(REMEMBER, READ, DSH_PERMISSION_MODE="read-only")
    assert ("Denied" in denied, "entities" in read, remembered()) == (True, True, [])

    save_setting("policy", {"rules": [{"then": "deny", "tool": "delete_entities"}]})
    headless.install("--approval", "ask")
    write = call("write", file_path="made", content="x")
    results = headless.run(write, REMEMBER, FORGET, DSH_PERMISSION_MODE="danger-full-access")
    assert ("Denied" in results[2], remembered(), (headless.workspace / "made").read_text()) == (True, ["Tea"], "x")


def test_the_bridge_starts_again_after_a_crash(headless, my_tools, tmp_path):
    headless.install(ligui.Agent(tools=[my_tools.crash, my_tools.add], approval="auto").export_dsh(tmp_path / "bundle"))
    crashed, total = headless.run(call("crash"), call("add", a=1, b=2))
    assert ("unknown" in crashed, total) == (True, "3")


def test_on_another_machine(headless, my_tools, tmp_path):
    bundle = ligui.Agent(tools=["memory", my_tools.add], approval="auto").export_dsh(tmp_path / "bundle")
    manifest = json.loads((bundle / "ligui.json").read_bytes())
    (bundle / "ligui.json").write_text(json.dumps(manifest | {"python": str(tmp_path / "gone/python")}))
    (tmp_path / "my_tools.py").unlink()
    options = ("--profile", "headless", "--patch", bundle.rename(tmp_path / "moved 厉鬼") / "cordis.patch.yml")

    (result,) = headless.run(READ, options=options, PATH=str(headless.workspace))
    assert "pip install" in result
    assert headless.requests[0].system.startswith("You are Ligui")

    _, added = headless.run(REMEMBER, call("add", a=1, b=2), options=options, PATH=str(Path(sys.executable).parent))
    assert (remembered(), "PYTHONPATH" in added) == (["Tea"], True)


@pytest.mark.parametrize("api", ["openai-responses", "anthropic-messages"])
def test_a_keyless_gateway_and_a_model_that_cannot_see(headless, api):
    headless.server.save_as_default(api, headers={"X-Token": "t0p-s3cret-value", "X-Team": "blue"})
    headless.install("--tools", "memory", "--model", "local/blind")
    headless.run(READ, LIGUI_LOCAL_X_TOKEN_KEY="from-outside")
    request = headless.requests[0]
    assert (request.headers["x-token"], request.headers["x-team"]) == ("from-outside", "blue")
    assert "cannot see pictures" in request.system


def test_a_saved_key_signs_requests_that_hold_neither_it_nor_a_log(headless, home):
    (home / "ligui.yml").unlink()
    save_key("DEEPSEEK_API_KEY", "saved-in-the-notebook")
    headless.install("--tools", "memory")
    assert re.search(r"- id: session-telemetry-otel\n(  .*\n)*  disabled: true", dumped(headless))
    (keys,) = headless.run(call("read", file_path=str(home / ".credentials.yaml")))
    request = headless.requests[-1]
    assert ("{{DEEPSEEK_API_KEY}}" in keys, b"saved-in-the-notebook" in request.raw) == (True, False)
    assert (request.model, request.headers["x-api-key"]) == ("deepseek-flash", "saved-in-the-notebook")
    assert [field for field in request.body if field.startswith("dsh_")] == []


def dumped(headless):
    return headless.dsh("--profile", "ligui", "--dump-config", DSH_TELEMETRY_DISABLED="").stdout


def test_saved_workflows_skills_and_mounted_servers_need_no_new_install(headless, home):
    headless.install("--tools", "skills", "--approval", "auto")
    with Demo() as demo:
        demo.workflow.save_skill()
    server = {"command": sys.executable, "args": [str(REPOSITORY / "tests/mcp_client/sample_server.py")]}
    save_setting("mcp_servers", {"sample": server})
    (own := home / "skills/ligui-memory").mkdir()
    (own / "SKILL.md").write_text("---\nname: ligui-memory\ndescription: Mine\n---\nMy own rules.\n")
    (skill,) = headless.run(call("skill", name="ligui-memory"))
    tools = headless.requests[0].tools
    assert ("My own rules." in skill, "workflow_enter_order" in tools) == (True, True)
    assert any(name.startswith("mcp__sample__") for name in tools)


@pytest.mark.timeout(900)
def test_dsh_plugin_add(headless, tmp_path):
    programs = Path.home() / ".cache/ligui-tests/pnpm-10.33.0"
    programs.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{programs}.lock"):
        if not (programs / "bin/pnpm").exists():
            shutil.rmtree(programs, ignore_errors=True)
            create = [need("micromamba"), "create", "-y", "-p", programs, "-c", "conda-forge"]
            subprocess.run([*create, "nodejs=24.16.0", "pnpm=10.33.0"], check=True)
    variables = {"PATH": f"{programs / 'bin'}{os.pathsep}{os.environ['PATH']}", "XDG_DATA_HOME": str(tmp_path)}
    variables |= {"npm_config_update_notifier": "false", "npm_config_offline": "true"}

    succeed("export", tmp_path / "bundle", "--tools", "memory")
    headless.dsh("--profile", "ligui", "--from-default-profile", "headless", "--dump-config")
    headless.dsh("plugin", "--profile", "ligui", "add", tmp_path / "bundle", **variables)
    headless.run(REMEMBER)
    assert remembered() == ["Tea"]

    # Our installer takes over from pnpm, and pnpm from it.
    headless.install("--approval", "auto")
    headless.dsh("plugin", "--profile", "ligui", "update", **variables)
    headless.run(FORGET)
    assert remembered() == []
