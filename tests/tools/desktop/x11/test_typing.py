import re
import signal
import string
import threading

import psutil
import pytest

from ligui.core.errors import Delivery, ToolError
from tests.support.basics import need, wait_until
from tests.support.desktop import as_model
from tests.support.x11 import RealPerson, buttons_down, keys_down, launched, on_server, run_on, toolkit_app

HARD = r"a/b#+@{}\!zy" + string.ascii_letters + string.digits + string.punctuation + " ÉÜßçЖя€厉鬼a😀𠮷b"
MANY_FOREIGN = "".join(chr(0x4E00 + 7 * n) + "aZ"[n % 2] for n in range(100))


@pytest.fixture
def form(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk_form", tmp_path) as app:
        yield app


@pytest.fixture
def keyboard(virtual_desktop):
    """Sets a layout and locks, and returns a function that dumps the whole state of the keyboard."""
    from ligui.tools.desktop.x11.watchdog import set_locks

    environment = virtual_desktop.environment

    def locks(server):
        state = server.xkb.GetState(0x100).reply()
        return state.lockedMods, state.lockedGroup

    def use(layout, caps_lock=False, group=0):
        run_on(environment, "setxkbmap", layout)
        virtual_desktop.key("shift")
        on_server(environment, lambda server: set_locks(server, 2 * caps_lock, group))
        return lambda: (
            run_on(environment, "xkbcomp", "-w0", environment["DISPLAY"], "-"),
            on_server(environment, locks),
        )

    yield use
    use("us")


@pytest.mark.parametrize(
    "layout", [("us",), ("de",), ("fr",), ("us", True), ("us,ru", False, 1), ("ru",), ("ru,us", True, 1)], ids=str
)
def test_text_and_shortcuts_are_exact_on_any_layout_and_leave_it_as_it_was(virtual_desktop, form, keyboard, layout):
    dump = keyboard(*layout)
    before = dump()
    virtual_desktop.type("to be replaced")
    virtual_desktop.key("ctrl+a")
    virtual_desktop.type(HARD, mode="keys")
    form.holds(customer=HARD)
    assert dump() == before
    assert not keys_down(virtual_desktop.environment)


@pytest.mark.parametrize("script", ["qt_form", "tk_form"])
def test_other_toolkits_get_exact_text(virtual_desktop, tmp_path, script):
    text = HARD.replace("😀𠮷", "") if script == "tk_form" else HARD  # Tk 8.6 has no room for those.
    with toolkit_app(virtual_desktop, script, tmp_path) as app:
        virtual_desktop.type(text + MANY_FOREIGN[:100], mode="keys")
        app.holds(customer=text + MANY_FOREIGN[:100])


def test_a_terminal_that_answers_no_pings_gets_exact_text_even_if_it_stalls(virtual_desktop, tmp_path):
    received = tmp_path / "received"
    command = ["-u8", "-e", "sh", "-c", 'cat > "$0"', received]
    with launched(virtual_desktop, need("xterm"), command, env={"LC_ALL": "C.UTF-8"}) as app:
        wait_until(received.exists)
        terminal = psutil.Process(app.window.pid)
        terminal.suspend()
        threading.Timer(0.5, terminal.send_signal, [signal.SIGCONT]).start()
        virtual_desktop.type(MANY_FOREIGN + HARD + "\n")
        assert wait_until(lambda: received.read_text(encoding="utf-8")) == MANY_FOREIGN + HARD + "\n"


def test_typing_stops_when_the_focus_leaves_and_says_how_far_it_got(virtual_desktop, form):
    text = "Ada\n" + "x\n" * 2000
    with pytest.raises(ToolError, match=r"stopped after \d+ of 4004 characters, because the focus left") as caught:
        virtual_desktop.type(text, mode="keys")
    assert caught.value.delivery is Delivery.SENT
    assert form.state()["customer"].startswith("Ada")
    assert "stolen" not in form.state()


def test_nothing_is_typed_while_a_person_holds_ctrl(virtual_desktop, form):
    person = RealPerson(virtual_desktop.environment)
    person.down("ctrl")
    try:
        with pytest.raises(ToolError, match="down on the real keyboard"):
            virtual_desktop.type("w")
    finally:
        person.up("ctrl")
    virtual_desktop.type("a")
    form.holds(customer="a")


def test_ctrl_pressed_in_mid_text_makes_no_shortcuts(virtual_desktop, editor, own_screen):
    text, person = "no shortcut " * 1000, RealPerson(virtual_desktop.environment)
    job = as_model(own_screen()).start({"action": "type", "text": text, "mode": "keys"})
    wait_until(editor.text)
    person.down("ctrl")
    try:
        [result] = job.wait()
    finally:
        person.up("ctrl")
    typed = int(re.search(r"after (\d+) of 12000 characters, because Ctrl", result.text)[1])
    assert [window.id for window in virtual_desktop.windows()] == [editor.window.id]
    virtual_desktop.key("ctrl+s")
    editor.saved(text[:typed])


def test_a_click_waits_for_the_person_to_let_go(virtual_desktop, form, own_screen):
    desktop, person = own_screen(), RealPerson(virtual_desktop.environment)
    person.down("shift")
    try:
        with pytest.raises(ToolError, match="down on the real keyboard"):
            desktop.click(role="button", name="Send")
        assert "sent" not in form.state()
    finally:
        person.up("shift")
    desktop.keydown("shift")
    desktop.click(role="button", name="Send")
    desktop.releaseall()
    form.holds(sent=True)


def test_releaseall_frees_what_another_program_left_down(virtual_desktop, form, own_screen):
    environment = virtual_desktop.environment
    run_on(environment, "xdotool", "mousemove", *form.window.box.center, "mousedown", "1", "keydown", "ctrl")
    wait_until(lambda: keys_down(environment) and buttons_down(environment))
    own_screen().releaseall()
    assert (keys_down(environment), buttons_down(environment)) == ([], 0)


def test_a_key_that_the_layout_lacks_can_be_pressed(virtual_desktop, form):
    for key in "é厉A":
        virtual_desktop.key(key)
    form.holds(customer="é厉A")
