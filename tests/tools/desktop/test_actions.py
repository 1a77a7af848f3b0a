"""The computer tool on real apps, beyond what the conformance suite covers."""

import signal

import psutil
import pytest
from PIL import ImageChops

import ligui
from ligui.core.errors import AmbiguousTarget, Delivery, ToolError
from ligui.core.events import Outcome
from ligui.core.geometry import Box
from ligui.surface.imaging import decode
from ligui.tools.desktop import ocr
from tests.support.basics import lacking, need, wait_until
from tests.support.desktop import as_model, as_workflow, end_app, is_blank


def pad_point(desktop, window, dx, dy):
    """A spot on the blank pad at the bottom of the form."""
    box = desktop.focus(window).box
    return {"x": box.left + 30 + dx, "y": box.bottom - 140 + dy, "space": "screen"}


def test_an_editor_saves_what_was_typed(virtual_desktop, editor):
    steps = as_model(virtual_desktop).run(
        {"action": "type", "text": "厉鬼\r\nsays hi"}, {"action": "key", "key": "ctrl+s"}
    )
    assert [step.summary for step in steps] == ['Type "厉鬼\\nsays hi"', "Press ctrl+s"]
    assert editor.saved("厉鬼\nsays hi")


def test_a_menu_item_is_clicked_and_its_dialog_awaited(virtual_desktop, editor):
    virtual_desktop.type("kept")
    virtual_desktop.click(name="File")
    virtual_desktop.click(role="menuitem", name="Save As")
    virtual_desktop.wait_for(title="Save As", timeout=30)
    editor.path = editor.path.with_name("copy.txt")
    virtual_desktop.key("ctrl+a", title="Save As")
    virtual_desktop.type(f"{editor.path}\n")
    wait_until(editor.path.exists)
    assert editor.saved("kept")


def test_a_form_is_filled_by_name(virtual_desktop, probe):
    form = probe("form")
    virtual_desktop.set_value(True, role="checkbox", name="Gift")
    virtual_desktop.set_value("true", role="checkbox", name="Gift")
    virtual_desktop.set_value(7, role="spinbutton", name="Count")
    virtual_desktop.set_value("Ada", role="textbox", name="Customer")
    virtual_desktop.type("hunter2", role="textbox", name="Password")
    virtual_desktop.type(" L.", role="textbox", name="Customer")
    virtual_desktop.click(role="button", name="Submit")
    assert wait_until(lambda: form.last("submitted")) == "Ada L."
    assert (form.heard("Gift"), form.last("Count"), form.last("Password")) == ([True], 7, "hunter2")
    assert "hunter2" not in str(virtual_desktop.snapshot())


def test_text_that_a_field_cuts_short_is_reported(virtual_desktop, probe):
    probe("form")
    with pytest.raises(ToolError, match=r'does not hold the text exactly.*"1234"') as failure:
        virtual_desktop.type("123456", name="Code")
    assert failure.value.delivery is Delivery.SENT


def test_half_a_secret_is_not_quoted_back(virtual_desktop, probe):
    form = probe("form")
    model = as_model(virtual_desktop, secrets={"pin": "zqxw9876"})
    step = model.do(action="type", name="Code", text="{{pin}}")
    assert form.last("Code") == "zqxw" and not step.ok and "zqxw" not in step.text


def test_what_cannot_work_sends_nothing(virtual_desktop, probe):
    form, model = probe("form"), as_model(virtual_desktop)
    for call, said in [
        ({"action": "click", "name": "Locked"}, "is disabled"),
        ({"action": "type", "text": "a\x1bb"}, "U+001B cannot be typed"),
        ({"action": "click", "ref": "e999999"}, "no ref"),
        ({"action": "click", "name": "Submit", "x": 5, "y": 5}, "one target"),
        ({"action": "key", "key": "ctrl+alt+shift+y"}, "person's hotkeys"),
        ({"action": "launch", "target": "true", "env": {"A": "b"}}, "user's own code"),
        ({"action": "screenshot", "region": [50, 50, 10, 10]}, "empty or off the screen"),
    ]:
        step = model.do(**call)
        assert said in step.text and step.delivery is Delivery.NOT_SENT
    assert form.log.read_text() == ""


