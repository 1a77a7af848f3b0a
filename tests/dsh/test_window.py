"""`ligui dsh open` on a screen of its own."""

import os
import subprocess
import sys

import psutil
import pytest

from ligui.core.approval import HIDDEN_MARK
from tests.support.basics import ligui_command, wait_until
from tests.support.browser import need_browser
from tests.support.desktop import Model
from tests.support.dsh import loopback_environment, need_dsh, succeed, web_rows


@pytest.fixture
def opened(virtual_desktop, serve_model, tmp_path):
    from ligui.store.settings import save_setting

    need_dsh(), need_browser()
    environment = os.environ | loopback_environment(serve_model()) | virtual_desktop.environment
    save_setting("browser", {"args": ["--force-renderer-accessibility", "--lang=en-US"]})
    web_rows(tmp_path)
    command = [sys.executable, "-m", "ligui", "dsh", "open"]
    with (tmp_path / "said").open("w") as said:
        process = subprocess.Popen(command, env=environment, cwd=tmp_path, stdout=said, stderr=said)
    yield process, environment
    process.terminate()
    process.wait(60)


def test_it_opens_signed_in_is_off_limits_and_ends_with_its_window(opened, virtual_desktop, tmp_path, home):
    process, environment = opened
    (window,) = wait_until(virtual_desktop.windows, 150)

    def is_signed_in():
        return process.poll() is not None or "Continue" in read_by_eye(virtual_desktop)

    wait_until(is_signed_in, 120)
    assert [each.title for each in virtual_desktop.windows()] == [f"厉鬼{HIDDEN_MARK}"]
    started = psutil.Process(process.pid).children(recursive=True)
    lines = [each.info["cmdline"] or () for each in psutil.process_iter(["cmdline"]) if each in started]
    assert (len(lines) > 2, any("token" in word for line in lines for word in line)) == (True, False)
    assert (home / "ligui-window-ligui/entrance.html").stat().st_mode & 0o077 == 0

    x, y = window.box.center
    for action in ({"action": "click", "x": x, "y": y, "space": "screen"}, {"action": "key", "key": "Enter"}):
        step = Model(virtual_desktop).do(**action)
        assert (step.ok, step.delivery, "approval" in step.text) == (False, "not sent", True)
    assert "already open" in ligui_command("dsh", "open", env=environment).stderr

    virtual_desktop.window("close", window)
    assert process.wait(60) == 0
    wait_until(lambda: not any(p in started and p.info["status"] != "zombie" for p in psutil.process_iter(["status"])))
    said = (tmp_path / "said").read_text()
    assert ("token" in said, "did not activate" in said) == (False, False), said
    assert not (home / "ligui-window-ligui/entrance.html").exists()


def read_by_eye(desktop):
    """No tool of ours reads this window, so the test asks the backend."""
    from ligui.core.runtime import block

    snapshot = block(desktop.toolset.scene.backend.read(None, everything=True))
    return [element.name for element in snapshot.elements]


def test_what_cannot_open_says_why():
    need_dsh()
    succeed("install", "--profile", "quiet", "--from", "headless")
    assert "has no web UI" in ligui_command("dsh", "open", "--profile", "quiet").stderr
    if sys.platform == "linux":
        ended = ligui_command("dsh", "open")
        assert (ended.returncode, "no screen" in ended.stderr) == (2, True)
