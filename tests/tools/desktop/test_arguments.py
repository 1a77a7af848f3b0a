import inspect
import json

import pytest
from pydantic import ValidationError

import ligui
from ligui.api.desktop import desktop_toolset
from ligui.core.errors import BadArguments, SetupError, UsageError
from ligui.core.geometry import Point
from ligui.surface.toolset import Gesture
from ligui.tools.desktop import connect
from ligui.tools.desktop.actions import DESCRIPTION, PLANNERS
from ligui.tools.desktop.arguments import FIELDS, ComputerArguments
from ligui.tools.desktop.keys import parse_chord


def test_every_action_is_planned_described_and_a_method():
    assert set(FIELDS) == set(PLANNERS)
    assert [action for action in FIELDS if action not in DESCRIPTION] == []
    assert [action for action in FIELDS if not inspect.isfunction(getattr(ligui.Desktop, action, None))] == []


def test_the_tool_costs_few_tokens_and_starts_nothing():
    toolset = desktop_toolset()
    (tool,) = toolset.tools
    assert len(json.dumps(tool.schema)) + len(tool.description) < 4000
    assert toolset.scene is None


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ({"action": "clik"}, 'Did you mean "click"'),
        ({"action": "click", "x": 3}, "both x and y"),
        ({"action": "click", "x": float("nan"), "y": 1}, "finite"),
        ({"action": "key", "text": "enter"}, "key does not take text"),
        ({"action": "type"}, "type needs `text`"),
        ({"action": "type", "text": "x" * 100_001}, "at most 100000"),
        ({"action": "wait", "duration": 1e9}, "less than or equal to 300"),
        ({"action": "sequence", "steps": [{"action": "launch", "target": "xterm"}]}, "a sequence's steps are"),
        ({"action": "sequence", "steps": [{"action": "wait"}] * 101}, "at most 100 steps"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, complaint):
    with pytest.raises(ValidationError, match=complaint):
        ComputerArguments.model_validate(call)


def test_fields_that_a_model_fills_with_blanks_are_ignored():
    call = {"action": "type", "text": "", "ref": "", "dx": 0, "hwnd": 0, "args": [], "gone": False, "key": None}
    assert ComputerArguments.model_validate(call).spelt() == {"action": "type", "text": ""}


@pytest.mark.parametrize(
    ("chord", "keys"),
    [
        ("Control_L+S", ["ctrl", "s"]),
        ("win + R", ["super", "r"]),
        ("Return", ["enter"]),
        ("ctrl++", ["ctrl", "+"]),
        ("Page_Down", ["pagedown"]),
        ("ArrowLeft", ["left"]),
        ("A", ["A"]),
    ],
)
def test_key_names_are_forgiving(chord, keys):
    assert parse_chord(chord) == keys


@pytest.mark.parametrize("chord", ["", "ctrl+", "hello world"])
def test_what_is_no_chord_is_refused(chord):
    with pytest.raises(BadArguments, match="nothing was pressed"):
        parse_chord(chord)


@pytest.mark.parametrize(
    "gesture",
    [
        Gesture("click", Point(1, 2), button="right", count=2),
        Gesture("drag", Point(1, 2), Point(3, 4)),
        Gesture("scroll", Point(1, 2), notches=-2),
        Gesture("type", text="厉鬼"),
        Gesture("key", text="Control+ArrowUp"),
    ],
)
def test_a_gesture_becomes_a_call_in_screen_pixels(gesture):
    args = ComputerArguments.model_validate(desktop_toolset().call_for(gesture).arguments)
    assert args.action == gesture.kind
    assert (args.x, args.y, args.space) == ((1, 2, "screen") if gesture.point else (None, None, None))


def test_settings_come_from_the_file_and_arguments_win(home):
    home.mkdir()
    (home / "ligui.yml").write_text("desktop:\n  scroll_step: 7\n  timeout: 5\n", encoding="utf-8")
    settings = desktop_toolset(timeout=9).settings
    assert (settings.scroll_step, settings.timeout) == (7, 9)
    with pytest.raises(UsageError, match="scrol_step: no such field"):
        desktop_toolset(scrol_step=1)
    with pytest.raises(UsageError, match="cannot be 'real'"):
        desktop_toolset("real")


@pytest.mark.parametrize(
    ("platform", "variables", "chosen", "said"),
    [
        ("linux", {"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0"}, "virtual", "Wayland.*virtual desktop"),
        ("linux", {}, "virtual", "DISPLAY is not set.*virtual desktop"),
        ("darwin", {}, "virtual", "macOS.*browser works"),
    ],
)
def test_a_screen_that_cannot_be_had_says_what_works(monkeypatch, platform, variables, chosen, said):
    monkeypatch.setattr(connect, "sys", type("System", (), {"platform": platform}))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert desktop_toolset().kind == chosen
    with pytest.raises(SetupError, match=said):
        ligui.Desktop()
