import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import ligui
from ligui.core.errors import SetupError, StaleTarget, ToolError, UsageError
from ligui.core.runtime import block
from ligui.testing import ScriptedModel, call
from ligui.tools.browser import health
from ligui.tools.browser.finder import find_browser
from tests.support.basics import wait_until
from tests.support.browser import Pilot, need_browser

HOLDER = "import ligui; b = ligui.Browser(); b.snapshot(); print('open', flush=True); input()"


@pytest.fixture(autouse=True)
def _a_browser():
    need_browser()


def own_chromium(mark):
    (found,) = [
        p for p in psutil.Process().children(recursive=True) if {mark, "--remote-debugging-pipe"} <= set(command(p))
    ]
    return found


def command(process):
    try:
        words = " ".join(process.cmdline()).split()
    except psutil.Error:
        return []
    return [] if any(word.startswith("--type=") for word in words) else words


def write_settings(home, text):
    home.mkdir(exist_ok=True)
    (home / "ligui.yml").write_text(text)


def test_logins_survive_in_a_profile_and_pass_to_throwaway_browsers(site, home):
    login = site.page((200, {"Set-Cookie": "session=ada"}, "<script>localStorage.token = 't'</script>"))
    who = site.page(lambda visit: f"<p>{visit.headers['Cookie']} <script>document.write(localStorage.token)</script>")
    with ligui.Browser() as first:
        first.navigate(login)
        assert first.screenshot().private
    with ligui.Browser() as second:
        visits = len(site.visits)
        logins = block(second.toolset.logins())
        assert len(site.visits) == visits
        second.navigate(who)
        assert second.read() == "session=ada t"
        block(second.toolset.reset())
        assert [place.url for place in second.tabs()] == ["about:blank"]
    assert (home / "ligui-browser").stat().st_mode & 0o077 == 0
    with ligui.Browser(logins=logins) as worker:
        worker.navigate(site.page((200, {"Set-Cookie": "session=bo"}, "")))
        block(worker.toolset.reset())
        worker.navigate(who)
        assert worker.read() == "session=ada t"
    with ligui.Browser("other") as other:
        other.navigate(who)
        assert other.read() == "None undefined"


@pytest.mark.parametrize("profile", [None, "default"])
def test_closing_lets_the_browser_tidy_up(site, monkeypatch, profile):
    with tempfile.TemporaryDirectory() as folder:  # Short, since it will hold a socket.
        monkeypatch.setenv("TMPDIR", folder)
        with ligui.Browser(profile) as browser:
            browser.navigate(site.url)
            assert any(Path(folder).iterdir())
        assert list(Path(folder).iterdir()) == []


def test_a_held_profile_names_its_holder_and_a_kill_frees_it(site):
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        try:
            assert holder.stdout.readline().strip() == b"open"
            with pytest.raises(SetupError, match=f"in use by process {holder.pid}"):
                ligui.Browser().navigate(site.url)
        finally:
            holder.kill()
    with ligui.Browser() as third:
        third.navigate(site.url)
        assert third.page.title() == "Orders"


def test_in_one_process_a_profile_passes_on_from_an_idle_agent_or_a_dropped_browser(site):
    with ligui.Agent(
        ScriptedModel([call("browser_navigate", url=site.url), "Done."]), ["browser"], approval="auto"
    ) as agent:
        assert agent.run("Open it").steps[0].ok
        browser = ligui.Browser()
        browser.navigate(site.url)
        with pytest.raises(SetupError, match=f"in use by process {os.getpid()}"):
            ligui.Browser().navigate(site.url)
        del browser
        with ligui.Browser() as again:
            assert again.page.url == "about:blank"


@pytest.mark.parametrize(("profile", "victim"), [(None, "browser"), ("default", "browser"), ("default", "driver")])
def test_a_crash_gives_one_clear_error_and_then_a_new_browser(site, home, monkeypatch, profile, victim):
    monkeypatch.setenv("SOME_API_KEY", "not for the browser")
    write_settings(home, "browser: {args: [--ligui-crash-test], viewport: [800, 600]}")
    with ligui.Browser(profile) as browser:
        browser.navigate(site.url)
        (save,) = browser.find("Save")
        assert browser.screenshot().size == (800, 600)
        process = own_chromium("--ligui-crash-test")
        assert "SOME_API_KEY" not in psutil.Process(process.pid).environ()
        (process if victim == "browser" else process.parent()).kill()
        with pytest.raises(ToolError, match="closed or has crashed"):
            browser.snapshot()
        browser.navigate(site.url)
        with pytest.raises(StaleTarget):
            browser.click(save)
        process = own_chromium("--ligui-crash-test")
    wait_until(lambda: not process.is_running())


def test_a_crashed_or_closed_tab_is_replaced(browser, site):
    pilot = Pilot(browser.toolset)
    pilot("navigate", url=site.url)
    browser.page.close()
    assert "Tab 0 closed" in pilot("snapshot")
    pilot.attempt("navigate", url="chrome://crash")
    wait_until(lambda: pilot.attempt("navigate", url=site.url).ok)
    assert 'button "Save"' in pilot("snapshot")


@pytest.mark.skipif(os.name == "nt", reason="makes programs by their mode")
def test_the_order_in_which_a_browser_is_found(tmp_path, home, monkeypatch):
    def program(name):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o700)
        return path

    monkeypatch.delenv("LIGUI_BROWSER_PATH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(SetupError, match="playwright install chromium"):
        find_browser()
    for name in ("bin/chromium", "chromium-999/chrome-linux/chrome", "chromium-1200/chrome-linux64/chrome"):
        assert program(name) == find_browser()
    for name in ("bin/chromium-headless-shell", "chromium_headless_shell-1200/linux64/chrome-headless-shell"):
        assert program(name) == find_browser(lean=True) != find_browser()
    write_settings(home, f"browser: {{path: {program('saved')}}}")
    assert find_browser().name == "saved"
    monkeypatch.setenv("LIGUI_BROWSER_PATH", str(program("named")))
    assert find_browser().name == "named"
    monkeypatch.setenv("LIGUI_BROWSER_PATH", "/no/such")
    with pytest.raises(SetupError, match='LIGUI_BROWSER_PATH is "/no/such"'):
        find_browser()


def test_doctor_starts_the_browser(monkeypatch):
    assert health.checks()[0].works
    monkeypatch.setenv("LIGUI_BROWSER_PATH", sys.executable)
    (check,) = health.checks()
    assert not check.works
    assert "did not start" in check.detail


def test_wrong_settings_and_names(home):
    with pytest.raises(UsageError, match="profile cannot be named"):
        ligui.Browser("../elsewhere")
    write_settings(home, "browser:\n  headles: true")
    with pytest.raises(UsageError, match=r"line 2.*headles"):
        ligui.Browser()
