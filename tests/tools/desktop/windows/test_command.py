"""ligui-input.exe."""

import json
import subprocess

import pytest

from ligui.tools.desktop.keys import CANONICAL
from ligui.tools.desktop.windows.native import EXE
from tests.support.basics import wait_until
from tests.support.windows import LEFT_BUTTON, SHIFT, is_down


def run(*words, status=0):
    done = subprocess.run([EXE, *map(str, words)], capture_output=True, timeout=60)
    answer = json.loads(done.stdout.decode("ascii"))
    assert (done.returncode, answer["ok"]) == (status, status == 0), answer
    return answer


def test_status_says_which_path_and_why(programs, monkeypatch):
    monkeypatch.delenv("INTERCEPTION_DLL", raising=False)
    assert run("status") | {"backend": "sendinput", "why": "INTERCEPTION_DLL is not set"} == run("status")
    assert "not set" in run("--input", "interception", "status", status=1)["error"]
    monkeypatch.setenv("INTERCEPTION_DLL", str(programs / "recorder.dll"))
    assert run("status") | {"backend": "interception", "driverLoaded": True} == run("status")


def test_it_sees_what_python_sees(desktop, form):
    assert run("active")["window"]["hwnd"] == run("windows")["windows"][0]["hwnd"] == form.window.id
    assert run("display")["monitors"][0]["width"] == desktop.display()[0].box.width


def test_it_focuses_types_and_clicks(open_form):
    form, _ = open_form(), open_form()
    assert "several windows" in run("focus", "order FORM", status=1)["error"]
    run("focus", form.window.id)
    run("type", 'a "厉鬼" 😀\r\nb')
    run("key", "Control+Home")
    run("key", "shift+equal")
    assert wait_until(lambda: form.notes() == '+a "厉鬼" 😀\nb')
    centre = next(button for button in form.elements("button") if button.name == "Save").box.center
    run("click", *centre)
    assert wait_until(lambda: form.events("saved"))
    assert (run("cursor")["x"], run("cursor")["y"]) == centre


def test_what_one_call_holds_a_later_one_releases(form):
    run("move", *form.window.box.center)
    run("keydown", "shift+w")
    run("down")
    try:
        assert is_down(SHIFT) and is_down(ord("W")) and is_down(LEFT_BUTTON)
    finally:
        run("releaseall")
    assert not (is_down(SHIFT) or is_down(ord("W")) or is_down(LEFT_BUTTON))


def test_it_knows_every_key_name_that_python_does():
    program = EXE.read_bytes()
    assert [name for name in CANONICAL if f"{name}\0".encode("utf-16-le") not in program] == []


@pytest.mark.parametrize(
    "words",
    [[], ["dance"], ["key"], ["key", "ctrl+entr"], ["key", ""], ["move", "1", "2x"], ["click", "1", "2", "thumb"]],
    ids=" ".join,
)
def test_a_wrong_call_sends_nothing(words):
    assert run(*words, status=2)["error"]
    assert not is_down(0x11)
