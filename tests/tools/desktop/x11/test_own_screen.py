"""A second connection treats the virtual desktop as a person's own screen."""

import subprocess
import sys

import pytest

from ligui.core.runtime import block
from ligui.core.secrets import child_environment
from tests.support.basics import wait_until
from tests.support.x11 import RealPerson, buttons_down, keys_down, on_server, run_on, toolkit_app

HOLDS_ALL_IT_CAN = """
import os, time
from ligui.core.runtime import block
from ligui.tools.desktop.x11.backend import X11Backend
backend = block(X11Backend.connect())
for key in ("ctrl", "w", "厉"):
    block(backend.key(key, down=True))
block(backend.button("left", down=True))
if os.fork():
    print("holding", flush=True)
os.read(0, 1)
"""


@pytest.fixture
def own(virtual_desktop):
    from ligui.tools.desktop.x11.backend import X11Backend

    backend = block(X11Backend.connect(environment=virtual_desktop.environment))
    yield backend
    block(backend.close())


@pytest.fixture
def heard(own):
    signals = []
    block(own.watch_person(signals.append))
    return signals


def test_kill_9_leaves_nothing_down_and_the_keyboard_as_it_was(virtual_desktop):
    environment = virtual_desktop.environment

    def keyboard():
        locks = on_server(environment, lambda server: server.xkb.GetState(0x100).reply().lockedMods)
        return run_on(environment, "xkbcomp", "-w0", environment["DISPLAY"], "-"), locks

    virtual_desktop.key("capslock")
    before, pipes = keyboard(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", HOLDS_ALL_IT_CAN], env=child_environment(environment), **pipes
    ) as owner:
        assert owner.stdout.readline() == b"holding\n"
        assert (len(keys_down(environment)), buttons_down(environment)) == (3, 1)
        assert keyboard() != before
        owner.kill()
        wait_until(lambda: not keys_down(environment) and not buttons_down(environment) and keyboard() == before)
    virtual_desktop.key("capslock")


def test_real_input_is_heard_and_ours_is_not(virtual_desktop, own, heard):
    virtual_desktop.click(300, 300)
    virtual_desktop.rawmove(5, 5)
    virtual_desktop.key("a")
    for down in (True, False):
        for key in ("ctrl", "alt", "shift", "y"):
            block(own.key(key, down=down))
    run_on(virtual_desktop.environment, "xdotool", "mousemove", "10", "10")
    person = RealPerson(virtual_desktop.environment)
    person.press("a")
    person.move(20, 0)
    wait_until(lambda: "moved" in heard)
    assert heard == ["typed", "moved"]


def test_stop_counts_at_once_and_a_decision_when_its_keys_are_up(virtual_desktop, heard, tmp_path):
    person = RealPerson(virtual_desktop.environment)
    with toolkit_app(virtual_desktop, "tk_form", tmp_path) as app:
        person.down("ctrl+alt+shift")
        person.press("y")
        person.move(1, 0)
        person.up("ctrl+alt+shift")
        person.press("ctrl+alt+shift+n")
        person.down("ctrl+alt+shift+backspace")
        wait_until(lambda: "stop" in heard)
        person.up("ctrl+alt+shift+backspace")
        assert heard == ["moved", "approve", "reject", "stop"]
        virtual_desktop.type("only this")
        app.holds(customer="only this")


@pytest.mark.parametrize("text", ["", "厉鬼 😀", "long 厉鬼\n" * 150_000], ids=["empty", "short", "long"])
def test_the_clipboard_works_both_ways(virtual_desktop, own, text):
    xclip = (virtual_desktop.environment, "xclip", "-selection", "clipboard")
    block(own.set_clipboard(text))
    assert run_on(*xclip, "-o").decode() == block(own.clipboard()) == text
    run_on(*xclip, input=f"{text}!".encode(), stdout=None)
    wait_until(lambda: block(own.clipboard()) == f"{text}!")


def test_what_we_copied_outlives_us(virtual_desktop, own):
    block(own.set_clipboard("kept"))
    block(own.close())
    assert virtual_desktop.clipboard() == "kept"


def test_a_display_without_shared_memory_gives_the_same_picture(virtual_desktop, own, editor):
    from ligui.tools.desktop.x11.backend import X11Backend

    environment = virtual_desktop.environment
    far = block(X11Backend.connect("unix/" + environment["DISPLAY"], environment=environment))
    assert [block(each.status())["capture"] for each in (own, far)] == ["shared memory", "the X connection"]
    picture = (editor.window.box, (320, 240))
    wait_until(lambda: block(far.capture(*picture)) == block(own.capture(*picture)))
    block(far.close())
