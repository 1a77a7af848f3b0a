"""Sharing a screen with its person. A virtual desktop stands in for that screen, and Xvfb's own devices for them."""

import asyncio
import subprocess
import sys
import threading

import pytest

from ligui.core.approval import Decision, Proposal, Verdict
from ligui.core.elements import Place
from ligui.core.errors import Delivery, Halted, ToolError
from ligui.core.events import Outcome
from ligui.core.runtime import soon
from ligui.core.tool import Effect
from ligui.surface.imaging import decode
from ligui.tools.desktop import strip
from ligui.tools.desktop.backend import HOTKEYS
from tests.support.basics import need, wait_until
from tests.support.desktop import SIZE, as_model, end_app
from tests.support.x11 import buttons_down, keys_down, real_person

HOLD_W = {"action": "key", "key": "w", "duration": 200}
STRIP_LEFT = (SIZE[0] - strip.SIZE[0]) // 2
STRIP_BAR = [STRIP_LEFT, 8, STRIP_LEFT + 16, 24]


@pytest.fixture
def person(virtual_desktop):
    return real_person(virtual_desktop.environment)


class Undecided:
    """An approver whose person answers some other way."""

    def __init__(self):
        self.asked = threading.Event()

    async def __call__(self, proposal):
        self.asked.set()
        await asyncio.Event().wait()


def strip_colour(desktop):
    return colour_of(desktop.screenshot(region=STRIP_BAR))


def colour_of(bar):
    red, green, blue = decode(bar).getpixel((2, 8))
    return None if red - blue < 80 else "red" if green < 100 else "orange" if green < 180 else "yellow"


def test_the_stop_hotkey_halts_input_and_lets_go(own_screen, probe, person):
    game = probe("game")
    model = as_model(own_screen())
    job = model.start(HOLD_W, {"action": "key", "key": "a"})
    wait_until(lambda: game.last("held") == ["w"])
    person.press(HOTKEYS["stop"])
    assert [step.outcome for step in job.wait()] == [Outcome.HALTED, Outcome.SKIPPED]
    assert model.caller.control.stopped
    wait_until(lambda: game.last("held") == [])


def test_the_stop_hotkey_works_before_any_input(own_screen, person):
    model = as_model(own_screen())
    with model.in_one_run() as do:
        do(action="screenshot")
        person.press(HOTKEYS["stop"])
        wait_until(lambda: model.caller.control.stopped)


def test_the_real_mouse_takes_over_until_the_person_resumes(own_screen, virtual_desktop, probe, person):
    game = probe("game")
    model = as_model(own_screen())
    with model.in_one_run() as do:
        steps = []
        acting = threading.Thread(daemon=True, target=lambda: steps.extend([do(**HOLD_W), do(action="key", key="a")]))
        acting.start()
        wait_until(lambda: game.last("held") == ["w"] and strip_colour(virtual_desktop) == "red")
        person.move(15, 0)
        wait_until(lambda: game.last("held") == [] and strip_colour(virtual_desktop) == "yellow")
        assert model.caller.control.paused and ["a"] not in game.heard("held")
        person.press(HOTKEYS["approve"])
        wait_until(lambda: steps)
    assert [step.outcome for step in steps] == [Outcome.HALTED, Outcome.OK] and "took over" in steps[0].text
    wait_until(lambda: ["a"] in game.heard("held") and strip_colour(virtual_desktop) is None)


def test_a_hand_on_the_mouse_between_steps_holds_back_the_next(own_screen, probe, person):
    notes = probe("notes")
    model = as_model(own_screen())
    with model.in_one_run() as do:
        do(action="key", key="a")
        person.move(15, 0)
        do(action="screenshot")
        step = do(action="key", key="b")
        assert step.delivery is Delivery.NOT_SENT and model.caller.control.paused
    assert ["b"] not in notes.heard("held")


def test_a_takeover_ends_one_direct_call(own_screen, probe, person):
    game, desktop = probe("game"), own_screen()
    threading.Thread(target=lambda: wait_until(lambda: game.last("held") == ["w"]) and person.move(9, 9)).start()
    with pytest.raises(Halted, match="took over"):
        desktop.key("w", duration=200)
    desktop.key("a")
    wait_until(lambda: game.heard("held") == [["w"], [], ["a"], []])


def test_a_hand_on_the_mouse_does_not_cut_off_a_launch(own_screen, person, tmp_path):
    need("xterm")
    started, go = tmp_path / "started", tmp_path / "go"
    threading.Thread(target=lambda: wait_until(started.exists) and (person.move(9, 9), go.touch())).start()
    script = f"touch {started}; until [ -e {go} ]; do sleep 0.05; done; exec xterm"
    desktop = own_screen()
    window = desktop.launch("sh", ["-c", script], timeout=60)
    assert window.app == "xterm"
    end_app(desktop, window)


