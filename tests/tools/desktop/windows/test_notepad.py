"""An agent's whole task in Notepad."""

import pytest

import ligui
from ligui.testing import ScriptedModel, call
from tests.support.basics import ligui_command, wait_until
from tests.support.desktop import end_app


@pytest.fixture
def notepad(desktop, tmp_path):
    """Opens a new file, and gives a function that reads what is saved in it."""
    windows = []

    def open_file(name):
        path = tmp_path / name
        path.write_text("", encoding="utf-8-sig")
        windows.append(desktop.launch("notepad", [path], timeout=60))
        return lambda: path.read_text(encoding="utf-8-sig")

    yield open_file
    for window in windows:
        end_app(desktop, window)


def write_and_save(text):
    typing = [call("computer", action="type", text=text), call("computer", action="key", key="ctrl+s")]
    return ScriptedModel([call("computer", action="snapshot"), typing, "Saved."])


def test_an_agent_types_and_saves_with_approval(desktop, notepad):
    saved, asked = notepad("便条.txt"), []
    agent = ligui.Agent(write_and_save("厉鬼 was here 😀"), ["computer"], desktop, lambda p: not asked.append(p.action))
    run = agent.run("Write the note and save it")
    assert (run.status, asked) == ("done", ["type", "key"])
    assert wait_until(lambda: saved() == "厉鬼 was here 😀")


def test_a_rejected_step_sends_nothing(desktop, notepad):
    notepad("note.txt")
    ligui.Agent(write_and_save("unwanted"), ["computer"], desktop, lambda proposal: False).run("Write the note")
    assert [element.value for element in desktop.snapshot().elements if element.role == "textbox"] == [""]


def test_a_run_is_kept_and_replayed_in_another_process_with_another_value(desktop, notepad, tmp_path):
    saved = notepad("order.txt")
    run = ligui.Agent(write_and_save("Order for Ada"), ["computer"], desktop, "auto").run("Note Ada's order")
    wait_until(lambda: saved() == "Order for Ada")
    ligui.Workflow.from_run(run, parameters={"customer": "Ada"}).save(tmp_path / "order.yaml")
    end_app(desktop, desktop.active())

    saved = notepad("order.txt")
    desktop.window("move", x=240, y=160)
    replay = ligui_command("replay", tmp_path / "order.yaml", "--param", "customer=博 Bo")
    # Wine's Notepad shows no sign of a save, so only the file can say that it worked.
    assert replay.stdout.startswith(("done", "unverified")), replay.stdout + replay.stderr
    assert wait_until(lambda: saved() == "Order for 博 Bo")