def test_text_is_not_typed_into_nothing(virtual_desktop):
    with pytest.raises(ToolError, match="no window is open"):
        virtual_desktop.type("lost")


def test_two_windows_of_one_title_are_not_guessed_between(virtual_desktop, probe):
    probe("notes", "twin-a"), probe("notes", "twin-b")
    with pytest.raises(AmbiguousTarget, match=r"Twin-B.*Twin-A"):
        virtual_desktop.focus("twin")


def test_a_tiny_button_is_hit_from_a_shrunken_picture(virtual_desktop, probe):
    form, model = probe("form"), as_model(virtual_desktop)
    model.caller.image_edge = 914  # 1600 pixels at 175%.
    red, green, _ = decode(model.do(action="screenshot").picture).split()
    seen = Box(*ImageChops.subtract(red, green).point(lambda level: level > 190).getbbox())
    model.do(action="click", x=seen.center.x, y=seen.center.y)
    assert wait_until(lambda: form.last("pressed")) == "tiny"


def test_buttons_and_the_wheel_arrive_as_asked(virtual_desktop, probe):
    form = probe("form")
    at = pad_point(virtual_desktop, form.window, 0, 0)
    virtual_desktop.click(at["x"], at["y"], "right")
    virtual_desktop.scroll(2)
    virtual_desktop.scroll(-1)
    virtual_desktop.scroll(direction="right")
    virtual_desktop.down()
    virtual_desktop.up(x=at["x"] + 50, y=at["y"])
    wait_until(lambda: len(form.heard("up")) == 2)
    _, x, y = form.heard("down")[0]
    assert form.heard("up") == [[3, x, y], [1, x + 50, y]]
    assert form.heard("scroll") == ["up", "up", "down", "right", "right", "right"]


def test_a_click_on_a_blank_area_replays_at_its_spot(virtual_desktop, probe):
    form = probe("form")
    step = as_model(virtual_desktop).do(action="click", **pad_point(virtual_desktop, form.window, 200, 40))
    virtual_desktop.window("move", form.window, x=40, y=30)
    as_workflow(virtual_desktop, step.replay)
    wait_until(lambda: len(form.heard("up")) == 2)
    assert form.heard("up")[0] == form.heard("up")[1]


def test_a_click_in_a_large_field_replays_at_its_spot(virtual_desktop, probe):
    notes = probe("notes")
    box = virtual_desktop.wait_for(role="textbox").box
    step = as_model(virtual_desktop).do(action="click", x=box.left + 30, y=box.top + 20, space="screen")
    virtual_desktop.window("move", notes.window, x=40, y=30)
    moved = virtual_desktop.wait_for(role="textbox").box
    assert moved != box
    assert as_workflow(virtual_desktop, step.replay).value == (moved.left + 30, moved.top + 20)


def test_a_model_does_not_type_into_a_window_that_stole_the_focus(virtual_desktop, probe):
    form, thief = probe("form"), probe("notes")
    virtual_desktop.focus(form.window)
    with as_model(virtual_desktop).in_one_run() as do:
        do(action="snapshot")
        virtual_desktop.focus(thief.window)
        step = do(action="type", text="a")
    assert "the focus has moved" in step.text and thief.heard("held") == []


def test_after_an_approval_the_window_is_refocused(virtual_desktop, probe):
    elsewhere, form = probe("notes"), probe("form")
    model = as_model(virtual_desktop, lambda proposal: bool(virtual_desktop.focus(elsewhere.window)))
    assert model.do(action="type", text="Ada").ok
    assert form.last("Customer") == "Ada" and elsewhere.heard("held") == []


def test_a_form_that_changed_since_it_was_shown_is_not_submitted(virtual_desktop, probe):
    form = probe("form")
    model = as_model(virtual_desktop, lambda proposal: virtual_desktop.set_value("Eve", name="Customer") is None)
    step = model.do(action="click", role="button", name="Submit")
    assert 'textbox "Customer" has changed' in step.text and form.heard("pressed") == []


