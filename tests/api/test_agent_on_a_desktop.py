"""The whole path with real parts: a model over HTTP, the agent, Xvfb and a real app."""

import itertools
import json
import subprocess
import sys

import pytest

import ligui
from ligui.testing import call
from tests.support.basics import ligui_command, need
from tests.support.desktop import end_app

HAIKU = "古池や\nfrog jumps in"


@pytest.fixture
def haiku(tmp_path, serve_model, monkeypatch):
    """The file that the scripted model writes a haiku into."""
    need("Xvfb")
    monkeypatch.setenv("GSETTINGS_BACKEND", "memory")
    for kind in ("CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "xdg"))
    path = tmp_path / "haiku.txt"
    path.touch()
    serve_model(
        [
            call("computer", action="launch", target=need("mousepad"), args=[str(path)]),
            [call("computer", action="type", text=HAIKU), call("computer", action="key", key="ctrl+s")],
            lambda request: "Saved." if request.images else "I saw nothing.",
        ]
    )
    return path


def test_from_the_command_line(haiku):
    ended = ligui_command("run", "Write a haiku", "--approval", "auto", "--json")
    assert (ended.returncode, json.loads(ended.stdout)["answer"]) == (0, "Saved."), ended.stderr
    assert haiku.read_text(encoding="utf-8") == HAIKU


def test_from_a_plain_script(haiku):
    script = "import ligui; print(ligui.Agent(approval='auto').run('Write a haiku').status)"
    assert subprocess.check_output([sys.executable, "-c", script], stdin=subprocess.DEVNULL, timeout=120) == b"done\n"
    assert haiku.read_text(encoding="utf-8") == HAIKU


def test_with_no_terminal_and_no_policy_nothing_is_sent(haiku):
    ended = ligui_command("run", "Write a haiku", "--json")
    printed = json.loads(ended.stdout)
    assert (ended.returncode, printed["status"], haiku.read_text()) == (1, "needs_approval", "")
    assert [step.delivery for step in ligui.Run.load(printed["id"]).steps] == ["not sent"]


def test_with_no_key_nothing_starts(home):
    ended = ligui_command("run", "Write a haiku")
    assert (ended.returncode, "MISSING_CREDENTIAL" in ended.stderr, "DEEPSEEK_API_KEY" in ended.stderr) == (
        2,
        True,
        True,
    )
    assert not (home / "ligui-runs").exists()


def test_sixty_screenshots_stay_capped_in_requests_and_whole_in_the_journal(editor, serve_model, api):
    server = serve_model([*[call("computer", action="screenshot")] * 60, "Seen."], api)
    run = ligui.Agent(tools=[editor.desktop], max_steps=100).run("Watch")
    assert (run.status, max(request.images for request in server.requests)) == ("done", 20)
    assert [step.picture.data[:2] for step in run.steps] == [b"\xff\xd8"] * 60


def test_a_dead_button_gets_a_warning_and_then_stuck(virtual_desktop, serve_model, api):
    dialog = virtual_desktop.launch(need("galculator"), timeout=60)
    server = serve_model(itertools.repeat(call("computer", action="click", role="button", name="C")), api)
    run = ligui.Agent(tools=[virtual_desktop], approval="auto").run("Clear it")
    end_app(virtual_desktop, dialog)
    assert (run.status, len(run.steps) < 20) == ("stuck", True)
    assert {step.outcome for step in run.steps} == {"ok"}
    assert any("Warning" in request.latest for request in server.requests)


def test_a_secret_that_the_app_shows_again_stays_out_of_everything(editor, serve_model, api, home):
    script = [call("computer", action="type", text="{{pw}}"), call("computer", action="snapshot"), "Typed."]
    server = serve_model(script, api)
    run = ligui.Agent(tools=[editor.desktop], approval="auto", secrets={"pw": "tr0ub4dor&3"}).run("Log in")
    assert (run.status, editor.text()) == ("done", "tr0ub4dor&3")
    kept = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert "{{pw}}" in server.requests[-1].results[0]
    assert b"tr0ub4dor" not in b"".join([*kept, *(r.raw for r in server.requests), run._repr_html_().encode()])


def test_a_notebook_keeps_nothing_of_the_users_own_screen_unless_asked(editor, own_screen, serve_model, home):
    serve_model([call("computer", action="type", text="salary list"), "Typed."])
    run = ligui.Agent(tools=[own_screen()], approval="auto").run("Type")
    assert run.steps[0].ok
    assert not any(private in run._repr_html_() for private in ("<img", "salary", "note.txt"))
    with (home / "ligui.yml").open("a") as settings:
        settings.write("notebook: {keep_private: true}\n")
    assert "<img" in run._repr_html_()
