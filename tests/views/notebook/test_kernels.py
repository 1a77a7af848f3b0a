"""Approval with no browser: a bare client that sends what VS Code would, on ipykernel 7 and 6, and nbclient."""

import os
import queue
import sys

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from jupyter_client.session import Session

from ligui.testing import call
from tests.support.notebook import (
    PATIENCE,
    PATIENT,
    default_model,
    execute_notebook,
    installed,
    kernel_environment,
    value_of,
)

OLD_KERNEL = ("ipykernel==6.31.0", "nest-asyncio==1.6.0")
WIDGET = "application/vnd.jupyter.widget-view+json"
TOOL = '''
import ligui
sent = []
def send(text: str) -> str:
    """Send a text."""
    sent.append(text)
    return "Sent."
agent = ligui.Agent(tools=[send])
'''
FORMS = ["run = agent.run('Go')", "run = await agent.arun('Go')"]
NO_WIDGET = "_view.WIDGET_WAIT = 0\n"


class Client:
    def __init__(self, manager, client, model):
        self.manager, self.client, self.model = manager, client, model

    def value(self, expression, code=""):
        wanted = {"value": f"__import__('json').dumps({expression})"}
        return value_of(self.client.execute(code, user_expressions=wanted, reply=True, timeout=PATIENCE)["content"])

    def next(self, pick):
        while not (found := pick(self.client.get_iopub_msg(timeout=PATIENCE)["content"])):
            pass
        return found

    def say(self, comm_id, session=None, **content):
        message = {"comm_id": comm_id, "data": {"method": "custom", "content": content}}
        (session or self.client.session).send(self.client.shell_channel.socket, "comm_msg", message)

    def state(self, key):
        return self.next(lambda content: content.get("data", {}).get("content", {}).get("state", {}).get(key))

    def draw(self):
        comm_id = self.next(lambda content: content.get("data", {}).get(WIDGET))["model_id"]
        self.say(comm_id, type="hello")
        return comm_id

    def prompt(self):
        return self.client.get_stdin_msg(timeout=PATIENCE)["content"]

    def statuses(self, count):
        return [self.client.get_shell_msg(timeout=PATIENCE)["content"]["status"] for _ in range(count)]


def old_kernel(folder):
    return [sys.executable, "-m", "pip", "install", "--no-deps", "--upgrade", "--target", folder, *OLD_KERNEL]


@pytest.fixture(scope="module", params=[7, 6])
def shared_kernel(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    environment = kernel_environment(folder)
    if request.param == 6:
        environment["PYTHONPATH"] += os.pathsep + str(installed(OLD_KERNEL[0].replace("==", "-"), old_kernel))
    with default_model(environment) as model:
        manager, client = start_new_kernel(PATIENCE, cwd=str(folder), env=environment)
        kernel = Client(manager, client, model)
        assert kernel.value("ipykernel.version_info[0]", "import ipykernel") == request.param
        yield kernel
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture
def kernel(shared_kernel):
    shared_kernel.value("None", f"{PATIENT}\n{TOOL}")
    with pytest.raises(queue.Empty):
        while True:
            shared_kernel.client.get_iopub_msg(timeout=0)
    shared_kernel.model.play([call("send", text="first"), call("send", text="second"), "Finished."])
    return shared_kernel


@pytest.mark.parametrize("cell", FORMS)
def test_a_click_is_heard_while_the_cell_runs_and_counts_once(kernel, cell):
    kernel.client.execute(cell)
    kernel.client.execute("after = run.status")
    widget = kernel.draw()
    first = kernel.state("request")["id"]
    kernel.say(widget, type="decide", id=first, verdict="approve")
    second = kernel.state("request")["id"]
    kernel.say(widget, type="decide", id=first, verdict="approve")
    kernel.say(widget, type="decide", id=second, verdict="perhaps")
    kernel.say(widget, type="answer", id=second, text="approve")
    kernel.say(widget, Session(key=b"another key"), type="decide", id=second, verdict="approve")
    kernel.say(widget, type="decide", id=second, verdict="reject")
    assert kernel.statuses(2) == ["ok", "ok"]
    assert kernel.value("[sent, after]") == [["first"], "done"]


@pytest.mark.parametrize("cell", FORMS)
def test_with_no_widget_it_asks_through_input(kernel, cell):
    kernel.client.execute(NO_WIDGET + cell)
    assert "first" in kernel.prompt()["prompt"]
    kernel.client.input("y")
    assert "second" in kernel.prompt()["prompt"]
    kernel.client.input("once is enough")
    assert kernel.statuses(1) == ["ok"]
    assert kernel.value("sent") == ["first"]
    assert "once is enough" in kernel.model.requests[-1].latest


def test_a_file_that_changes_while_its_request_waits_is_not_written(kernel, tmp_path):
    kernel.model.play([call("write_file", path="a", content="the model's"), "Finished."])
    kernel.client.execute(f"run = ligui.Agent(tools=['files'], workspace={str(tmp_path)!r}).run('Go')")
    widget = kernel.draw()
    request = kernel.state("request")["id"]
    (tmp_path / "a").write_text("mine")
    kernel.say(widget, type="decide", id=request, verdict="approve")
    assert kernel.statuses(1) == ["ok"]
    assert ("has changed" in kernel.value("run.steps[0].text"), (tmp_path / "a").read_text()) == (True, "mine")


@pytest.mark.parametrize("cell", FORMS)
def test_interrupt_at_the_prompt_stops_the_run(kernel, cell):
    kernel.client.execute(NO_WIDGET + cell, stop_on_error=False)  # Or the next request may be aborted too.
    kernel.prompt()
    kernel.manager.interrupt_kernel()
    assert kernel.statuses(1) == ["error"]
    assert kernel.value("[sent, agent.last_run.status]") == [[], "stopped"]


def test_a_started_run_that_nobody_can_see_ends_as_needs_approval(kernel):
    kernel.client.execute(NO_WIDGET + "run = agent.start('Go')", reply=True, timeout=PATIENCE)
    assert "needs_approval" in kernel.next(lambda c: "text/html" in c.get("data", {}) and c["data"]["text/plain"])
    assert kernel.value("sent") == []


def test_under_nbclient_it_never_waits_and_saves_no_widget(tmp_path):
    cells = [f"{PATIENT}\n{TOOL}", FORMS[0], "print(run.status, sent)", "run.show()"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    with default_model(kernel_environment(tmp_path)) as model:
        model.play([call("send", text="first")])
        executed = execute_notebook(notebook, tmp_path)
    assert executed.cells[2].outputs[0].text == "needs_approval []\n"
    assert all("auto" in executed.cells[index].outputs[0].data["text/html"] for index in (1, 3))
    assert "widget" not in nbformat.writes(executed).replace("WIDGET_WAIT", "")
