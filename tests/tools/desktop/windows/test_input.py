"""SendInput, with what arrived read back from real windows."""

import ctypes
import random
import subprocess
import sys

import psutil
import pytest

from ligui.core.errors import BadArguments, ToolError
from ligui.tools.desktop.keys import NAMED
from tests.support.basics import wait_until
from tests.support.windows import CONTROL, LEFT_BUTTON, SHIFT, UNDER_WINE, is_down

PRINTABLE = "".join(map(chr, range(32, 127)))
EXTENDED = 0x100
LEFT_DOWN, RIGHT_DOWN, MIDDLE_DOWN, WHEEL, EXTRA_DOWN, SIDE_WHEEL = 0x201, 0x204, 0x207, 0x20A, 0x20B, 0x20E


def test_text_goes_as_unicode_and_leaves_the_input_method_alone(desktop, form):
    desktop.type("nihao a😀𠮷b")
    assert form.notes() == "nihao a😀𠮷b"
    assert {key for _, key, _ in form.events("down")} == {0xE7}
    assert form.events("ime") == []


@pytest.mark.parametrize("caps_lock", [False, True])
def test_scan_codes_make_the_exact_text(desktop, form, caps_lock):
    desktop.key("capslock", 2 - caps_lock)
    try:
        desktop.type(f"{PRINTABLE}厉", mode="scan")
    finally:
        desktop.key("capslock", 2 - caps_lock)
    assert form.notes() == f"{PRINTABLE}厉"
    assert form.events("down").count(("down", ord("A"), 0x1E)) == 2


def test_the_input_method_is_closed_for_scan_codes_and_opened_after_the_last(desktop, form):
    desktop.type("ni", mode="scan")
    wait_until(lambda: len(form.events("ime")) == 2)
    assert [event[:2] for event in form.events("ime", "down")] == [("ime", 0), ("down", 78), ("down", 73), ("ime", 1)]


def test_extended_keys_differ_from_their_twins(desktop, form):
    names = ["left", "home", "delete", "rctrl", "ctrl", "numenter", "enter", "f5"]
    for name in names:
        desktop.key(name)
    expected = [NAMED[name].scan & 0xFF | EXTENDED * (NAMED[name].scan > 0xFF) for name in names]
    assert wait_until(lambda: [scan for _, _, scan in form.events("up")] == expected)


def test_a_shifted_character_spares_a_shift_that_is_held(desktop, form):
    desktop.keydown("shift")
    desktop.key("+")
    desktop.key("a")
    desktop.keyup("shift")
    desktop.key("é")
    assert wait_until(lambda: form.notes() == "+Aé")


def test_moves_hit_every_pixel_that_they_aim_at(desktop, form):
    screen, chance = desktop.display()[0].box, random.Random(7)
    points = [(chance.randrange(screen.right), chance.randrange(screen.bottom)) for _ in range(40)]
    points += [(0, 0), (screen.right - 1, screen.bottom - 1)]
    assert [desktop.move(*point) for point in points] == points


def test_every_button_and_both_wheels_arrive(desktop, form):
    spot = (form.window.box.left + 320, form.window.box.bottom - 20)
    for button in ("left", "right", "middle", "back", "forward"):
        desktop.click(*spot, button)
    desktop.scroll(2)
    desktop.scroll(1, direction="right")
    kinds = (LEFT_DOWN, RIGHT_DOWN, MIDDLE_DOWN, EXTRA_DOWN, WHEEL, SIDE_WHEEL)
    wait_until(lambda: [event for event in form.events("mouse") if event[1] == SIDE_WHEEL])
    pressed = [event[1:] for event in form.events("mouse") if event[1] in kinds]
    assert [event[:2] for event in pressed] == [
        *[(LEFT_DOWN, 0), (RIGHT_DOWN, 0), (MIDDLE_DOWN, 0), (EXTRA_DOWN, 1), (EXTRA_DOWN, 2)],
        *[(WHEEL, 120), (WHEEL, 120), (SIDE_WHEEL, 120)],
    ]
    assert {event[2:] for event in pressed} == {spot}


def test_releaseall_sends_no_stray_release(desktop, form):
    desktop.move(form.window.box.center)
    desktop.releaseall()
    desktop.key("f5")
    wait_until(lambda: form.events("up"))
    assert [event[0] for event in form.events("up", "mouse")] == ["up"]


def test_a_kill_of_the_whole_process_tree_leaves_nothing_down(form):
    x, y = form.window.box.center
    script = f"import ligui; d = ligui.Desktop(); d.keydown('ctrl+shift'); d.down('left', {x}, {y}); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as holder:
        try:
            wait_until(lambda: is_down(CONTROL) and is_down(SHIFT) and is_down(LEFT_BUTTON), 120)
        finally:
            for process in [*psutil.Process(holder.pid).children(recursive=True), holder]:
                process.kill()
    assert wait_until(lambda: not (is_down(CONTROL) or is_down(SHIFT) or is_down(LEFT_BUTTON)))


@pytest.mark.skipif(not UNDER_WINE, reason="it would blank a real screen")
def test_another_desktop_is_named_as_the_lock_screen(desktop, form):
    user32 = ctypes.windll.user32
    ours = user32.GetThreadDesktop(ctypes.windll.kernel32.GetCurrentThreadId())
    assert user32.SwitchDesktop(user32.CreateDesktopW("secure", None, None, 0, 0x10000000, None))
    try:
        for attempt in (lambda: desktop.key("a"), lambda: desktop.type("a"), desktop.screenshot):
            with pytest.raises(ToolError, match="lock screen"):
                attempt()
    finally:
        user32.SwitchDesktop(ours)
    assert form.notes() == ""


def test_a_launched_program_gets_its_arguments_and_no_provider_key(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-not-for-children")
    report = "import os, sys; open('seen', 'w').write(ascii([sys.argv[1:], os.getenv('SOME_API_KEY'), os.getenv('A')]))"
    arguments = ["two words", 'a "quote"', "厉鬼\\", "&", ""]
    desktop.launch(sys.executable, ["-c", report, *arguments], env={"a": "b"}, cwd=tmp_path, timeout=0)
    wait_until(lambda: (tmp_path / "seen").exists() and (tmp_path / "seen").read_text(), 120)
    assert (tmp_path / "seen").read_text() == ascii([arguments, None, "b"])


def test_arguments_never_become_commands_of_a_batch_file(desktop, tmp_path):
    (tmp_path / "tool.cmd").write_text("echo %1")
    with pytest.raises(BadArguments, match="batch file"):
        desktop.launch("tool", ["a&echo", "b"], cwd=tmp_path)
