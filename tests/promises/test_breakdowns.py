"""A part dies in the middle of a run's step. The model is told what is known, and nothing is sent again."""

import os
import socket
import sys
import threading

import psutil
import pytest

import ligui
from ligui.store.settings import save_setting
from ligui.testing import ScriptedModel, call
from tests.support.basics import REPOSITORY, need, wait_until
from tests.support.browser import need_browser
from tests.support.memory import entity

REMEMBER = call("create_entities", entities=[entity("Tea")])


@pytest.fixture
def started():
    """The processes that the test has started so far."""
    before = set(psutil.Process().children(recursive=True))
    return lambda: set(psutil.Process().children(recursive=True)) - before


def check(run, memory, saying):
    """The last two steps are the one that was cut off and the one that shows recovery."""
    *_, cut_off, after = ligui.Run.load(run.wait().id).steps
    assert (run.status, cut_off.outcome, after.outcome) == ("done", "failed", "ok")
    told = {"sent": "The action was sent.", "unknown": "look before doing it again"}[cut_off.delivery]
    assert saying in cut_off.text and told in cut_off.text, cut_off.text
    assert memory.read_graph()["entities"] == [entity("Tea")]


def test_the_x_server(started, memory, tmp_path):
    need("Xvfb")
    slow = call("computer", action="launch", target="sh", args=["-c", f"touch {tmp_path}/up; sleep 99"], timeout=60)
    script = [REMEMBER, slow, call("computer", action="screenshot"), "Done."]
    with ligui.Agent(ScriptedModel(script), ["computer", memory], "virtual", approval="auto") as agent:
        run = agent.start("Go")
        wait_until((tmp_path / "up").exists)
        first = started()
        next(process for process in first if process.name() == "Xvfb").kill()
        check(run, memory, "desktop has ended")
        wait_until(lambda: not first & started())


def test_the_browser(started, site, memory):
    need_browser()
    killed = threading.Event()
    site.pages["/orders"] = lambda _: killed.wait(60) and "Saved"
    opening = call("browser_navigate", url=site.url)
    script = [REMEMBER, opening, call("browser_click", role="button", name="Save"), opening, "Done."]
    with ligui.Agent(ScriptedModel(script), ["browser", memory], approval="auto") as agent:
        run = agent.start("Go")
        wait_until(lambda: site.posts)
        next(process for process in started() if "run-driver" in process.parent().cmdline()).kill()
        killed.set()
        check(run, memory, "has crashed")
    assert len(site.posts) == 1


def test_an_mcp_server(memory):
    sample = {"command": sys.executable, "args": [str(REPOSITORY / "tests/mcp_client/sample_server.py")]}
    save_setting("mcp_servers", {"sample": sample})
    script = [REMEMBER, call("mcp__sample__die"), call("mcp__sample__pid"), "Done."]
    with ligui.Agent(ScriptedModel(script), [memory], approval="auto") as agent:
        check(agent.start("Go"), memory, "sample")


def test_the_models_server(serve_model, quick_retries, desk):
    def go_down(_):
        server.close()
        port = int(server.url.rpartition(":")[2])
        for connection in psutil.Process().net_connections():
            if connection.laddr.port == port:
                with socket.socket(fileno=os.dup(connection.fd)) as own:
                    own.shutdown(socket.SHUT_RDWR)
        return call("do", text="never heard")

    server = serve_model([call("do", text="once"), go_down])
    agent = ligui.Agent(tools=[desk], approval="auto")
    run = agent.run("Go")
    assert (run.status, server.url in run.answer) == ("failed", True), run.answer
    serve_model([lambda request: request.text])
    assert "Shows once" in ligui.Agent(tools=[desk]).resume().run("Go on").answer
    assert desk.sent == ["once"]
