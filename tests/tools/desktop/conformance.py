"""What every desktop backend must do, tried on a real app.

Subclass `Conformance` in a test module, and give it two fixtures: `desktop`, a `ligui.Desktop`, and `profile`,
an `AppProfile`. The app is launched afresh for each test.
"""

import io
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pytest
from PIL import Image, ImageChops

from ligui.core.elements import Locator
from ligui.core.errors import BadArguments, StaleTarget, TargetNotFound, ToolError
from ligui.core.geometry import Box
from tests.support.basics import wait_until
from tests.support.desktop import as_model, as_workflow, end_app

PRINTABLE = "".join(map(chr, range(32, 127)))


@dataclass(frozen=True)
class AppProfile:
    """An app that opens one window with one empty text area, which has the focus."""

    target: str
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    button: str | None = None
    """The name of a button, if it has one."""
    presses: Callable[[], int] | None = None
    """How often the app says that the button was pressed."""
    shift_is_down: Callable[[], bool] | None = None
    """As the app or the system sees it."""


@dataclass
class App:
    desktop: object
    profile: AppProfile
    window: object

    @classmethod
    def start(cls, desktop, profile):
        app = cls(desktop, profile, desktop.launch(profile.target, profile.args, env=profile.env, timeout=60))
        wait_until(app.area)
        return app

    def area(self):
        areas = [e for e in self.desktop.snapshot(self.window).elements if e.role == "textbox" and e.visible]
        return max(areas, key=lambda area: area.box.height, default=None)

    def holds(self, expected):
        texts = []
        try:
            return wait_until(lambda: texts.append(self.text()) or texts[-1] == expected)
        except AssertionError:
            assert texts[-1] == expected

    def text(self):
        return (self.area().value or "").replace("\r\n", "\n")

    def now(self):
        return next(window for window in self.desktop.windows() if window.id == self.window.id)


def picture(shot):
    return Image.open(io.BytesIO(shot.data)).convert("L")


def differ(one, other):
    return ImageChops.difference(picture(one), picture(other)).point(lambda level: level > 60).getbbox() is not None