@pytest.mark.parametrize(("hotkey", "outcome"), [("approve", Outcome.OK), ("reject", Outcome.REJECTED)])
def test_a_hotkey_answers_what_the_strip_shows(own_screen, virtual_desktop, probe, person, hotkey, outcome):
    form, approver = probe("form"), Undecided()
    job = as_model(own_screen(), approver).start({"action": "type", "text": "Ada"})
    wait_until(lambda: approver.asked.is_set() and strip_colour(virtual_desktop) == "orange")
    assert virtual_desktop.active().id == form.window.id
    person.press(HOTKEYS[hotkey])
    assert job.wait()[0].outcome is outcome
    assert form.last("Customer") == ("Ada" if hotkey == "approve" else None)


def test_the_strip_steps_aside_for_a_screenshot(own_screen, virtual_desktop, probe):
    probe("form")
    with as_model(own_screen()).in_one_run() as do:
        do(action="key", key="a")
        wait_until(lambda: strip_colour(virtual_desktop) == "red")
        assert colour_of(do(action="screenshot", region=STRIP_BAR, space="screen").picture) is None
        wait_until(lambda: strip_colour(virtual_desktop) == "red")


def test_reaching_for_approve_is_no_takeover_and_bars_that_window(own_screen, virtual_desktop, probe, person):
    terminal, form = probe("notes"), probe("form")

    def approve_in_the_terminal(proposal):
        wait_until(lambda: strip_colour(virtual_desktop) == "orange")
        person.move(20, 20)
        virtual_desktop.focus(terminal.window)
        return Decision(Verdict.APPROVE)

    model = as_model(own_screen(), approve_in_the_terminal)
    typed, refused = model.run({"action": "type", "text": "Ada"}, {"action": "key", "key": "y", "app": "notes"})
    assert typed.ok and form.last("Customer") == "Ada" and not model.caller.control.paused
    assert "holds ligui's approvals" in refused.text and terminal.heard("held") == []


def test_an_agent_cannot_type_into_the_terminal_that_approves_it(own_screen, virtual_desktop, probe, person):
    terminal = probe("notes")

    def approve_here(proposal):
        wait_until(lambda: strip_colour(virtual_desktop) == "orange")
        person.press("y")
        wait_until(lambda: terminal.last("held") == [])
        return Decision(Verdict.APPROVE)

    step = as_model(own_screen(), approve_here).do(action="key", key="x")
    assert "holds ligui's approvals" in step.text and ["x"] not in terminal.heard("held")


def test_held_keys_are_lifted_while_the_person_decides(own_screen, probe):
    game = probe("game")

    def approve(proposal):
        return proposal.action == "keydown" or wait_until(lambda: game.heard("held") == [["w"], []])

    steps = as_model(own_screen(), approve).run({"action": "keydown", "key": "w"}, {"action": "key", "key": "a"})
    assert all(step.ok for step in steps)
    wait_until(lambda: ["a", "w"] in game.heard("held") and game.last("held") == [])


def test_a_second_controller_is_told_who_has_the_screen_until_it_is_killed(own_screen, virtual_desktop, probe):
    game, desktop = probe("game"), own_screen()
    virtual_desktop.move(game.window.box.center)
    script = "import ligui, time; d = ligui.Desktop(); d.down(); d.keydown('ctrl+w'); time.sleep(200)"
    with subprocess.Popen([sys.executable, "-c", script]) as first:
        try:
            wait_until(lambda: game.last("held") == ["Control_L", "w"], 90)
            with pytest.raises(ToolError, match=f"controlled by a direct call in process {first.pid}"):
                desktop.key("a")
            assert desktop.screenshot()
        finally:
            first.kill()
    wait_until(lambda: not keys_down(virtual_desktop.environment) and not buttons_down(virtual_desktop.environment))
    desktop.key("a")
    wait_until(lambda: ["a"] in game.heard("held"))


def test_pausing_a_run_lets_go(own_screen, probe):
    game, model = probe("game"), as_model(own_screen())
    with model.in_one_run() as do:
        do(action="keydown", key="w", settle=False)
        soon(model.caller.control.pause)
        wait_until(lambda: game.heard("held") == [["w"], []])


def test_the_strip_says_when_it_cannot_show_all():
    summary = "Type " + "厉鬼 and more " * 5000
    assert "more characters]" in strip._fitted(summary)
    proposal = Proposal(tool="computer", arguments={}, summary=summary, effect=Effect.INPUT, place=Place(app="x"))
    assert strip.asking(proposal).size == strip.SIZE
