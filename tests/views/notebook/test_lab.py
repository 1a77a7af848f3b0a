"""Every control of the widget, clicked in a real JupyterLab and Notebook 7. The agent works a real browser."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from ligui.core.approval import APPROVAL_MARK
from ligui.testing import call, thinking
from tests.support.basics import wait_until
from tests.support.notebook import PATIENCE, PATIENT, point_at

RUN = "run = agent.run('Enter the order')"
SAVE = call("browser_click", target="button")
LOGIN = """<title>Sign in</title><form method="post" action="/orders">
<p><label>User <input name="user"></label><p><label>Password <input name="word" type="password"></label>
<p><button>Sign in</button></form>"""


def typing(text, field="customer"):
    return call("browser_type", target=f"[name={field}]", text=text)


def start_kernel(jupyter, app):
    notebook = jupyter.open(app=app)
    notebook.execute(f"{PATIENT}\nb = ligui.Browser(profile=None, headless=True)")
    return notebook


@pytest.fixture(scope="module")
def front_ends(jupyter):
    opened = {}
    yield lambda app: opened.get(app) or opened.setdefault(app, start_kernel(jupyter, app))
    for notebook in opened.values():
        notebook.close()


@pytest.fixture
def nb(request, front_ends, site):
    """A notebook with `b`, a browser on the order form, and a new `agent` that works it."""
    notebook = front_ends(getattr(request, "param", "lab"))
    notebook.page.bring_to_front()
    notebook.execute(f"b.navigate({site.url!r}); agent = ligui.Agent(tools=[b, 'files'])")
    yield notebook
    notebook.interrupt()
    notebook.finish()
    notebook.execute("agent.close()")


@pytest.fixture
def model(jupyter):
    jupyter.model.requests.clear()
    return jupyter.model


in_both = pytest.mark.parametrize("nb", ["lab", "notebook"], indirect=True)


def proposed(nb, text):
    expect(nb.widget.get_by_role("group", name="Proposed action")).to_contain_text(text)


@in_both
def test_approve_reject_edit_and_wider_approvals(nb, model, site):
    model.play([SAVE, typing("Bo"), [typing("3", "quantity"), typing("Rush", "notes")], typing("4", "quantity"), SAVE])
    nb.run(RUN, "outcomes = [step.outcome for step in run.steps]")
    proposed(nb, 'Click button "Save"')
    nb.widget.get_by_label("Note for the model").fill("use Archive")
    nb.button("Reject").click()
    proposed(nb, "Bo")
    assert site.posts == []
    assert "use Archive" in model.requests[1].latest

    nb.button("Edit the arguments").click()
    nb.widget.get_by_label("Arguments", exact=True).fill("{broken")
    nb.button("Approve").click()
    expect(nb.widget.get_by_role("alert")).to_contain_text("not JSON")
    nb.widget.get_by_label("Arguments", exact=True).fill(json.dumps({"target": "[name=customer]", "text": "Ada"}))
    nb.button("Approve").click()
    nb.button("Approve these 2 steps").click()
    nb.button(f"Allow for this site {site.url}").click()
    nb.finish()
    assert site.posts == [{"customer": "Ada", "quantity": "4", "product": "Tea", "notes": "Rush"}]
    assert nb.value("outcomes") == ["rejected", *["ok"] * 5]


@in_both
def test_steer_pause_questions_and_stop(nb, model, site):
    ask = call("ask_user", question="Which carrier?", choices=["Post", "Courier"])
    model.play([ask, call("ask_user", question="The code?", secret=True), SAVE])
    nb.run(RUN)
    nb.widget.get_by_label("Steer the model").fill("Be quick")
    nb.button("Send").click()
    expect(nb.widget.get_by_role("list", name="Not yet read")).to_contain_text("Be quick")
    nb.button("Pause").click()
    expect(nb.widget.get_by_role("status")).to_have_text("Paused")
    nb.button("Resume").click()
    nb.button("Courier").click()
    expect(nb.widget.get_by_label("Your answer")).to_have_attribute("type", "password")
    nb.widget.get_by_label("Your answer").fill("otp-918273")
    nb.button("Answer").click()
    proposed(nb, "Save")
    assert "Courier" in model.requests[1].latest
    assert "Be quick" in model.requests[2].text
    assert "otp-918273" not in model.requests[2].text + nb.widget.inner_html()
    nb.button("Stop").click()
    nb.finish()
    assert (nb.value("run.status"), site.posts) == ("stopped", [])


@pytest.mark.parametrize("cell", [RUN, "run = await agent.arun('Go')", "run = agent.start('Go').wait()"])
def test_run_all_waits_for_the_click_and_the_action_runs_once(nb, model, site, cell):
    model.play([SAVE, "Saved."])
    nb.run(cell, "print(run.status, run.answer)")
    proposed(nb, "Save")
    expect(nb.page).to_have_title(re.compile(APPROVAL_MARK))
    assert (nb.outputs()[1], site.posts) == ([], [])
    nb.button("Approve").dblclick()
    assert nb.finish()[1][0]["text"] == "done Saved.\n"
    assert len(site.posts) == 1
    expect(nb.page).not_to_have_title(re.compile(APPROVAL_MARK))


def test_a_started_run_is_approved_after_its_cell_has_ended(nb, model, site):
    model.play([SAVE, "Saved."])
    nb.run("run = agent.start('Go')")
    nb.finish()
    nb.button("Approve").click()
    expect(nb.page.locator(".ligui-record")).to_contain_text("Saved.")
    assert len(site.posts) == 1


def test_a_key_approves_only_on_a_button_that_tab_led_to(nb, model, site):
    model.play([SAVE, SAVE, "Saved."])
    nb.run(RUN)
    nb.button("Approve").press("Space")
    nb.button("Approve").press("Enter")
    nb.button("Reject").click()
    expect(nb.widget.get_by_role("log")).to_contain_text("rejected")
    proposed(nb, "Save")
    nb.widget.get_by_role("button", name="Allow for").press("Shift+Tab")
    nb.page.keyboard.press("Enter")
    nb.finish()
    assert nb.value("[step.outcome for step in run.steps]") == ["rejected", "ok"]


def test_interrupt_stops_the_run_and_the_cells_behind_it(nb, model, site):
    model.play([SAVE])
    nb.run(RUN, "print('next')")
    proposed(nb, "Save")
    nb.interrupt()
    first, second = nb.finish()
    assert ("stopped" in first[0]["data"]["text/plain"], first[-1]["ename"], second) == (True, "KeyboardInterrupt", [])
    assert site.posts == []


def test_words_stream_and_a_write_shows_its_diff(nb, model, jupyter):
    (jupyter.folder / "notes.txt").write_text("one\ntwo\n")
    gate = threading.Event()
    said = [thinking("Weigh it up."), "I will **rewrite** it.", call("read_file", path="notes.txt")]
    model.play([said, lambda _: gate.wait(PATIENCE) and call("write_file", path="notes.txt", content="one\n2\n"), "Ok"])
    nb.run(RUN)
    expect(nb.widget.locator("strong")).to_have_text("rewrite")
    expect(nb.widget.get_by_text("Weigh it up.")).to_be_hidden()
    nb.widget.get_by_text("Thinking").click()
    expect(nb.widget.get_by_text("Weigh it up.")).to_be_visible()
    expect(nb.widget.locator("footer")).to_contain_text(re.compile(r"tokens/s.*cached.*cost.*context"))
    gate.set()
    expect(nb.widget.get_by_role("row").last).to_have_text("2+2")
    assert (jupyter.folder / "notes.txt").read_text() == "one\ntwo\n"
    nb.button("Approve").click()
    nb.finish()
    assert (jupyter.folder / "notes.txt").read_text() == "one\n2\n"


def test_markup_from_a_page_or_the_model_stays_text(nb, model, site, other_site):
    markup = f'<img src="{other_site.url}/x" onerror="window.ran=1"><script>window.ran=1</script>\x1b[31m'
    escaped = markup.replace("<", "&lt;")
    nb.execute(f"b.navigate({site.page(f'<title>{escaped}</title><button>{escaped}</button>')!r})")
    reply = f"{markup} ![p]({other_site.url}/y) [link](javascript:window.ran=1)"
    ask = call("ask_user", question=markup, choices=[markup])
    model.play([[thinking(markup), reply, call("browser_snapshot")], SAVE, ask, reply])
    nb.run(f"run = agent.run({markup!r})")
    proposed(nb, "<img src=")
    nb.button("Approve").click()
    expect(nb.widget.get_by_role("group", name="Question")).to_contain_text("<script>")
    assert nb.widget.locator("img, script, a[href^=javascript]").count() == 0
    nb.widget.get_by_role("button", name="<img").click()
    expect(nb.page.locator(".ligui-record")).to_contain_text("<script>")
    assert (nb.page.evaluate("window.ran"), other_site.visits) == (None, [])


@in_both
def test_taking_over_logs_in_and_keeps_the_password_out(nb, model, site, jupyter):
    nb.execute(f"b.navigate({site.page(LOGIN)!r})")
    fields = nb.value("[e.box.center for e in b.snapshot().elements if e.role == 'textbox']")
    model.play([call("ask_user", question="Please sign in", choices=["Done"]), "Thanks."])
    nb.run(RUN)
    nb.button("Take over").click()
    for field, text in zip(fields, ["ada", "hunter2-厉鬼x"], strict=True):
        point_at(nb.widget, *field)
        nb.page.keyboard.type(text)
    nb.page.keyboard.press("Backspace")
    expect(nb.widget).to_contain_text(re.compile(r"(?<!•)•{10} "))
    nb.page.keyboard.press("Enter")
    assert wait_until(lambda: site.posts, PATIENCE) == [{"user": "ada", "word": "hunter2-厉鬼"}]
    nb.widget.get_by_label("Steer the model").press_sequentially("not for the page")
    nb.button("Resume").click()
    nb.button("Done").click()
    nb.finish()
    by_hand = nb.value("[step.summary for step in run.steps if step.by == 'person']")
    assert any("{{password}}" in summary for summary in by_hand)
    journal = next(jupyter.folder.glob(f"*/ligui-runs/{nb.value('run.id')}/journal.jsonl")).read_text("utf-8")
    assert "hunter2" not in journal + nb.save() + model.requests[-1].text
    assert "not for the page" not in journal


@in_both
def test_the_timeline_goes_back_live_and_after_the_end(nb, model, site):
    pages = [site.page(f'<body style="background:{colour}">{colour}') for colour in ("red", "blue")]
    model.play([*(call("browser_navigate", url=url) for url in pages), call("ask_user", question="?", choices=["Ok"])])
    nb.run("agent.approval = 'auto'", RUN)
    expect(nb.button("Ok")).to_be_visible()
    wait_until(lambda: colour_of(nb.widget) == "blue")
    nb.widget.get_by_label("Timeline").fill("0")
    wait_until(lambda: colour_of(nb.widget) == "red")
    nb.button("Back to live").click()
    wait_until(lambda: colour_of(nb.widget) == "blue")
    narrow = nb.widget.locator("canvas").bounding_box()["width"]
    nb.button("Enlarge").click()
    assert nb.widget.locator("canvas").bounding_box()["width"] > narrow
    nb.button("Stop").click()
    nb.finish()

    nb.run("run.show()")
    expect(nb.widget.get_by_role("status")).to_have_text("Stopped")
    wait_until(lambda: colour_of(nb.widget) == "blue")
    nb.widget.get_by_role("log").locator("summary").first.click()
    wait_until(lambda: colour_of(nb.widget) == "red")
    nb.button("Close").click()
    expect(nb.page.locator(".ligui-record")).to_be_visible()


def colour_of(scope):
    pixel = "c => [...c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data]"
    red, _, blue, _ = scope.locator("canvas").evaluate(pixel)
    return "red" if red > blue + 100 else "blue" if blue > red + 100 else None


def test_it_follows_the_theme_and_fits_a_narrow_cell(nb, model):
    model.play([[typing("A" * 300), SAVE]])
    nb.run(RUN)
    proposed(nb, "AAA")
    expect(nb.widget).to_have_attribute("data-theme", "light")
    nb.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(nb.widget).to_have_attribute("data-theme", "dark")
    nb.command("apputils:change-theme", theme="JupyterLab Light")
    assert nb.widget.evaluate("w => { w.style.width = '320px'; return w.scrollWidth <= w.clientWidth }")
    assert nb.widget.locator(":is(input, textarea):not([aria-label], label *)").count() == 0


def test_a_batch_shows_its_workers_and_can_be_stopped(nb, site):
    red = site.page('<body style="background:red">')
    nb.run(f"""
