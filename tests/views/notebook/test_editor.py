"""The whole job: from a JupyterLab cell, a model behind HTTP works a real editor on a virtual desktop."""

import os
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from ligui.testing import call
from tests.support.basics import REPOSITORY, need, wait_until
from tests.support.browser import need_browser
from tests.support.notebook import PATIENT, point_at

HAIKU = "An old silent pond 厉鬼"


@pytest.fixture(scope="module")
def nb(jupyter):
    need("Xvfb"), need("mousepad")
    notebook = jupyter.open()
    notebook.execute(f"{PATIENT}\nd = ligui.Desktop.virtual(size=(1280, 800))")
    yield notebook
    notebook.close()


def test_each_action_is_approved_and_the_file_is_saved(nb, jupyter):
    (path := jupyter.folder / "haiku.txt").touch()
    actions = [
        ("Approve", "mousepad", {"action": "launch", "target": "mousepad", "args": [str(path)]}),
        ("Reject", "Never sent", {"action": "type", "text": "Never sent"}),
        ("Approve", HAIKU, {"action": "type", "text": HAIKU}),
        ("Approve", "ctrl+s", {"action": "key", "key": "ctrl+s"}),
    ]
    jupyter.model.play([*(call("computer", arguments) for *_, arguments in actions), "Saved."])
    nb.run("run = ligui.Agent(desktop=d).run('Write a haiku in the editor and save it')", "print(run.status)")
    for button, shown, _ in actions:
        expect(nb.widget.get_by_role("group", name="Proposed action")).to_contain_text(shown)
        assert (path.read_text("utf-8"), nb.outputs()[1]) == ("", [])
        nb.button(button).click()
    assert nb.finish()[1][0]["text"] == "done\n"
    assert wait_until(lambda: path.read_text("utf-8")) == HAIKU


def test_a_run_with_both_surfaces_shows_the_one_in_use_or_the_one_chosen(nb, jupyter, site):
    keys = [call("computer", action="key", key=key) for key in ("End", "Home")]
    jupyter.model.play([*keys, call("browser_navigate", url=site.url), call("ask_user", question="?", choices=["Ok"])])
    nb.run("d.launch('mousepad')\nwith ligui.Agent(desktop=d) as agent: run = agent.run('Use both')")
    nb.button("Allow for this app mousepad").click()
    expect(nb.widget.get_by_role("group", name="Proposed action")).to_contain_text(site.url)
    nb.button("Approve").click()
    expect(nb.widget).to_contain_text("Live browser")
    nb.button("Desktop").click()
    expect(nb.widget).to_contain_text("Live desktop")
    nb.button("Stop").click()
    nb.finish()
    assert nb.value("[step.approved_by for step in run.steps[:3]]") == ["person", "grant for mousepad", "person"]


def test_an_agent_cannot_operate_the_notebook_on_its_own_screen(nb, jupyter):
    nb.execute("d.launch('mousepad')")
    on_screen = {"headless": False, "executable_path": need_browser(), "env": os.environ | nb.value("d.environment")}
    with closing(jupyter.browser.browser_type.launch(**on_screen)) as browser:
        shared = jupyter.reopen(nb.path.name, browser=browser)
        attempts = [call("computer", action="click", x=640, y=400), call("computer", action="key", key="Enter")]
        jupyter.model.play([call("ask_user", question="Ready?", choices=["Yes"]), *attempts, "I cannot."])
        shared.run("run = ligui.Agent(desktop=d, approval='auto').run('Press Approve')")
        shared.button("Yes").click()
        shared.finish()
    assert "holds ligui's approvals" in nb.value("run.steps[1].text")
    assert nb.value("[run.steps[1].delivery, run.steps[2].place.app]") == ["not sent", "mousepad"]


def test_the_quickstart_under_run_all(jupyter):
    shutil.copy(REPOSITORY / "notebooks" / "quickstart.ipynb", jupyter.folder)
    writing = [call("computer", action="type", text=HAIKU), call("computer", action="key", key="ctrl+s")]
    jupyter.model.play([writing, call("computer", action="wait", duration=1), "Saved."])
    quickstart = jupyter.reopen("quickstart.ipynb")
    quickstart.execute(PATIENT)
    quickstart.run()
    quickstart.button("Approve these 2 steps").click()
    quickstart.page.get_by_role("button", name="Allow for this site").click()
    *earlier, batch = quickstart.finish()
    assert any(HAIKU in output.get("text", "") for outputs in earlier for output in outputs)
    assert "R-0006" in batch[-1]["data"]["text/plain"]
    assert "widget-view" not in quickstart.save()
    quickstart.close()


def test_clicks_drags_and_keys_on_the_watched_picture_reach_the_editor(nb, jupyter):
    (path := jupyter.folder / "by-hand.txt").write_text("replace\n" * 3, "utf-8")
    nb.execute(f"d.close()\nd = ligui.Desktop.virtual(size=(1280, 800))\nd.launch('mousepad', [{str(path)!r}])")
    nb.execute("d.wait_for('replace')")
    left, top, *_ = nb.value("next(e.box for e in d.snapshot().elements if 'multiline' in e.states)")
    nb.run("view = ligui.watch(d)")
    nb.finish()
    point_at(nb.widget, left + 20, top + 8, click_count=2)
    nb.page.keyboard.type("By hand")
    nb.page.keyboard.press("Control+s")
    wait_until(lambda: path.read_text("utf-8") == "By hand\nreplace\nreplace\n")
    nb.page.mouse.wheel(0, 200)
    nb.widget.get_by_label("Type a secret").check()
    point_at(nb.widget, left + 200, top + 8)
    nb.page.keyboard.type("s3cret!")
    nb.page.keyboard.press("Control+s")
    wait_until(lambda: path.read_text("utf-8").startswith("By hands3cret!"))
    area = nb.widget.locator("canvas").bounding_box()
    nb.page.mouse.down()
    nb.page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
    nb.page.mouse.up()
    expect(nb.widget.get_by_role("log")).to_contain_text("Drag")
    done = nb.value("[step.arguments for step in view.finish().steps if step.ok]")
    assert {arguments["action"] for arguments in done} == {"click", "type", "key", "scroll", "drag"}
    assert [arguments["text"] for arguments in done if "text" in arguments][-1] == "{{password}}"

    nb.execute("d.close()")
    expect(nb.page.locator(".ligui-record")).to_contain_text("Demonstration")
    assert "s3cret" not in nb.save()
