"""Strokes, as a DLL with Interception's interface receives them."""

import subprocess
import sys

import pytest

import ligui
from ligui.core.errors import SetupError
from tests.support.basics import wait_until
from tests.support.windows import events_in

KEYBOARD, MOUSE = 3, 12
DOWN, UP, E0 = 0, 1, 2


@pytest.fixture
def strokes(programs, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERCEPTION_DLL", str(programs / "recorder.dll"))
    monkeypatch.setenv("RECORDER_LOG", str(tmp_path / "strokes.log"))
    return lambda: events_in(tmp_path / "strokes.log")


@pytest.fixture
def driven(strokes, form):
    with ligui.Desktop(input="interception") as desktop:
        yield desktop


def keys(*presses, device=KEYBOARD):
    return [("key", device, code, state) for code, state in presses]


def test_status_names_the_devices(driven):
    status = driven.status()
    assert (status["backend"], status["keyboard"], status["mouse"]) == ("interception", KEYBOARD, MOUSE)


def test_a_chord_is_scan_codes_with_e0_where_due(driven, strokes):
    driven.key("ctrl+right")
    assert strokes() == keys((0x1D, DOWN), (0x4D, DOWN | E0), (0x4D, UP | E0), (0x1D, UP))


def test_ascii_goes_by_the_driver_and_other_text_as_unicode(driven, strokes, form):
    driven.type("Hi")
    driven.type(" 厉鬼")
    assert strokes() == keys((0x2A, DOWN), (0x23, DOWN), (0x23, UP), (0x2A, UP), (0x17, DOWN), (0x17, UP))
    assert form.notes() == "Hi 厉鬼"
    assert form.events("ime") == [("ime", 0), ("ime", 1)]


def test_mouse_strokes(driven, strokes, form):
    x, y = form.window.box.left + 320, form.window.box.bottom - 20
    screen = driven.display()[0].box
    driven.click(x, y, "right")
    driven.scroll(-2)
    driven.rawmove(-3, 4)
    across, down = int((x + 0.5) * 65536 / screen.width), int((y + 0.5) * 65536 / screen.height)
    assert [stroke[2:] for stroke in strokes() if stroke[:2] == ("mouse", MOUSE)] == [
        (0, 3, 0, across, down),
        (0x4, 0, 0, 0, 0),
        (0x8, 0, 0, 0, 0),
        (0x400, 0, -120, 0, 0),
        (0x400, 0, -120, 0, 0),
        (0, 0, 0, -3, 4),
    ]


def test_a_keyboard_that_is_plugged_in_again_is_found(driven, strokes, monkeypatch):
    monkeypatch.setenv("RECORDER_MODE", "replug")
    driven.key("w")
    assert strokes() == [*keys((0x11, DOWN)), *keys((0x11, UP), device=5)]


def test_the_watchdog_releases_through_the_driver(strokes, form):
    script = "import ligui, os; ligui.Desktop().keydown('rctrl'); os._exit(9)"
    subprocess.run([sys.executable, "-c", script], timeout=120)
    assert wait_until(lambda: strokes() == keys((0x1D, DOWN | E0), (0x1D, UP | E0)))


@pytest.mark.parametrize(
    ("variable", "value", "why"),
    [
        ("RECORDER_MODE", "absent", "driver is not installed"),
        ("INTERCEPTION_DLL", "interception.dll", "not an absolute path"),
        ("INTERCEPTION_DLL", "C:\\nowhere\\interception.dll", "is missing"),
        ("INTERCEPTION_DLL", "C:\\Windows\\System32\\version.dll", "not Interception's library"),
        ("INTERCEPTION_KEYBOARD", "7", "no keyboard"),
    ],
)
def test_with_no_driver_sendinput_takes_over_and_says_why(strokes, form, monkeypatch, variable, value, why):
    monkeypatch.setenv(variable, value)
    with pytest.raises(SetupError, match=why):
        ligui.Desktop(input="interception")
    with ligui.Desktop() as desktop:
        desktop.key("a")
        assert desktop.status()["backend"] == "sendinput" and why in desktop.status()["why"]
    assert wait_until(lambda: form.notes() == "a") and strokes() == []


def test_sendinput_can_be_forced(strokes, form):
    with ligui.Desktop(input="sendinput") as desktop:
        desktop.key("a")
    assert wait_until(lambda: form.notes() == "a") and strokes() == []
