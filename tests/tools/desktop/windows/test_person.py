"""Takeover, hotkeys and the strip, with xdotool as the person."""

import ctypes
import io

import pytest
from PIL import Image

from ligui.core.errors import ToolError
from ligui.core.runtime import block
from ligui.tools.desktop.backend import HOTKEYS
from ligui.tools.desktop.windows.backend import WindowsBackend
from tests.support.basics import wait_until
from tests.support.desktop import as_model
from tests.support.windows import SHIFT, is_down


@pytest.fixture
def backend():
    backend = block(WindowsBackend.connect())
    yield backend
    block(backend.close())


@pytest.fixture
def heard(form, backend, person):
    # Wine gives a window the X focus a moment after its own, and loses keys until then.
    wait_until(lambda: (person("key shift"), form.events("up"))[1])
    signals = []
    block(backend.watch_person(signals.append))
    return signals


def test_our_own_input_is_not_the_person(backend, heard, form, person):
    left, top = form.window.box[:2]
    for step in range(10):
        block(backend.move((left + 50 + 20 * step, top + 100)))
    block(backend.button("left", down=True))
    block(backend.button("left", down=False))
    block(backend.type("厉鬼 abc", block(backend.place()), "scan"))
    person("key x")
    assert wait_until(lambda: heard) == ["typed"]


@pytest.mark.parametrize("signal", HOTKEYS)
def test_a_hotkey_is_heard_and_kept_from_the_app(heard, form, person, signal):
    person(f"key {HOTKEYS[signal].replace('backspace', 'BackSpace')}")
    assert wait_until(lambda: heard) == [signal]
    person("key F5")
    wait_until(lambda: ("up", 0x74, 0x3F) in form.events("up"))
    assert {key for _, key, _ in form.events("down")} == {0x10, 0x11, 0x12, 0x74}


def test_approval_waits_until_the_person_has_let_go(heard, form, person):
    person("keydown ctrl alt shift")
    try:
        person("key y F5")
        assert wait_until(lambda: heard) == ["typed"]
    finally:
        person("keyup shift alt ctrl")
    assert wait_until(lambda: heard[1:]) == ["approve"]


def test_another_program_cannot_approve(heard, form, person):
    for flags in (0, 2):
        for key in (0xA2, 0xA4, 0xA0, ord("Y")):
            ctypes.windll.user32.keybd_event(key, 0, flags, 0)
    person("key x")
    assert wait_until(lambda: heard) == ["typed"]


def test_moving_the_mouse_pauses_a_run_and_lets_go(desktop, form, person):
    model, (x, y) = as_model(desktop), form.window.box.center
    job = model.start({"action": "key", "key": "shift", "duration": 30})
    wait_until(lambda: is_down(SHIFT))
    spots = iter(range(10_000))
    wait_until(lambda: person(f"mousemove {x + next(spots) % 2 * 60} {y}") or model.caller.control.paused)
    wait_until(lambda: not is_down(SHIFT))
    job.cancel()
    wait_until(job.future.done)


def test_the_stop_hotkey_ends_typing(desktop, form, person):
    model = as_model(desktop)
    job = model.start({"action": "type", "text": "厉鬼" * 20_000, "mode": "keys"})
    wait_until(lambda: form.events("down"))
    person("key ctrl+alt+shift+BackSpace")
    wait_until(job.future.done)
    assert model.caller.control.stopped and len(form.notes()) < 40_000


def test_ctrl_pressed_in_mid_text_stops_the_typing_and_the_next_key(desktop, heard, form, person):
    job = as_model(desktop).start({"action": "type", "text": "厉鬼" * 20_000, "mode": "keys"})
    wait_until(form.notes)
    person("keydown ctrl")
    try:
        assert "down on the real keyboard" in job.wait()[0].text
        with pytest.raises(ToolError, match="down on the real keyboard"):
            desktop.key("a")
    finally:
        person("keyup ctrl")
        wait_until(lambda: not is_down(0x11))


def test_releaseall_frees_what_another_program_left_down(desktop, form):
    ctypes.windll.user32.keybd_event(0xA0, 0, 0, 0)
    wait_until(lambda: is_down(SHIFT))
    desktop.releaseall()
    assert not is_down(SHIFT)


def test_the_strip_shows_without_taking_focus_or_clicks(desktop, backend, form, person):
    screen = desktop.display()[0].box
    middle = screen.center.x
    desktop.window("move", form.window, x=middle - 200, y=0)

    def colour():
        return Image.open(io.BytesIO(desktop.screenshot(edge=9000).data)).getpixel((middle, 20))

    block(backend.show_strip(Image.new("RGB", (300, 40), "red")))
    try:
        wait_until(lambda: colour()[0] > 200 > 60 > colour()[2])
        assert desktop.active().id == desktop.windows()[0].id == form.window.id
        assert block(backend.place((middle, 30))).id == str(form.window.id)
    finally:
        block(backend.show_strip(None))
    wait_until(lambda: colour()[2] > 60)
