"""A limit on the size of files stands in for a full disk: a write stops half-way, and the next one fails."""

import sys
from contextlib import contextmanager

import pytest

import ligui
from ligui.api.workflow_demo import Demo
from ligui.batch.ledger import Ledger
from ligui.core.errors import SetupError, ToolError
from ligui.testing import ScriptedModel, call
from ligui.tools.workspace.files import FilesToolset
from tests.support.batch import orders, received
from tests.support.browser import need_browser
from tests.support.memory import ModelSeat, entity

resource = pytest.importorskip("resource")


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a half-written module.
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.filterwarnings("ignore:This conversation")
def test_no_step_is_sent_that_the_journal_cannot_hold(desk):
    model = ScriptedModel([[call("do", text="fits"), call("do", text="x" * 9000), call("do", text="later")]])
    with room_for(8000):
        run = ligui.Agent(model, [desk], approval="auto").run("Go")
    assert (run.status, desk.sent, len(model.requests)) == ("failed", ["fits"], 1)
    assert "journal.jsonl" in run.answer and "Make room" in run.answer
    kept = ligui.Run.load(run.id)
    assert (kept.status, [step.delivery for step in kept.steps]) == ("failed", ["sent", "not sent"])


def test_no_run_starts_on_a_full_disk_and_the_agent_works_once_there_is_room(desk):
    agent = ligui.Agent(ScriptedModel([call("do", text="a"), "Done."]), [desk], approval="auto")
    with room_for(0), pytest.raises(SetupError, match=r"journal\.jsonl"):
        agent.run("Go")
    assert (agent.run("Go").status, desk.sent) == ("done", ["a"])


def test_a_run_is_done_though_its_conversation_cannot_be_saved():
    with room_for(8000), pytest.warns(UserWarning, match="ligui-conversations"):
        run = ligui.Agent(ScriptedModel(["Done."]), []).run("Go", attach={"notes": "word " * 2000})
    assert run.status == "done"


def test_a_memory_call_is_stored_whole_or_not_at_all(memory):
    memory.create_entities([entity("Before")])
    with room_for(1000), pytest.raises(ToolError, match=r"ligui-memory\.jsonl"):
        memory.create_entities([entity("Fits"), entity("Too long", "x" * 1000)])
    memory.create_entities([entity("After")])
    assert ligui.Memory().read_graph() == {"entities": [entity("Before"), entity("After")], "relations": []}


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    (tmp_path / "old").write_text("kept")
    model = ModelSeat(FilesToolset(tmp_path), approval="auto")
    with room_for(100):
        steps = [model("write_file", path=name, content="x" * 200) for name in ("old", "new")]
    assert ["Cannot write" in step.text for step in steps] == [True, True]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old": "kept"}


def test_no_row_goes_that_the_ledger_cannot_hold_and_results_come_later(tmp_path):
    need_browser()
    out, size = tmp_path / "results.csv", 20_000_000  # The browser inherits the limit, and needs room itself.
    with Demo() as shop:
        results = shop.workflow.batch(orders(2), limit=1, out=out)
        saved = out.read_bytes()
        with room_for(50), pytest.raises(SetupError, match=r"results\.csv.*results are kept"):
            results.save(out)
        assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], saved)

        ledger = Ledger(shop.workflow.name, {}).path
        ledger.write_bytes(ledger.read_bytes().rjust(size - 20))
        with room_for(size), pytest.raises(SetupError, match=ledger.name):
            shop.workflow.batch(orders(2))
        assert received(shop) == {"N0": 1}
        assert shop.workflow.batch(orders(2)).ok
        assert received(shop) == {"N0": 1, "N1": 1}