import threading
from ligui.views.notebook.grid import WorkerGrid
stopped = threading.Event()
grid = WorkerGrid("orders.csv", on_stop=stopped.set)
grid.worker("Worker 1", b.toolset, "row 7"); grid.worker("Worker 2", None); grid.progress(6, 40, failed=1)
grid.warn("They share a login.")
b.navigate({red!r})
stopped.wait(); grid.close("Stopped after 6 rows")""")
    expect(nb.widget.get_by_role("status")).to_have_text("6 of 40 rows · 1 failed")
    expect(nb.widget).to_contain_text("They share a login.")
    wait_until(lambda: colour_of(nb.widget.get_by_role("figure", name="Worker 1")) == "red")
    nb.button("Stop").click()
    assert nb.finish()[0][0]["data"] == {"text/plain": "Stopped after 6 rows"}


def test_a_saved_notebook_is_small_and_reopens_with_its_record(nb, model, jupyter):
    model.play([typing("Ada"), "The order is in."])
    nb.run("agent.run('Enter the order')")
    nb.button("Approve").click()
    nb.finish()
    saved = nb.save()
    assert len(saved) < 60_000
    assert "widget-view" not in saved
    (jupyter.folder / "copy.ipynb").write_text(saved, encoding="utf-8")
    copy = jupyter.reopen("copy.ipynb")
    expect(copy.page.get_by_text("The order is in.", exact=True)).to_have_count(1)
    copy.close()


def test_a_logged_in_browser_leaves_nothing_in_the_file(nb, model, site):
    page = site.page("<title>Private matters</title><button>Pay the private bill</button>")
    model.play([call("browser_navigate", url=page), SAVE, "Paid."])
    nb.run("with ligui.Agent(tools=['browser']) as own: own.run('Pay')")
    nb.button("Approve").click()
    proposed(nb, "private bill")
    during = nb.save()
    nb.button("Approve").click()
    nb.finish()
    assert not re.search("private|base64|image/", during + nb.save(), re.IGNORECASE)


def test_a_reloaded_page_gets_its_buttons_back(jupyter, model, site):
    nb = start_kernel(jupyter, "lab")
    model.play([["Opening it.", call("browser_navigate", url=site.url)], SAVE, "Saved."])
    nb.run("run = ligui.Agent(tools=[b]).run('Go')")
    nb.button("Approve").click()
    proposed(nb, "Save")
    nb.save()
    nb.page.on("dialog", lambda dialog: dialog.accept())
    nb.page.reload()
    proposed(nb, "Save")
    expect(nb.widget.get_by_role("log")).to_contain_text("Opening it.")
    expect(nb.page).to_have_title(re.compile(APPROVAL_MARK))
    nb.button("Approve").click()
    expect(nb.widget.get_by_role("status")).to_have_text("Done")
    assert len(site.posts) == 1
    nb.close()


def test_the_input_fallback_marks_the_title_too(nb, model, site):
    model.play([SAVE, "Saved."])
    nb.run(f"from unittest import mock\nwith mock.patch('ligui.views.notebook.host.tap_of', lambda _: None): {RUN}")
    expect(nb.page.locator(".jp-Stdin")).to_contain_text('Click button "Save"')
    expect(nb.page).to_have_title(re.compile(APPROVAL_MARK))
    nb.page.locator(".jp-Stdin input").fill("y")
    nb.page.locator(".jp-Stdin input").press("Enter")
    nb.finish()
    assert len(site.posts) == 1
    expect(nb.page).not_to_have_title(re.compile(APPROVAL_MARK))
    assert "javascript" not in nb.save()


@in_both
def test_a_demonstration_in_the_picture_becomes_a_workflow(nb, site):
    boxes = nb.value("{e.name: e.box.center for e in b.snapshot().elements if e.role in ('textbox', 'button')}")
    nb.run("view = ligui.watch(b)")
    nb.finish()
    point_at(nb.widget, *boxes["Customer"])
    nb.page.keyboard.type("Ada")
    point_at(nb.widget, *boxes["Save"])
    assert wait_until(lambda: site.posts, PATIENCE)[0]["customer"] == "Ada"
    nb.button("Finish recording").click()
    expect(nb.widget.get_by_role("status")).to_have_text("Live")
    nb.execute(f"flow = ligui.Workflow.from_run(view.run, parameters={{'customer': 'Ada'}}); b.navigate({site.url!r})")
    assert nb.value("flow.run(customer='Bo', browser=b).status") == "done"
    assert site.posts[1]["customer"] == "Bo"
    nb.button("Close").click()
    expect(nb.page.locator(".ligui-record")).to_contain_text("Demonstration")