class Conformance:
    @pytest.fixture
    def app(self, desktop, profile):
        app = App.start(desktop, profile)
        yield app
        desktop.releaseall()
        end_app(desktop, app.window)

    @pytest.fixture
    def other(self, desktop, profile, app):
        """A second window, in front of the first and just where it is."""
        other, box = App.start(desktop, profile), app.now().box
        desktop.window("move", other.window, x=box.left, y=box.top)
        yield other
        end_app(desktop, other.window)

    def test_it_describes_itself(self, desktop):
        monitors, shot = desktop.display(), desktop.screenshot()
        assert desktop.status()["held"] == []
        assert sum(monitor.primary for monitor in monitors) == 1
        assert picture(shot).size == shot.size
        assert shot.to_screen(*shot.size).x == max(monitor.box.right for monitor in monitors)

    def test_launch_returns_the_window_in_front(self, desktop, app):
        assert desktop.active().id == desktop.windows()[0].id == app.window.id
        assert app.window.app and app.window.title

    def test_launching_what_is_not_there_names_it(self, desktop):
        with pytest.raises(ToolError, match="no-such-program"):
            desktop.launch("no-such-program")

    def test_text_arrives_exactly(self, desktop, app):
        text = f"{PRINTABLE}\n厉鬼 Éü a😀𠮷b\nПривет"
        assert "read back exactly" in desktop.type(text)
        assert app.holds(text)

    def test_caps_lock_does_not_change_text(self, desktop, app):
        desktop.key("capslock")
        try:
            desktop.type("MiXed É")
        finally:
            desktop.key("capslock")
        assert app.holds("MiXed É")

    def test_long_text_lands_at_the_caret_and_spares_the_clipboard(self, desktop, app):
        desktop.clipboard("mine 我的")
        desktop.type("[]")
        desktop.key("left")
        desktop.type("厉鬼 long " * 35)
        desktop.type("!")
        assert app.holds(f"[{'厉鬼 long ' * 35}!]")
        assert desktop.clipboard() == "mine 我的"

    def test_keys_go_by_any_of_their_names(self, desktop, app):
        desktop.type("abcd")
        desktop.key("BackSpace", 2)
        desktop.key("Return")
        desktop.key("Shift_L+x")
        desktop.key("Control_L+Home")
        desktop.key("del")
        assert app.holds("b\nX")

    def test_an_unknown_key_presses_nothing(self, desktop, app):
        with pytest.raises(BadArguments, match='Did you mean "enter"'):
            desktop.key("shift+entr")
        desktop.key("a")
        assert app.holds("a")

    def test_a_held_key_stays_down_until_released(self, desktop, app, profile):
        desktop.keydown("shift")
        desktop.key("a")
        desktop.type("b")
        desktop.key("c")
        assert profile.shift_is_down is None or wait_until(profile.shift_is_down)
        desktop.releaseall()
        desktop.key("d")
        assert app.holds("AbCd")
        assert profile.shift_is_down is None or wait_until(lambda: not profile.shift_is_down())

    def test_an_interrupted_run_leaves_nothing_down(self, desktop, app):
        model = as_model(desktop)
        job = model.start({"action": "keydown", "key": "ctrl"}, {"action": "wait", "duration": 200})
        wait_until(lambda: desktop.status()["held"] == ["ctrl"])
        job.cancel()
        wait_until(job.future.done)
        desktop.key("a")
        assert app.holds("a")

    def test_the_pointer_reports_where_it_is(self, desktop, app):
        x, y = app.area().box.center
        assert desktop.move(x, y) == desktop.cursor() == (x, y)
        after = desktop.rawmove(12, -7)
        assert after.x > x and after.y < y

    def test_a_point_off_the_screen_is_refused(self, desktop):
        before = desktop.cursor()
        with pytest.raises(ToolError, match="off the screen"):
            desktop.click(90_000, 10)
        assert desktop.cursor() == before

    def test_a_drag_selects_text(self, desktop, app):
        desktop.type("select me")
        box = app.area().box
        desktop.drag(box.right - 40, box.top + 10, box.left + 1, box.top + 10)
        desktop.type("x")
        assert app.holds("x")

    def test_a_button_is_pressed_by_name_ref_point_and_invoke(self, desktop, app, profile):
        if not profile.button:
            pytest.skip("the app has no button")
        before, button = profile.presses(), desktop.wait_for(role="button", name=profile.button)
        desktop.click(role="button", name=profile.button)
        wait_until(lambda: profile.presses() == before + 1)
        desktop.invoke(button)
        wait_until(lambda: profile.presses() == before + 2)
        seen = desktop.screenshot().from_screen(button.box).center
        assert as_model(desktop).do(action="click", x=seen.x, y=seen.y).locator.name == profile.button
        wait_until(lambda: profile.presses() == before + 3)

    def test_set_value_replaces_the_text(self, desktop, app):
        desktop.type("old")
        desktop.set_value(app.area(), "new 新")
        assert app.holds("new 新")

    def test_refs_last_while_the_window_does(self, desktop, app):
        refs = [element.ref for element in desktop.snapshot().elements]
        assert refs == [element.ref for element in desktop.snapshot().elements]
        area = app.area()
        end_app(desktop, app.window)
        with pytest.raises(StaleTarget):
            desktop.click(area)

    def test_a_missing_window_lists_those_that_are_open(self, desktop, app):
        step = as_model(desktop).do(action="focus", title="Invoice 42")
        assert not step.ok and "Invoice 42" in step.text and app.window.title in step.text

    def test_a_covered_window_is_raised_for_its_input(self, desktop, app, other):
        desktop.type("by name", hwnd=app.window.id)
        desktop.focus(other.window)
        desktop.type(", by ref", app.area())
        assert app.holds("by name, by ref") and other.text() == ""

    def test_a_covered_window_is_captured(self, desktop, app, other):
        desktop.type("\n".join(["WWWWWWWWWWWW"] * 3), hwnd=app.window.id)
        desktop.focus(other.window)
        top_left = desktop.screenshot(app.window).from_screen(app.area().box)

        def ink(window):
            return sum(picture(desktop.screenshot(window)).crop(top_left).histogram()[:100])

        assert wait_until(lambda: ink(app.window) > ink(other.window) + 200)
        assert desktop.active().id == other.window.id

    def test_typing_stops_when_the_focus_leaves(self, desktop, app, other):
        desktop.focus(app.window)
        outcome = []
        call = {"action": "type", "text": "厉鬼 slowly " * 3000, "mode": "keys"}
        typist = threading.Thread(target=lambda: outcome.append(as_model(desktop).do(**call)))
        typist.start()
        wait_until(app.text)
        desktop.focus(other.window)
        typist.join()
        assert not outcome[0].ok and "focus" in outcome[0].text

    def test_a_window_is_moved_resized_minimized_and_closed(self, desktop, app):
        desktop.window("move", app.window, x=100, y=80, width=600, height=400)
        wait_until(lambda: app.now().box == Box.of_size(100, 80, 600, 400))
        desktop.window("minimize", app.window)
        wait_until(lambda: app.now().minimized)
        assert not desktop.focus(app.window).minimized
        desktop.window("close", app.window)
        desktop.wait_for(hwnd=app.window.id, gone=True, timeout=30)

    def test_wait_for_sees_text_and_gives_up(self, desktop, app):
        desktop.type("ready now")
        assert desktop.wait_for("Ready").role == "textbox"
        with pytest.raises(TargetNotFound, match="has not appeared"):
            desktop.wait_for("never", timeout=0.2)

    def test_an_action_returns_the_settled_screen_and_what_changed(self, desktop, app):
        model = as_model(desktop)
        before, _ = model.run({"action": "screenshot"}, {"action": "snapshot"})
        step = model.do(action="type", text="WWW 厉鬼")
        assert step.changed and '"WWW 厉鬼"' in step.text
        assert differ(before.picture, step.picture)

    def test_a_region_keeps_its_place(self, desktop, app):
        shot = desktop.screenshot(region=app.area().box, edge=4000)
        assert (shot.origin, shot.scale) == (app.area().box[:2], 1)

    def test_a_recorded_step_finds_its_window_again(self, desktop, app):
        model = as_model(desktop)
        steps = [model.do(action="type", ref=app.area().ref, text="one "), model.do(action="key", key="x")]
        assert all(isinstance(step.replay["target"], Locator) for step in steps)
        desktop.window("move", app.window, x=150, y=120)
        desktop.window("minimize", app.window)
        for step in steps:
            as_workflow(desktop, step.replay)
        assert app.holds("one xone x")
