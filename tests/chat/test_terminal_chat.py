"""`ligui chat` in tmux."""

import re
import threading

from ligui.testing import call, thinking
from tests.support.basics import ligui_command
from tests.support.chat import LIGUI

CHAT = f"{LIGUI} chat --tools files,shell"
READY = "/help commands and keys"


def held(reply):
    """A reply that waits for its event."""
    release = threading.Event()
    return release, lambda _request: release.wait(120) and reply


def test_a_conversation_with_rewind_and_resume(open_terminal, serve_model, tmp_path):
    (tmp_path / "sub").mkdir()
    (notes := tmp_path / "sub/notes.txt").write_text("one\ntwo\n")
    edit = call("edit_file", path="notes.txt", old="two", new="2")
    server = serve_model([[thinking("quiet musing"), "**Hello** there."], edit, "Edited.", "Back again."])
    terminal = open_terminal(f"{CHAT} --cwd sub", rows=20)
    terminal.see(READY)
    terminal.type("你好")
    terminal.press("C-j")
    terminal.enter("line two")
    assert "quiet musing" not in terminal.see("Thought", "Hello there.", "Done", "of context", READY)
    assert server.requests[0].latest == "你好\nline two"
    terminal.type("/det")
    terminal.see("Unfold thinking")
    terminal.press("Tab", "Enter")
    terminal.see("quiet musing", "shown in full")
    terminal.enter("edit it")
    terminal.see("2 - two", "2 + 2", "Approve? ›")
    terminal.enter("y")
    terminal.see("Edited.", "Done", READY)
    assert notes.read_text() == "one\n2\n"
    terminal.press("Escape", "Escape")
    terminal.see("will be restored", "cannot be undone", "Rewind the last turn? ›")
    terminal.enter("y")
    terminal.see("Rewound", "› edit it", READY)
    assert notes.read_text() == "one\ntwo\n"
    terminal.press("C-c")
    terminal.enter("/model")
    terminal.see("2. local/blind", "Model ›")
    terminal.press("Down", "Enter")
    terminal.see("Effort ›")
    terminal.press("Enter")
    terminal.see("Using local/blind", "approval ask · local/blind")
    terminal.enter("/exit")
    text = terminal.see("厉鬼 ligui", "› 你好", "exit=0")
    assert terminal.show("alternate_on") == "0"

    again = open_terminal(f"{CHAT} --no-color {re.search(r'--resume [-0-9a-f]+', text)[0]}")
    again.see("› 你好", "Hello there.", READY)
    again.enter("and now?")
    again.see("Back again.", "Done")
    assert "Hello" in server.requests[-1].text and "Edited." not in server.requests[-1].text
    assert not re.search(r"\x1b\[[\d;]*\b[34][0-8]\b", again.text("-e"))
    again.press("C-d")
    again.see("exit=0")


def test_steering_queueing_and_stopping(open_terminal, serve_model, tmp_path):
    first, slow = held(call("list_files"))
    second, ask = held(call("write_file", path="a", content=""))
    never, stuck = held("Too late.")
    server = serve_model([slow, "Steered.", ask, stuck])
    terminal = open_terminal(CHAT)
    terminal.see(READY)
    terminal.enter("start")
    terminal.see("Thinking")
    terminal.enter("go left")
    terminal.type("then this")
    terminal.press("Tab", "C-p")
    terminal.see("Paused ›")
    terminal.press("Enter")
    terminal.see("steer: go left", "queued: then this")
    first.set()
    terminal.see("› go left", "Steered.", "Done", "› then this", "Thinking")
    assert server.requests[1].latest.endswith("go left")

    terminal.type("y")
    terminal.see("› y")
    second.set()
    terminal.see("Approve? ›")
    terminal.press("Enter")
    terminal.enter("n")
    terminal.see("rejected", "Thinking", "› y")
    assert not (tmp_path / "a").exists()
    terminal.type("ou wait")
    terminal.press("Tab")
    terminal.see("queued: you wait")
    terminal.press("Escape")
    terminal.see("Stopped", "› you wait", READY)
    never.set()
    assert not any("you wait" in request.text for request in server.requests)
    terminal.press("C-z")
    terminal.see("exit=148")
    terminal.enter("fg")
    terminal.see("exit=148", "› you wait", READY)
    terminal.press("C-c", "C-c", "C-c")
    terminal.see("To go on later")


def test_with_no_key_the_prompt_is_kept(open_terminal):
    terminal = open_terminal(CHAT)
    terminal.see("no model has a key")
    terminal.enter("a long prompt")
    terminal.see("MISSING_CREDENTIAL", "› a long prompt")


def test_it_needs_a_terminal():
    result = ligui_command("chat")
    assert (result.returncode, "ligui run" in result.stderr) == (2, True)
