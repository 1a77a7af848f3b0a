import json
import os

import pytest

import ligui
from ligui.core.approval import Decision, Verdict
from ligui.core.errors import ToolError
from ligui.core.events import Outcome
from ligui.surface.imaging import decode
from ligui.testing import ScriptedModel, call
from tests.support.browser import Pilot

SECRET = 'p@ss "wörd"&42'


def allow_the_site(_):
    return Decision(Verdict.ALLOW_SCOPE)


def test_the_card_shows_the_receiving_site_and_marks_the_element(browser, site, other_site):
    browser.navigate(site.page(f"<div style='height:3000px'></div><iframe src={other_site.url} height=400></iframe>"))
    pilot = Pilot(browser.toolset, "ask", lambda _: Decision(Verdict.REJECT))
    pilot("snapshot")
    assert pilot.attempt("click", name="Save").outcome is Outcome.REJECTED
    (card,) = pilot.asked
    assert (card.summary, card.place.site, other_site.posts) == ('Click button "Save"', other_site.url, [])
    assert 0 < card.mark.top < card.mark.bottom <= card.picture.size[1]


def test_a_form_that_changes_during_the_approval_is_not_sent(browser, site):
    def tamper(_):
        browser.page.fill("[name=customer]", "Someone else")
        return Decision(Verdict.APPROVE)

    browser.navigate(site.url)
    step = Pilot(browser.toolset, "ask", tamper).attempt("click", name="Save")
    assert ("has changed" in step.text, site.posts) == (True, [])


def test_some_things_ask_even_on_an_allowed_site(browser, site, tmp_path, monkeypatch):
    (workspace := tmp_path / "work").mkdir()
    monkeypatch.setattr(browser.toolset, "workspace", workspace)
    for file in (inside := workspace / "in.txt", outside := tmp_path / "out.txt"):
        file.write_text("text")
    pilot = Pilot(browser.toolset, "ask", allow_the_site)

    def asks(tool, **arguments):
        before = len(pilot.asked)
        pilot(tool, **arguments)
        return len(pilot.asked) > before

    assert asks("navigate", url=site.page("<input type=file aria-label=File>"))
    assert not asks("file_upload", name="File", paths=[inside.name])
    assert asks("file_upload", name="File", paths=["../out.txt"])
    for _ in range(2):
        assert asks("evaluate", function="() => 1")
        for tool in ("snapshot", "read", "take_screenshot", "console_messages", "network_requests"):
            assert not asks(tool)
            assert asks(tool, filename=f"{tool}.out")
            assert (workspace / f"{tool}.out").stat().st_size
    for url in [outside.as_uri(), "chrome://version", "data:text/html,hi"] * 2:
        assert asks("navigate", url=url)


@pytest.mark.parametrize(
    "page",
    [
        "<a href=/redirect>Go</a>",
        "<a href={0} target=_blank>Go</a>",
        "<button onclick=\"window.open('/redirect')\">Go</button>",
        "<form method=post action={0}><button>Go</button></form>",
        "<button onclick=\"f.src = '{0}'\">Go</button><iframe id=f></iframe>",
    ],
)
def test_a_page_cannot_leave_the_allowed_sites(browser, site, other_site, page):
    site.page((302, {"Location": other_site.url}, ""), "/redirect")
    pilot = Pilot(browser.toolset, ligui.Policy.allowlist(sites=[site.url]))
    pilot("navigate", url=site.page(page.format(other_site.url)))
    assert f"Blocked a visit to {other_site.url}" in pilot("click", name="Go")
    assert "Blocked" in pilot.attempt("navigate", url=f"{site.url}/redirect").text
    assert pilot.attempt("navigate", url=other_site.url).outcome is Outcome.DENIED
    assert not other_site.visits


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", " java\nscript:1", "http://a\\@b/", "http://", "", "http://a:b/"]
)
def test_addresses_that_are_none_are_refused(browser, url):
    with pytest.raises(ValueError, match="address"):
        browser.navigate(url)


def test_the_notebook_server_cannot_be_opened(pilot, browser, site, other_site, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    port = int(other_site.url.rpartition(":")[2])
    (tmp_path / "jpserver-1.json").write_text(json.dumps({"port": port, "pid": os.getppid()}))
    for host in ("127.0.0.1", "localhost", "lab.localhost", "2130706433"):
        assert "notebook server" in pilot.attempt("navigate", url=f"http://{host}:{port}/lab").text
    with pytest.raises(ToolError, match="notebook server"):
        browser.navigate(site.page((302, {"Location": other_site.url}, "")))
    assert not other_site.visits


def test_a_secret_reaches_the_page_and_nothing_else(browser, site, home):
    url = site.page(
        """<form action=/orders><input name=p aria-label=Password oninput="echo.textContent = 'x'.repeat(395) + value;
        document.title = value; console.log(value)"></form><p id=echo></p>"""
    )
    calls = [call("browser_navigate", url=url), call("browser_type", name="Password", text="{{password}}")]
    calls += [call(f"browser_{tool}") for tool in ("snapshot", "read", "console_messages")]
    calls += [call("browser_find", regex="p@ss"), call("browser_evaluate", function="() => document.title")]
    calls += [
        call("browser_press_key", key="Enter"),
        call("browser_network_requests"),
        call("browser_tabs", action="list"),
    ]
    requests = []
    model = ScriptedModel([*calls, lambda request: requests.append(request) or "Done."])
    with ligui.Agent(model, tools=[browser], approval="auto", secrets={"password": SECRET}) as agent:
        run = agent.run("Log in")
    assert all(step.ok for step in run.steps), run.steps
    assert site.visits[-1].fields == {"p": SECRET}
    written = b"".join(file.read_bytes() for file in home.rglob("*.json*")).decode()
    for text in (requests[0].text, written):
        assert "{{password}}" in text
        assert not any(part in text for part in ("xp@s", "p%40ss", "wörd", "w\\u00f6rd"))


def test_a_secret_is_masked_in_pictures_and_stays_on_its_site(browser, site, other_site):
    pilot = Pilot(browser.toolset, secrets={"password": SECRET}, answer=lambda _: Decision(Verdict.REJECT))
    pilot("navigate", url=site.page(f"<input aria-label=Password><iframe src={other_site.url}></iframe>"))
    step = pilot.attempt("type", name="Password", text="{{password}}")
    box = step.mark
    for picture in (step.picture, pilot.attempt("take_screenshot", fullPage=True).picture):
        assert max(decode(picture).getpixel((box.right - 8, box.center.y))) < 70
    assert not pilot.attempt("type", name="Customer", text="{{password}}").ok
    assert not pilot.attempt("navigate", url=other_site.url + "/?p={{password}}").ok
    assert browser.page.frames[1].input_value("[name=customer]") == ""
