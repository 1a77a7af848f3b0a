"""`ligui run` and plain scripts, in tmux."""

import json
import re
import shlex
import sys
import threading

import pytest

from ligui.core.approval import APPROVAL_MARK
from ligui.testing import call, thinking
from tests.support.basics import wait_until
from tests.support.browser import need_browser
from tests.support.chat import LIGUI

RUN = f"{LIGUI} run go --tools files,shell"
ASKED = "Approve? ›"


def write(path, content="text\n"):
    return call("write_file", path=path, content=content)


def script(folder, source):
    (folder / "script.py").write_text(f"import ligui\nfrom ligui.testing import *\n{source}", encoding="utf-8")
    return f"{shlex.quote(sys.executable)} script.py"


def test_every_answer_to_an_approval(open_terminal, serve_model, tmp_path):
    secret = call("ask_user", question="The code?", secret=True)
    choice = call("ask_user", question="Which?", choices=["red", "blue"])
    server = serve_model(
        [write("yes"), write("no"), write("noted"), [write("b"), write("c")], write("e"), choice, secret, write("end")]
    )
    terminal = open_terminal(RUN)
    terminal.see('"yes"', "+1 -0", "1 + text", ASKED)
    assert terminal.show("pane_title") == APPROVAL_MARK
    terminal.press("Enter")
    for name, answer in (("yes", "y"), ("no", "n"), ("noted", "yes, but later"), ("b", "all"), ("e", "e")):
        terminal.see(f'│ Create the file "{name}"', ASKED)
        terminal.enter(answer)
    terminal.see("Arguments ›")
    terminal.enter("x")
    terminal.see("not JSON")
    terminal.press("C-u")
    terminal.enter('{"path": "edited", "content": "厉鬼"}')
    terminal.see("2. blue", "Answer ›")
    terminal.enter("2")
    terminal.see("The code?", "Answer ›")
    terminal.type("hunter22")
    assert "hunter22" not in terminal.see("••••••••")
    terminal.press("Enter")
    terminal.see('"end"', ASKED)
    terminal.enter("stop")

    assert "hunter22" not in terminal.see("Stopped", "tokens/s", "exit=1")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b", "c", "edited", "yes"]
    assert (tmp_path / "edited").read_text(encoding="utf-8") == "厉鬼"
    assert "Their note: yes, but later" in server.requests[-1].text
    assert "answered: blue" in server.requests[-1].text
    assert terminal.show("pane_title") != APPROVAL_MARK


def test_typing_ahead_never_approves_and_json_stays_clean(open_terminal, serve_model, tmp_path):
    typed = threading.Event()
    serve_model([lambda _: typed.wait(120) and write("first"), write("second"), write("third"), "Fine."])
    terminal = open_terminal(f"{RUN} --json | cat > result")
    terminal.see("Thinking")
    terminal.type("y\r" * 300 + "y")
    typed.set()
    terminal.see('"first"', ASKED)
    assert not (tmp_path / "first").exists()
    terminal.type("y\ry\ry\r")
    terminal.see('│ Create the file "second"', ASKED)
    terminal.enter("n")
    terminal.see('│ Create the file "third"', ASKED)
    (tmp_path / "third").write_text("Not as it was shown")
    terminal.enter("y")
    terminal.see("exit=0")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "result", "third"]
    assert (tmp_path / "third").read_text() == "Not as it was shown"
    assert json.loads((tmp_path / "result").read_text())["answer"] == "Fine."


def test_escape_codes_and_markup_stay_text(open_terminal, serve_model, tmp_path):
    evil = "\x1b]2;owned\x07\x1b[2J\x1b[?1049h\x9b2J\u202e[red]x[/red]"
    reply = f"{evil} &#27;[2J &#x202e; <b>tag</b> [click](https://example.org/real)\n\n```{evil}\n{evil}\n```"
    (tmp_path / "page").write_text(evil, encoding="utf-8")
    calls = [call("read_file", path="page"), call("ask_user", question=evil, choices=[evil]), write("a", evil)]
    serve_model([[thinking(evil), reply, *calls], evil])
    terminal = open_terminal(RUN)
    terminal.tmux("pipe-pane", f"cat > {shlex.quote(str(tmp_path / 'raw'))}")
    terminal.see("Answer ›")
    terminal.enter("1")
    terminal.see(ASKED)
    assert (terminal.show("pane_title"), terminal.show("alternate_on")) == (APPROVAL_MARK, "0")
    terminal.enter("y")
    terminal.see("Thought", "\\u001b]2;owned", "[red]x[/red]", "<b>tag</b>", "https://example.org/real", "exit=0")
    wait_until(lambda: b"exit=0" in (tmp_path / "raw").read_bytes())
    raw = (tmp_path / "raw").read_text(encoding="utf-8")
    assert [
        code for code in ("\x1b]2;owned", "\x1b[2J", "\x1b[?1049h", "\x9b", "\u202e", "\x07\x1b[2J") if code in raw
    ] == []