def test_a_point_that_got_covered_by_a_moved_window_is_not_clicked(virtual_desktop, probe):
    form = probe("form")
    at = virtual_desktop.wait_for(name="Submit").box.center
    move = {"x": form.window.box.left, "y": form.window.box.top - 40}
    model = as_model(virtual_desktop, lambda proposal: bool(virtual_desktop.window("move", form.window, **move)))
    step = model.do(action="click", x=at.x, y=at.y, space="screen")
    assert "Not sent" in step.text and form.heard("pressed") == []


def test_an_app_rule_is_judged_on_the_window_that_receives(virtual_desktop, probe):
    form, notes = probe("form"), probe("notes")
    virtual_desktop.window("move", form.window, x=20, y=20)
    virtual_desktop.focus(notes.window)
    model = as_model(virtual_desktop, ligui.Policy.allowlist(["notes"]))
    in_form = {"x": 100, "y": 60, "space": "screen"}
    assert model.do(action="type", text="fine").ok
    assert model.do(action="click", **in_form).outcome is Outcome.DENIED
    assert model.do(action="key", key="super+r").outcome is Outcome.DENIED
    assert model.do(action="launch", target="/elsewhere/notes").outcome is Outcome.DENIED
    step = model.do(
        action="sequence", space="screen", steps=[{"action": "key", "key": "a"}, {"action": "click", "x": 100, "y": 60}]
    )
    assert "Stopped after 1 of 2 steps" in step.text and step.delivery is Delivery.SENT
    assert form.log.read_text() == "" and virtual_desktop.active().id == notes.window.id


def test_a_denied_app_is_neither_read_nor_pictured(virtual_desktop, probe):
    form = probe("form")
    step = as_model(virtual_desktop, ligui.Policy([ligui.Rule("deny", app="form")])).do(action="wait", duration=0)
    assert "Customer" not in step.text and is_blank(step.picture, form.window.box)


def test_a_window_that_holds_approvals_is_refused_and_masked(virtual_desktop, probe):
    notes, form = probe("notes"), probe("form")
    virtual_desktop.window("move", notes.window, x=20, y=20)
    submit = virtual_desktop.wait_for(name="Submit", hwnd=form.window.id)
    virtual_desktop.click(name="Mark", hwnd=form.window.id)
    virtual_desktop.wait_for(title="⟦ligui⟧")
    model, (x, y) = as_model(virtual_desktop), submit.box.center
    for call in (
        {"action": "click", "x": x, "y": y, "space": "screen"},
        {"action": "click"},
        {"action": "key", "key": "enter", "app": "form"},
        {"action": "window", "change": "close", "app": "form"},
        {"action": "screenshot", "app": "form"},
    ):
        assert "holds ligui's approvals" in model.do(**call).text
    assert not model.do(action="invoke", ref=submit.ref).ok
    assert is_blank(model.do(action="screenshot").picture, form.window.box)
    assert model.do(action="type", text="behind").place.app == "notes"
    assert form.heard("pressed") == ["Mark"]


def test_a_secret_is_typed_but_neither_read_nor_pictured(virtual_desktop, probe):
    form, notes = probe("form"), probe("notes")
    virtual_desktop.window("move", notes.window, x=20, y=20)
    box = virtual_desktop.wait_for(name="Customer", app="form").box
    model = as_model(virtual_desktop, secrets={"token": "s3cret-T0KEN"})
    steps = model.run(
        {"action": "type", "app": "form", "name": "Customer", "text": "{{token}}"},
        {"action": "focus", "app": "notes"},
        {"action": "screenshot"},
        {"action": "screenshot", "app": "form"},
        {"action": "type", "text": "{{token}}"},
    )
    assert form.last("Customer") == "s3cret-T0KEN" and "s3cret" not in "".join(step.text for step in steps)
    assert all(is_blank(step.picture, box) for step in steps[:4])
    assert "belongs to form" in steps[4].text and notes.heard("held") == []


