"""Recording and replay in a GTK app, in xterm through OCR, and across desktop and browser."""

import json
from pathlib import Path

import pytest

import ligui
from ligui.api.workflow_run import WorkflowHalted
from ligui.testing import call
from ligui.tools.desktop import ocr
from tests.support.basics import lacking, need, wait_until
from tests.support.desktop import Probe, end_app
from tests.support.workflows import record

ORDER = {"customer": "厉鬼 Bo", "city": "Oslo", "notes": "Ring"}
RECEIVED = {"Customer": "厉鬼 Bo", "City": "Oslo", "Notes": "Ring"}


def do(action, **fields):
    return call("computer", action=action, **fields)


def close_all(desktop):
    for window in desktop.windows():
        end_app(desktop, window)


class App:
    def __init__(self, folder):
        self.folder = folder
        self.launch = do(
            "launch", target=Probe.PYTHON, args=[str(Path(__file__).with_name("order_app.py")), str(folder)]
        )
        self.lay_out()

    def lay_out(self, fields=("Customer", "City"), **layout):
        (self.folder / "layout.json").write_text(json.dumps({"fields": fields} | layout), encoding="utf-8")
        (self.folder / "orders.jsonl").write_text("")

    @property
    def orders(self):
        return [json.loads(line) for line in (self.folder / "orders.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def desktop(virtual_desktop):
    yield virtual_desktop
    close_all(virtual_desktop)


@pytest.fixture(scope="module")
def recorded(gtk_for_python, virtual_desktop, tmp_path_factory):
    app = App(tmp_path_factory.mktemp("app"))
    calls = [
        app.launch,
        do("wait_for", role="button", name="Save", timeout=60),
        do("type", role="textbox", name="Customer", text="Ada"),
        do("key", key="tab"),
        do("type", text="Lima"),
        do("type", role="textbox", name="Notes", text="Fragile"),
        do("click", role="button", name="Save"),
        do("wait_for", text="Saved", timeout=60),
    ]
    flow = record(calls, {"customer": "Ada", "city": "Lima", "notes": "Fragile"}, desktop=virtual_desktop)
    close_all(virtual_desktop)
    return app, ligui.Workflow.from_yaml(flow.to_yaml())


def test_a_moved_reordered_and_slow_app_on_a_screen_of_another_size(recorded):
    app, flow = recorded
    app.lay_out(("City", "Customer"), at=(400, 250), delay=700)
    with ligui.Desktop.virtual((900, 600)) as smaller:
        assert flow.run(ORDER, desktop=smaller, wait=30).answer == "Saved for 厉鬼 Bo"
    assert app.orders == [RECEIVED]


def test_line_breaks_and_tabs_are_never_keys(recorded, desktop):
    app, flow = recorded
    app.lay_out()
    with pytest.raises(WorkflowHalted, match="line break or a tab"):
        flow.run(ORDER | {"customer": "Bo\n"}, desktop=desktop, wait=30)
    close_all(desktop)
    flow.run(ORDER | {"notes": "One\tand\ntwo"}, desktop=desktop, wait=30)
    assert app.orders == [RECEIVED | {"Notes": "One\tand\ntwo"}]


def test_a_field_that_holds_more_than_was_typed_halts(recorded, desktop):
    app, flow = recorded
    app.lay_out(("City", "Customer"), prefilled="old")
    with pytest.raises(WorkflowHalted, match="holds"):
        flow.run(ORDER, desktop=desktop, wait=3)
    assert app.orders == []


def test_text_that_tabbed_through_the_form_follows_its_fields(gtk_for_python, desktop, tmp_path):
    app = App(tmp_path)
    ready = do("wait_for", role="button", name="Save", timeout=60)
    calls = [app.launch, ready, do("type", text="Ada\tLima"), do("click", role="button", name="Save")]
    flow = record(calls, {"customer": "Ada", "city": "Lima"}, desktop=desktop)
    close_all(desktop)
    app.lay_out(("Street", "City", "Customer"))
    flow.run(customer="Bob", city="Oslo", desktop=desktop, wait=30)
    assert wait_until(lambda: app.orders) == [{"Street": "", "City": "Oslo", "Customer": "Bob", "Notes": ""}]


def test_a_form_that_closes_is_done_but_one_behind_an_error_is_not(gtk_for_python, desktop, tmp_path):
    app = App(tmp_path)
    app.lay_out(quits=True)
    ready = do("wait_for", role="button", name="Save", timeout=60)
    closed = do("wait_for", title="Orders", gone=True, timeout=60)
    flow = record([app.launch, ready, do("click", role="button", name="Save"), closed], desktop=desktop)
    assert flow.run(desktop=desktop, wait=30).status == "done"
    app.lay_out(refuses=True)
    with pytest.raises(WorkflowHalted, match="no longer shows"):
        flow.run(desktop=desktop, wait=2)


def test_as_plain_python(recorded, desktop):
    app, flow = recorded
    app.lay_out()
    source = {}
    exec(flow.to_python(), source)
    source["enter_an_order"](desktop, **ORDER)
    assert app.orders == [RECEIVED]


def test_a_value_read_in_the_browser_is_typed_on_the_desktop(gtk_for_python, desktop, browser, site, tmp_path):
    app = App(tmp_path)
    site.pages["/"] = "<p>Next in line: Ada</p>"
    calls = [
        call("browser_navigate", url=site.url),
        app.launch,
        do("wait_for", role="button", name="Save", timeout=60),
        do("type", role="textbox", name="Customer", text="Ada\n"),
        do("wait_for", text="Saved", timeout=60),
        call("final_result", value={"who": "Ada"}),
    ]
    flow = record(calls, desktop=desktop, browser=browser, output=dict)
    close_all(desktop)
    site.pages["/"] = "<p>Next in line: Bo Chen</p>"
    assert flow.run(desktop=desktop, browser=browser, wait=30).status == "done"
    assert [order["Customer"] for order in app.orders] == ["Ada", "Bo Chen"]


def test_xterm_through_ocr(desktop, tmp_path):
    if not ocr.installed():
        lacking("the ocr extra")
    log = tmp_path / "log"
    program = f'printf "Ready> "; read -r order name; echo "$name" >> {log}; echo "Stored $name today"; sleep 600'
    calls = [
        do(
            "launch",
            target=need("xterm"),
            args=["-fa", "Mono", "-fs", "16", "-geometry", "40x6", "-e", "sh", "-c", program],
        ),
        do("wait_for", text="Ready", timeout=60),
        do("type", text="add Martha\n"),
        do("wait_for", text="Stored", timeout=60),
    ]
    flow = record(calls, {"name": "Martha"}, desktop=desktop)
    close_all(desktop)
    assert flow.run(name="Hendrik", desktop=desktop, wait=60).answer == "Stored Hendrik today"
    close_all(desktop)
    with pytest.raises(WorkflowHalted, match="which a shell would act on"):
        flow.run(name="x; echo y", desktop=desktop, wait=60)
    assert log.read_text().split() == ["Martha", "Hendrik"]
