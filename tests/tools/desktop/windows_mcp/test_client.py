"""The real MCP client against a server that answers in Windows-MCP's formats."""

import json
import os

import pytest

import ligui
from ligui.core.errors import SetupError, ToolError, UsageError
from ligui.core.geometry import Box
from ligui.core.runtime import block
from ligui.testing import ScriptedModel, call
from ligui.tools.desktop.windows_mcp.server import LOOKING_TOOLS, PersonInControl
from tests.tools.desktop.windows_mcp.server import COMMAND


@pytest.fixture(scope="module")
def scene_file(tmp_path_factory):
    os.environ["WINDOWS_MCP_TEST_SCENE"] = str(path := tmp_path_factory.mktemp("scene") / "scene.json")
    yield path
    del os.environ["WINDOWS_MCP_TEST_SCENE"]


@pytest.fixture(autouse=True)
def scene(scene_file):
    scene_file.write_text("{}")
    return lambda **parts: scene_file.write_text(json.dumps(parts))


@pytest.fixture(scope="module")
def eyes(scene_file):
    with ligui.WindowsMCP(command=COMMAND) as eyes:
        yield eyes


@pytest.mark.parametrize("use_vision", [False, True])
def test_a_snapshot_is_typed(eyes, use_vision):
    state = eyes.snapshot(use_vision=use_vision)
    assert state.cursor == (300, -200) and bool(state.picture) == use_vision
    assert [(w.id, w.title, w.status, w.active) for w in state.windows] == [
        (65890, "厉鬼.txt - Notepad", "normal", True),
        (131426, "Calculator", "minimized", False),
    ]
    assert [(e.depth, e.role, e.name, e.value, e.box and e.box.center, e.states) for e in state.elements] == [
        (0, "window", "厉鬼.txt - Notepad", None, None, ()),
        (1, "menubar", "Application", None, None, ()),
        (2, "menuitem", "File", None, (130, 150), ()),
        (1, "textbox", 'Text "Editor"', 'a "b"\nline 2', (500, 420), ("focused",)),
        (1, "document", "Page", None, (500, 420), ()),
    ]


def test_a_tree_without_its_margin_and_in_another_language(eyes, scene):
    scene(tree=['└── (-40,7) 复选框 "同意"  [action: toggle]  [toggle:on]'])
    box = eyes.snapshot().elements[1]
    assert (box.depth, box.role, box.states, box.box.center) == (1, "checkbox", ("checked",), (-40, 7))


@pytest.mark.parametrize(
    ("options", "screen"),
    [({}, (-1260, -700)), ({"display": [0]}, (13, 13)), ({"region": (-100, 100, 400, 300)}, (-90, 110))],
)
def test_a_picture_maps_back_to_the_screen(eyes, options, screen):
    shot = eyes.screenshot(**options)
    assert shot.to_screen(10, 10) == screen and shot.private and shot.data.startswith(b"\x89PNG")


def test_a_failed_capture_is_an_error_though_not_marked_as_one(eyes):
    with pytest.raises(ToolError, match="Error capturing"):
        eyes.screenshot(region=(9, 9, 1, 1))


def test_the_other_calls(eyes):
    second = eyes.display_inventory()[1]
    assert (second.box, second.primary, second.scale) == (Box(-1280, -720, 0, 0), False, 1.0)
    assert eyes.control_status().wait_seconds == 2.5
    assert "1 seconds" in eyes.wait(1)
    assert "satisfied" in eyes.wait_for("active_window", "notepad")
    with pytest.raises(ToolError, match=r"Timed out after 0\.30s"):
        eyes.wait_for("text_exists", "zzz", timeout=0.3)


def test_only_the_tools_that_look_are_enabled(eyes):
    assert {tool.name for tool in block(eyes.toolset._connection.list_tools())} == set(LOOKING_TOOLS)


def test_the_gate_is_waited_out_and_then_explained(scene):
    scene(refusals=["USER_CONTROL", "TAKEOVER_PENDING"])
    with ligui.WindowsMCP(command=COMMAND, patience=200) as eyes:
        assert eyes.snapshot().elements
        scene(refusals=["", "", "CONTROL_UNAVAILABLE"])
        with pytest.raises(ToolError, match="cannot reach the desktop"):
            eyes.snapshot()
    scene(refusals=["USER_CONTROL"] * 9)
    with ligui.WindowsMCP(command=COMMAND, patience=0) as eyes, pytest.raises(PersonInControl, match="person uses"):
        eyes.snapshot()


def test_an_acting_tool_is_mounted_by_name_and_asks(monkeypatch):
    monkeypatch.setenv("ANONYMIZED_TELEMETRY", "true")
    offered, asked = [], []

    def first_reply(request):
        offered.extend(name for name in request.tools if name.startswith("mcp__"))
        return call("mcp__windows__PowerShell", command="dir")

    with ligui.WindowsMCP(["PowerShell"], command=COMMAND) as eyes:
        agent = ligui.Agent(ScriptedModel([first_reply, "Done."]), [eyes], approval=lambda p: not asked.append(p))
        run = agent.run("List the folder")
    assert offered == ["mcp__windows__PowerShell"]
    assert asked[0].caution and asked[0].scope is None
    assert run.steps[0].text == "telemetry=false"


def test_wrong_set_up_says_what_to_do(monkeypatch, tmp_path):
    with pytest.raises(UsageError, match='Did you mean "PowerShell"'):
        ligui.WindowsMCP(["Powershell"], command=COMMAND)
    for name in ("PATH", "HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(SetupError, match="uv tool install windows-mcp"):
        ligui.WindowsMCP()
