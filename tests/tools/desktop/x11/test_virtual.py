import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ligui.core.errors import SetupError, ToolError, UsageError
from ligui.core.runtime import block
from tests.support.basics import need, wait_until
from tests.support.x11 import processes_of

OWNS_A_DESKTOP = """
import json, ligui, sys
from ligui.core.runtime import block
desktop = ligui.Desktop.virtual((640, 480))
desktop.launch("galculator", timeout=60)
desktop.snapshot()
desktop.screenshot()
block(block(desktop.toolset.desk()).backend.launch("sh", ["-c", "trap '' TERM; sleep 600"], {}, None))
print(json.dumps(desktop.environment), flush=True)
sys.stdin.read()
"""


def virtual(size=(640, 480)):
    need("Xvfb")
    from ligui.tools.desktop.x11.backend import X11Backend

    return block(X11Backend.virtual(size))


@pytest.fixture
def backend():
    backend = virtual()
    yield backend
    block(backend.close())


def x_server_of(environment):
    return next(process for process in processes_of(environment) if process.name() == "Xvfb")


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_nothing_is_left_behind(ending):
    need("galculator")
    with subprocess.Popen(
        [sys.executable, "-c", OWNS_A_DESKTOP], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as owner:
        environment = json.loads(owner.stdout.readline())
        files = [Path(environment["XAUTHORITY"]).parent, Path(f"/tmp/.X11-unix/X{environment['DISPLAY'][1:]}")]
        assert all(file.exists() for file in files)
        assert {"Xvfb", "openbox", "dbus-daemon", "galculator"} <= {each.name() for each in processes_of(environment)}
        if ending == "kill":
            owner.kill()
    wait_until(lambda: not processes_of(environment) and not any(file.exists() for file in files))


def test_only_the_cookie_opens_it_and_never_over_tcp(backend):
    from ligui.tools.desktop.x11.backend import X11Backend

    with pytest.raises(SetupError, match="Cannot open the X display"):
        block(X11Backend.connect(backend.environment["DISPLAY"]))
    assert not x_server_of(backend.environment).net_connections("inet")
    assert Path(backend.environment["XAUTHORITY"]).parent.stat().st_mode & 0o077 == 0
    assert "DISPLAY" not in os.environ


def test_a_dead_server_is_a_clear_error(backend):
    x_server_of(backend.environment).terminate()
    wait_until(lambda: not block(is_alive(backend)))
    for call in (backend.windows, backend.cursor, backend.clipboard, backend.read, backend.checkpoint):
        with pytest.raises(ToolError, match=r"X server .* is gone"):
            block(call())


async def is_alive(backend):
    return backend.alive


def test_a_4k_screen_is_captured():
    backend = virtual((3840, 2160))
    shot = block(backend.capture(block(backend.bounds()), (1280, 720)))
    block(backend.close())
    assert (shot.size, shot.to_screen(1279, 719)) == ((1280, 720), (3837, 2157))


@pytest.mark.parametrize("size", [(0, 0), (100_000, 600), (800.5, 600), (800,)])
def test_an_impossible_size_is_refused(size):
    with pytest.raises(UsageError, match="from 64 to 8192"):
        virtual(size)


def test_missing_programs_are_named_with_their_packages(monkeypatch, tmp_path):
    need("Xvfb")
    from ligui.tools.desktop.x11.health import checks

    assert [check.works for check in checks()] == [False, True, True]
    monkeypatch.setenv("PATH", str(tmp_path))
    assert checks()[-1].mend == "sudo apt install xvfb openbox dbus"


def test_launching_names_what_is_missing_and_keeps_keys_from_programs(backend, tmp_path, monkeypatch):
    with pytest.raises(ToolError, match='Did you mean "galculator"'):
        block(backend.launch("galculatr", [], {}, None))
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-test")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    block(backend.launch("sh", ["-c", "env > draft; mv draft seen"], {"EXTRA": "1; 2"}, str(tmp_path)))
    wait_until((tmp_path / "seen").exists)
    seen = (tmp_path / "seen").read_text(encoding="utf-8")
    assert "EXTRA=1; 2" in seen
    assert "sk-test" not in seen
    assert "wayland-0" not in seen
