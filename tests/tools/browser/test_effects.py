"""An action waits for what it caused, and tells of it."""

import asyncio
import threading
import time

import pytest

from ligui.core.errors import ToolError
from ligui.core.runtime import block
from ligui.surface.imaging import decode


def slow(content):
    return lambda _: (time.sleep(0.3), (200, {}, content))[1]


@pytest.mark.parametrize(
    "handler",
    [
        "fetch('/slow').then(r => r.text()).then(show)",
        "fetch('/slow').then(() => fetch('/slow')).then(r => r.text()).then(show)",
        "setTimeout(() => fetch('/slow').then(r => r.text()).then(show), 250)",
        "location = '/slow'",
        "window.open('/slow')",
    ],
)
def test_a_click_shows_its_slow_reply(pilot, site, handler):
    site.page(slow("The reply"), "/slow")
    pilot(
        "navigate",
        url=site.page(f'<button onclick="{handler}">Go</button><p id=p><script>show = t => p.append(t)</script>'),
    )
    assert '"The reply"' in pilot("click", name="Go")


def test_a_direct_click_waits_for_its_request(browser, site):
    site.page(slow("done"), "/slow")
    browser.navigate(site.page("<button onclick=\"fetch('/slow', {method: 'POST'})\">Go</button>"))
    browser.click(name="Go")
    assert browser.network_requests(filter="slow")[0].outcome == "200"


def test_a_request_that_never_ends_is_named_once(pilot, site, monkeypatch):
    monkeypatch.setattr("ligui.tools.browser.tab.REQUEST_TIME", 0.2)
    over = threading.Event()
    site.page(lambda _: over.wait(60) and "", "/poll")
    pilot("navigate", url=site.page("<button onclick=\"fetch('/poll?' + Math.random())\">Go</button>"))
    assert ["Still waiting" in pilot("click", name="Go") for _ in range(2)] == [True, False]
    over.set()


def test_only_the_change_comes_back(pilot, site):
    pilot(
        "navigate",
        url=site.page("<h1>Shop</h1><button onclick='n.textContent++'>Add</button><p id=n>0<p><button>Dead</button>"),
    )
    shown = pilot("click", name="Add")
    assert '- text "1"' in shown
    assert "Shop" not in shown
    pilot("click", name="Dead")
    assert pilot("click", name="Dead") == "Sent; no change seen yet."


def test_tabs_and_history(pilot, browser, site):
    popup = site.page("<title>Popup</title><button onclick='window.close()'>Done</button>")
    pilot("navigate", url=site.page(f"<title>First</title><a href='{popup}' target=_blank>Open</a><a href=/>On</a>"))
    assert 'Page "Popup"' in pilot("click", name="Open")
    assert [place.title for place in browser.tabs()] == ["First", "Popup"]
    assert 'Page "First"' in pilot("click", name="Done")
    assert 'Page "Orders"' in pilot("click", name="On")
    assert 'Page "First"' in pilot("navigate_back")
    assert 'Page "Orders"' in pilot("tabs", action="new", url=site.url)
    assert 'Page "First"' in pilot("tabs", action="select", index=0)
    assert "from 0 to 1" in pilot.attempt("tabs", action="close", index=2).text
    assert 'Page "Orders"' in pilot("tabs", action="close")
    assert "about:blank" in pilot("tabs", action="close")


def test_dialogs(pilot, browser, site):
    shown = pilot(
        "navigate",
        url=site.page("""<button onclick="document.title = confirm('Sure?') + prompt('Name?')">Go</button>
        <script>alert('Welcome')</script>"""),
    )
    assert 'alertdialog "Welcome"' in shown
    assert 'button "Go"' in pilot("handle_dialog", accept=True)
    assert "Sure?" in pilot("click", name="Go", modifiers=["Shift"])
    assert "browser_handle_dialog" in pilot.attempt("click", name="Go").text
    assert "Name?" in pilot("handle_dialog", accept=False)
    pilot("handle_dialog", accept=True, promptText="Ada")
    assert browser.page.title() == "falseAda"
    assert "No dialog" in pilot.attempt("handle_dialog", accept=True).text


def test_downloads_come_back_as_paths_and_replace_nothing(pilot, browser, site):
    url = site.page((200, {"Content-Disposition": 'attachment; filename="report.csv"'}, "a,b"))
    browser.navigate(
        site.page(f"""<a href="{url}">Link</a><a href="{url}" target=_blank>Popup</a><button onclick="Object.assign(
        document.createElement('a'), {{download: 'report.csv',
        href: window.URL.createObjectURL(new Blob(['a,b']))}}).click()">Made</button>""")
    )
    paths = [
        *browser.click(name="Link"),
        *browser.click(name="Made"),
        *browser.navigate(url),
        *browser.click(name="Popup"),
    ]
    assert [path.name for path in paths] == ["report.csv", "report (2).csv", "report (3).csv", "report (4).csv"]
    assert {path.read_text() for path in paths} == {"a,b"}
    assert f"Downloaded {paths[0].with_name('report (5).csv')}" in pilot("click", name="Link")


def test_waiting_for_text(pilot, site):
    pilot(
        "navigate",
        url=site.page("<p id=p>Loading<script>setTimeout(() => p.innerHTML = 'All <b>done</b>', 300)</script>"),
    )
    pilot("wait_for", text="all done", textGone="Loading")
    assert "in vain" in pilot.attempt("wait_for", text="never", time=0.1).text


def test_a_site_that_is_down(browser, site, other_site):
    other_site.close()
    with pytest.raises(ToolError, match="ERR_CONNECTION_REFUSED"):
        browser.navigate(other_site.url)
    browser.navigate(site.url.removeprefix("http://"))
    assert browser.page.title() == "Orders"


def test_live_frames_follow_changes_and_tabs(browser, site):
    browser.navigate(site.page("<body style='background:#f00'>"))
    frames = browser.toolset.scene.frames(640)

    async def until(colour):
        async with asyncio.timeout(30):
            async for frame in frames:
                if tuple(round(part / 255) for part in decode(frame).getpixel((300, 200))) == colour:
                    return frame.size, frame.scale
        return None

    assert block(until((1, 0, 0))) == ((640, 360), 2)
    browser.evaluate("() => { document.body.style.background = '#0f0' }")
    assert block(until((0, 1, 0))) == ((640, 360), 2)
    browser.tabs("new", url=site.page("<body style='background:#00f'>"))
    assert block(until((0, 0, 1)))
    block(frames.aclose())
