"""What an MCP client does is a run, and can be kept as a workflow."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

import ligui
from ligui.core.caller import Caller
from ligui.core.runtime import block
from ligui.core.tool import Call
from ligui.dispatch.dispatcher import Dispatcher
from ligui.journal.log import runs_folder
from ligui.journal.record import Record, run_folders
from ligui.serve.recording import Recording
from ligui.tools.workspace.files import FilesToolset
from tests.support.basics import ligui_command, wait_until
from tests.support.workflows import FIELDS, form, open_shop


def test_a_job_becomes_a_workflow_while_the_server_still_runs(home, tmp_path, site, browser):
    open_shop(site).pages["/"] = form(FIELDS["customer"], '<label>PIN <input name="pin"></label>')
    arguments = ["-m", "ligui", "mcp", "--tools", "browser", "--approval", "auto", "--secret", "PIN"]
    environment = {"DSH_HOME": str(home), "PIN": "pin-4711"}
    program = StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=tmp_path)
    job = [
        ("navigate", {"url": site.page("<p>Another job")}),
        ("navigate", {"url": site.url + "/"}),
        ("type", {"role": "textbox", "name": "Customer", "text": "Ada"}),
        ("type", {"role": "textbox", "name": "PIN", "text": "{{PIN}}"}),
        ("click", {"role": "button", "name": "Save"}),
    ]
    keep = ["workflow", "last", "--steps", "2-", "--param", "customer=Ada", "-o", tmp_path / "order.yaml"]

    async def converse():
        async with Client(program) as client:
            await client.list_tools()
            assert not run_folders()
            for tool, given in job:
                assert not (await client.call_tool(f"browser_{tool}", given)).is_error
            assert Record.load("last").status == "running"
            return await asyncio.to_thread(ligui_command, *keep)

    kept = block(converse())
    assert kept.returncode == 0, kept.stderr
    run = ligui.Run.load("last")
    assert (run.status, len(run.steps)) == ("done", 5) and "Order 101 saved" in run.report()
    assert not any(b"pin-4711" in file.read_bytes() for file in run_folders()[0].iterdir())
    flow = ligui.Workflow.load(tmp_path / "order.yaml")
    assert flow.to_yaml().count("navigate") == 1
    assert flow.run(customer="Bo", secrets={"PIN": "pin-0815"}, browser=browser).status == "done"
    assert site.posts[-1] == {"customer": "Bo", "pin": "pin-0815"}


@pytest.fixture
def call(home, tmp_path):
    caller = Caller.model()
    dispatcher, recording = Dispatcher([FilesToolset(tmp_path)], caller), Recording(caller)

    async def call(tool="list_files", **arguments):
        async with recording.call("a test"):
            return (await dispatcher.run([Call(tool, arguments)]))[0]

    yield lambda *tool, **arguments: block(call(*tool, **arguments))
    block(recording.close())


def test_a_rest_or_too_many_calls_end_a_run_and_the_next_call_begins_one(call, monkeypatch):
    monkeypatch.setattr("ligui.serve.recording.LONGEST", 2)
    call(), call()
    monkeypatch.setattr("ligui.serve.recording.REST", 0)
    call()
    wait_until(lambda: Record.load("last").status == "done")
    call()
    numbers = [[step.number for step in Record.load(folder.name).steps] for folder in run_folders()]
    assert sorted(numbers) == [[1], [1], [1, 2]]


def test_nothing_is_sent_without_a_record(call, tmp_path):
    runs_folder().parent.mkdir(parents=True, exist_ok=True)
    runs_folder().write_text("in the way")
    assert "No step is sent without a record" in call("write_file", path="a.txt", content="a").text
    assert not (tmp_path / "a.txt").exists()
