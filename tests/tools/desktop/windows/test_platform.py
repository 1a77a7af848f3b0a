"""The parts of ligui that are not about the desktop, on Windows."""

import asyncio
import subprocess
import sys

import ligui
from ligui.core.runtime import block
from ligui.testing import ScriptedModel, call
from tests.support.basics import ligui_command

REMEMBER = """
import sys, ligui
with ligui.Memory() as memory:
    for n in range(15):
        memory.add_observations([{"entityName": "厉鬼", "contents": [f"{sys.argv[1]} {n}"]}])
"""
IN_A_KERNEL = """
import ligui
from tests.tools.desktop.windows_mcp.server import COMMAND
with ligui.Desktop() as desktop, ligui.WindowsMCP(command=COMMAND) as eyes:
    print(desktop.status()["backend"], eyes.snapshot().windows[0].title)
"""


def test_processes_share_a_memory(home):
    with ligui.Memory() as memory:
        memory.create_entities([{"name": "厉鬼", "entityType": "Project", "observations": []}])
        writers = [subprocess.Popen([sys.executable, "-c", REMEMBER, name]) for name in "甲乙丙"]
        assert [writer.wait(200) for writer in writers] == [0, 0, 0]
        assert len(memory.read_graph()["entities"][0]["observations"]) == 45


def test_a_run_writes_files_runs_a_shell_and_is_shown_in_utf_8(tmp_path):
    script = [call("write_file", path="厉鬼.txt", content="内容"), call("shell", command="echo from the shell"), "好了"]
    run = ligui.Agent(ScriptedModel(script), ["files", "shell"], approval="auto", workspace=tmp_path).run("写 😀")
    assert [step.ok for step in run.steps] == [True, True] and "from the shell" in run.steps[1].text
    assert (tmp_path / "厉鬼.txt").read_text(encoding="utf-8") == "内容"
    assert "写 😀" in ligui_command("runs", "show", run.id).stdout


def test_playwrights_driver_starts_on_our_loop():
    from playwright.async_api import async_playwright

    async def devices():
        async with asyncio.timeout(120), async_playwright() as playwright:
            return playwright.devices

    assert "Desktop Chrome" in block(devices())


def test_a_kernel_opens_the_desktop_and_an_mcp_child():
    from jupyter_client.manager import run_kernel

    said = []
    with run_kernel(startup_timeout=120) as kernel:
        reply = kernel.execute_interactive(IN_A_KERNEL, timeout=200, output_hook=lambda m: said.append(m["content"]))
    assert reply["content"]["status"] == "ok", reply["content"]
    assert "sendinput 厉鬼.txt - Notepad" in "".join(content.get("text", "") for content in said)


def test_the_self_test_passes():
    from ligui.api.self_test import self_test
    from ligui.tools.desktop.windows.health import checks

    found = [*checks(), *self_test()]
    assert [check for check in found if not (check.works or check.optional)] == []
    assert {"Windows helper", "Self-test: tree", "Self-test: release after a kill"} <= {check.name for check in found}