def test_pause_steering_and_ctrl_c_in_a_script(open_terminal, tmp_path):
    source = """
def pause(request):
    agent.last_run.pause()
    return call("list_files")
model = ScriptedModel([pause, lambda request: [request.latest, call("shell", command="touch never")]])
agent = ligui.Agent(model, ["files", "shell"])
agent.run("go")
"""
    terminal = open_terminal(script(tmp_path, source))
    terminal.see("Paused ›")
    terminal.enter("turn left")
    terminal.see("› turn left", "turn left", ASKED)
    terminal.press("C-c")
    terminal.see("Stopped", "KeyboardInterrupt")
    terminal.enter("stty -a")
    terminal.see(" icanon", " echo ")
    assert not (tmp_path / "never").exists()


@pytest.mark.parametrize("front", ["agent.run('go')", "TerminalChat(agent, Screen(sys.stderr)).hold()"])
def test_a_reply_taller_than_the_terminal_streams_and_is_kept_once(open_terminal, tmp_path, front):
    source = f"""
import asyncio, os, sys
from pydantic_ai.models.function import FunctionModel
from ligui.chat.terminal import Screen, TerminalChat
async def stream(messages, info):
    for number in range(40):
        yield f"- item {{number}}.\\n" if number > 9 else f"Paragraph {{number}}.\\n\\n"
        await asyncio.sleep(0.02)
    yield "\\nHalf a sen"
    while not os.path.exists("go-on"):
        await asyncio.sleep(0.02)
    yield "tence."
agent = ligui.Agent(FunctionModel(stream_function=stream), [])
{front}
"""
    terminal = open_terminal(script(tmp_path, source), columns=50, rows=14)
    if "Chat" in front:
        terminal.see("approval ask")
        terminal.enter("go")
    terminal.see("Paragraph 0.", "Half a sen")
    (tmp_path / "go-on").touch()
    text = terminal.see("Half a sentence.", "Done")
    assert re.findall(r"(?:Paragraph|item) (\d+)\.", text) == [str(number) for number in range(40)]
    assert "Writing" not in text


def test_a_background_run_leaves_the_python_prompt_its_keyboard(open_terminal, tmp_path):
    source = 'run = ligui.Agent(ScriptedModel([call("shell", command="touch never")]), ["shell"]).start("go")'
    terminal = open_terminal(
        script(tmp_path, f"import sys; sys.ps1 = '>>> '\n{source}").replace(" script", " -i script")
    )
    terminal.see("Needs approval", "run.wait()")
    terminal.enter("run.status")
    terminal.see("'needs_approval'")


def test_a_replay_is_quiet_and_a_site_can_be_allowed(open_terminal, site, tmp_path):
    need_browser()
    url = site.page("<title>\x1b]2;owned\x07</title><button onclick=\"this.outerHTML='<h1>Gone</h1>'\">Go</button>")
    source = f"""
import warnings
warnings.simplefilter("ignore")
click = call("browser_click", target={{"role": "button", "name": "Go"}})
with ligui.Browser() as browser:
    run = ligui.Agent(ScriptedModel([call("browser_navigate", url={url!r}), click, "Clicked."]), [browser]).run("go")
    print("before", [step.approved_by[:5] for step in run.steps])
    print("after", ligui.Workflow.from_run(run).run(browser=browser).steps[-1].outcome)
"""
    terminal = open_terminal(script(tmp_path, source))
    terminal.see("allow input to", ASKED)
    terminal.enter("allow")
    assert "before ['perso', 'grant']\nafter ok\nexit=0" in terminal.see("exit=0")
    assert terminal.show("pane_title") != "owned"