def test_a_secret_that_a_window_behind_already_shows_is_masked(virtual_desktop, probe):
    probe("form")
    virtual_desktop.set_value("s3cret-T0KEN", name="Customer")
    box = virtual_desktop.wait_for(name="Customer").box
    virtual_desktop.window("move", probe("notes").window, x=20, y=20)
    assert not is_blank(as_model(virtual_desktop).do(action="screenshot").picture, box)
    assert is_blank(as_model(virtual_desktop, secrets={"t": "s3cret-T0KEN"}).do(action="screenshot").picture, box)


def test_an_animated_app_is_driven_by_held_keys_and_relative_moves(virtual_desktop, probe):
    game, model = probe("game"), as_model(virtual_desktop)
    x, y = virtual_desktop.move(game.window.box.center)
    steps = [
        {"action": "keydown", "key": "w"},
        {"action": "rawmove", "dx": 90, "dy": -30, "duration": 0.3},
        {"action": "wait", "duration": 0.3},
        {"action": "keyup", "key": "w"},
    ]
    step = model.do(action="sequence", steps=steps)
    assert step.summary == "In order: Hold w; Move the mouse by (90, -30) for 0.3 s; Wait 0.3 s; Release w"
    assert step.changed and step.picture
    wait_until(lambda: game.last("pointer") == [x + 90, y - 30] and game.heard("held") == [["w"], []])
    assert game.last("walked") >= 1 and len(game.heard("pointer")) > 2

    step = model.do(action="key", key="w", duration=0.1, settle=False)
    assert step.ok and step.picture is None and step.changed is None
    wait_until(lambda: game.heard("held") == [["w"], [], ["w"], []])


def test_keys_are_let_go_when_idle(own_screen, probe):
    game = probe("game")
    own_screen(release_after_idle=0.2).keydown("w")
    wait_until(lambda: game.heard("held") == [["w"], []])


def test_settings_shape_what_comes_back(own_screen, probe):
    game = probe("game")
    step = as_model(own_screen(image_mode="text", release_after_action=True)).do(action="keydown", key="w")
    assert step.picture is None and "frame" in step.text
    wait_until(lambda: game.heard("held") == [["w"], []])
    step = as_model(own_screen(observe_after_action=False)).do(action="key", key="a")
    assert (step.text, step.picture) == ("Pressed.", None)
    assert as_model(own_screen(image_edge=800)).do(action="screenshot").picture.size == (800, 450)


def test_a_terminal_is_read_by_ocr_for_a_model_that_cannot_see(virtual_desktop, tmp_path):
    if not ocr.installed():
        lacking("the ocr extra")
    script = f"echo 'Invoice 20417'; echo '厉鬼测试中文'; read line; echo $line > {tmp_path}/got; read line"
    options = [
        "-fa",
        "DejaVu Sans Mono",
        "-fd",
        "Noto Sans Mono CJK SC",
        "-fs",
        "16",
        "-geometry",
        "40x6",
        "-e",
        "sh",
        "-c",
        script,
    ]
    window = virtual_desktop.launch(need("xterm"), options, env={"LC_ALL": "C.UTF-8"}, timeout=60)
    try:
        model = as_model(virtual_desktop, sees=False)
        text = wait_until(lambda: "中文" in (text := model.do(action="screenshot").text) and text, 120)
        assert "厉鬼测试中文" in text and "20417" in text
        line = virtual_desktop.wait_for("20417")
        assert window.box.holds(virtual_desktop.click(line))
        step = model.do(action="type", text="paid 已付\n")
        assert step.place.terminal
        wait_until(lambda: (tmp_path / "got").exists() and (tmp_path / "got").read_text("utf-8") == "paid 已付\n")
    finally:
        end_app(virtual_desktop, window)


def test_after_its_x_server_dies_a_desktop_fails_once_and_starts_again():
    need("Xvfb")
    ours = psutil.Process()
    before = set(ours.children(recursive=True))
    with ligui.Desktop.virtual((640, 480)) as desktop:
        (server,) = (child for child in set(ours.children(recursive=True)) - before if child.name() == "Xvfb")
        server.send_signal(signal.SIGKILL)
        wait_until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
        with pytest.raises(ToolError, match="desktop has ended"):
            desktop.click(5, 5)
        assert desktop.click(5, 5) == (5, 5)
