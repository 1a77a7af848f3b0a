"""Runs in a real browser, kept as workflows and replayed with other values."""

import json

import pytest

import ligui
from ligui.api.workflow_run import WorkflowHalted
from ligui.core.errors import UsageError
from ligui.testing import call
from tests.support.basics import ligui_command
from tests.support.workflows import (
    FIELDS,
    ORDER,
    RECEIVED,
    RECORDED,
    click,
    form,
    open_shop,
    order_calls,
    record,
    type_into,
)

INVOICE = """<form method=post action=/orders><input type=hidden name=customer value=Ada><div id=lines></div>
<button type=button onclick=add()>Add line</button><button>Save</button></form>
<script>let n = 0; function add() { n++; lines.insertAdjacentHTML("beforeend", `LINE`) } add()</script>"""
LINES = {
    "alike": "<p><input aria-label=Item name=item${n}><input aria-label=Qty name=qty${n}>",
    "numbered": "<p><input aria-label='Item ${n}' name=item${n}><input aria-label='Qty ${n}' name=qty${n}>",
}


def test_record_and_replay_on_the_command_line_in_new_processes(site, browser, tmp_path):
    record(order_calls(open_shop(site)), browser=browser)
    file = tmp_path / "order.yaml"
    kept = ligui_command("workflow", "last", *(f"--param={k}={v}" for k, v in RECORDED.items()), "-o", file)
    assert 'qty="1": Type "1" into textbox "Quantity"' in kept.stdout
    site.pages["/"] = form(save='<div style="height:900px"></div><button>Save</button>')
    replayed = ligui_command("replay", file, *(f"--param={k}={v}" for k, v in ORDER.items()), "--json")
    assert replayed.returncode == 0, replayed.stderr
    assert json.loads(replayed.stdout)["usage"]["requests"] == 0
    assert site.posts[1:] == [RECEIVED]


def test_it_runs_while_the_agent_still_holds_the_default_profile(site):
    from ligui.testing import ScriptedModel

    with ligui.Agent(ScriptedModel([*order_calls(open_shop(site)), "Done."]), ["browser"], approval="auto") as agent:
        with pytest.warns(UserWarning, match="Dock 1"):
            flow = ligui.Workflow.from_run(agent.run("Enter an order"), parameters=RECORDED)
        assert flow.run(**ORDER).status == "done"
    assert site.posts[1:] == [RECEIVED]


def test_values_stay_data(site, browser):
    flow = record(order_calls(open_shop(site)), RECORDED, browser=browser)
    odd = '${qty} {{password}} "厉鬼" <b>\\1 .*\tx'
    assert flow.run(ORDER | {"customer": odd}, browser=browser, secrets={"password": "hunter22"}).status == "done"
    with pytest.raises(WorkflowHalted, match="line break"):
        flow.run(ORDER | {"customer": "Bo\nChen"}, browser=browser)
    assert [post["customer"] for post in site.posts] == ["Ada", odd]


def test_outputs_become_reads_and_the_rest_is_named(site, browser):
    table = "<table><tr><th>Item<th>Units<tr><td>{product}<td>{qty}<tr><td>Box<td>2</table>"
    page = "<p role=status>Order {n} saved</p><dl><dt>Total</dt><dd>${total}</dd></dl>" + table
    site.pages["/"] = form()
    site.pages["/orders"] = lambda v: page.format(n=40 + len(site.posts), total=f"1,20{v.fields['qty']}.50", **v.fields)
    result = {"number": 41, "total": 1201.5, "mood": "cheerful", "lines": [["Rice", 1], ["Box", 2]]}
    flow = record([*order_calls(site), call("final_result", value=result)], RECORDED, browser=browser, output=dict)
    assert any("mood" in note for note in flow.notes)
    assert flow.run(ORDER, browser=browser).output == {
        "number": "42",
        "total": "$1,207.50",
        "lines": [{"Item": "Ink", "Units": "7"}, {"Item": "Box", "Units": "2"}],
    }


@pytest.mark.parametrize("kind", LINES)
def test_an_invoice_recorded_with_two_lines_takes_one_or_eight(site, browser, kind):
    open_shop(site).pages["/"] = INVOICE.replace("LINE", LINES[kind])

    def line(n, item, qty):
        for name, text in (("item", item), ("qty", qty)):
            yield lambda request, name=name, text=text: call("browser_type", target=ref_of(f"{name}{n}"), text=text)

    def ref_of(name):
        return browser.snapshot(f"[name={name}]").elements[0].ref

    calls = [call("browser_navigate", url=site.url), *line(1, "Tea", "2"), click("Add line"), *line(2, "Ink", "1")]
    lines = [{"item": "Tea", "qty": 2}, {"item": "Ink", "qty": 1}]
    flow = ligui.Workflow.from_yaml(record([*calls, click("Save")], {"lines": lines}, browser=browser).to_yaml())
    source = {}
    exec(flow.to_python(), source)
    runs = [lambda **v: flow.run(v, browser=browser)] * 2 + [lambda **v: source["enter_an_order"](browser, **v)]
    for count, run in zip((1, 8, 3), runs, strict=True):
        run(lines=[{"item": f"Part {n}", "qty": n * 10} for n in range(1, count + 1)])
        wanted = {f"item{n}": f"Part {n}" for n in range(1, count + 1)}
        wanted |= {f"qty{n}": str(n * 10) for n in range(1, count + 1)}
        assert site.posts[-1] == wanted | {"customer": "Ada"}


def test_a_row_is_found_by_the_parameter_in_it(site, browser):
    def rows(*people):
        cells = (
            "<tr><td>{0}<td>{1}<td><form method=post action=/orders><button name=customer value={1}>Pay</button></form>"
        )
        return "<table>" + "".join(cells.format(*person) for person in people)

    open_shop(site).pages["/"] = rows(("K-17", "Ada"), ("K-18", "Bob"))
    calls = [call("browser_navigate", url=site.url), click("Pay", near="Ada")]
    flow = record(calls, {"who": "Ada"}, browser=browser)
    site.pages["/"] = rows(("K-17", "Ada"), ("K-19", "Cyd"), ("K-18", "Bob"))
    flow.run(who="Bob", browser=browser)
    assert site.posts[1:] == [{"customer": "Bob"}]


def test_a_value_in_an_address_is_encoded(site, browser):
    site.page(lambda visit: "<h1>Results</h1>", "/search")
    flow = record([call("browser_navigate", url=f"{site.url}/search?q=Ada+Li")], {"q": "Ada Li"}, browser=browser)
    assert flow.run(q="a&b=c #厉", browser=browser).status == "done"
    assert site.visits[-1].fields == {"q": "a&b=c #厉"}


def test_a_secret_stays_a_placeholder_with_its_site(site, other_site, browser):
    open_shop(site).pages["/"] = form(FIELDS["customer"], "<label>PIN <input name=pin type=password></label>")
    calls = [call("browser_navigate", url=site.url), type_into("PIN", "{{pin}}"), type_into("Customer", "Ada")]
    flow = record([*calls, click("Save")], browser=browser, secrets={"pin": "s3cret-one"})
    assert "s3cret" not in flow.to_yaml() + flow.to_python()
    with pytest.raises(UsageError, match='secret "pin"'):
        flow.run(browser=browser)
    flow.run(browser=browser, secrets={"pin": "s3cret-two"})
    assert [post["pin"] for post in site.posts] == ["s3cret-one", "s3cret-two"]

    other_site.pages = site.pages
    moved = (
        flow.to_yaml().replace(site.url, other_site.url).replace(f'{{site: "{other_site.url}', f'{{site: "{site.url}')
    )
    with pytest.raises(WorkflowHalted, match="belongs to"):
        ligui.Workflow.from_yaml(moved).run(browser=browser, secrets={"pin": "s3cret-two"})


def test_a_repeated_submit_is_flagged_and_sent_once(site, browser):
    site.pages["/"] = "<button onclick=\"fetch('/orders', {method: 'POST'})\" autofocus>Save</button>"
    flow = record([call("browser_navigate", url=site.url), click("Save"), click("Save")], browser=browser)
    assert "repeated" in flow.notes[0]
    assert "# Note: The run repeated" in flow.to_yaml()
    assert flow.run(browser=browser).status == "unverified"
    assert len(site.posts) == 2 + 1


def test_a_cookie_banner_may_stay_away(site, browser):
    banner = "<div id=c>We use cookies <button onclick=c.remove()>Accept</button></div>"
    open_shop(site).pages["/"] = form(before=banner)
    first, *rest = order_calls(site)
    flow = record([first, click("Accept"), *rest], RECORDED, browser=browser)
    site.pages["/"] = form()
    assert flow.run(ORDER, browser=browser).status == "done"


def test_a_field_that_the_app_always_rewrites_is_no_reason_to_halt(site, browser):
    rewrites = FIELDS["customer"].replace("<input", "<input onblur=\"value = 'Dr ' + value\"")
    open_shop(site).pages["/"] = form(*(FIELDS | {"customer": rewrites}).values())
    record(order_calls(site), RECORDED, browser=browser).run(ORDER, browser=browser)
    assert site.posts[-1]["customer"] == "Dr Bo Chen"


def test_keys_follow_their_field_when_the_form_is_reordered(site, browser):
    open_shop(site).pages["/"] = form(FIELDS["customer"], FIELDS["qty"], FIELDS["address"])
    keys = [
        call("browser_press_key", key="Tab"),
        call("browser_type", text="5"),
        call("browser_press_key", key="Enter"),
    ]
    calls = [call("browser_navigate", url=site.url), type_into("Customer", "Ada"), *keys]
    flow = record(calls, {"qty": 5}, browser=browser)
    site.pages["/"] = form(FIELDS["customer"], FIELDS["address"], FIELDS["qty"])
    flow.run(qty=9, browser=browser)
    assert site.posts[-1] == {"customer": "Ada", "address": "", "qty": "9"}


def test_a_download_behind_a_sign_in_replays_signed_in_or_not(site, browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sign_in = "<input aria-label=User name=user><input aria-label=Key name=key type=password><button>Sign in</button>"
    bills = "".join(f"<p><a href=/bill?no={no}>{no}</a>" for no in ("B-100", "B-200", "B-300"))
    site.pages["/"] = lambda _: bills if site.posts else f"<form method=post>{sign_in}</form>"
    site.pages["/bill"] = lambda v: (200, {"Content-Disposition": f"attachment; filename={v.fields['no']}.txt"}, "Due")
    calls = [call("browser_navigate", url=site.url), type_into("User", "ada"), type_into("Key", "{{key}}", submit=True)]
    given = {"browser": browser, "secrets": {"key": "s3cret-one"}}
    flow = record([*calls, click("B-100", "link")], {"no": "B-100"}, **given)
    assert flow.run(no="B-200", **given).status == "done" and len(site.posts) == 1
    site.visits.clear()
    assert flow.run(no="B-300", **given).status == "done" and site.posts == [{"user": "ada", "key": "s3cret-one"}]
    assert {file.name: file.read_text() for file in (tmp_path / "downloads").iterdir()} == {
        "B-200.txt": "Due",
        "B-300.txt": "Due",
    }

    site.visits.clear()
    assert "optional" not in record([*calls, click("B-100", "link")], {"user": "ada"}, **given).to_yaml()


def test_of_a_status_bar_only_the_part_with_the_value_is_checked(site, browser):
    tell = "bar.textContent = `${value} | ${value.length > 5 ? 'folder' : 'text file'}`"
    site.pages["/"] = f'<input aria-label=Name onchange="{tell}"><p id=bar role=status>Ready'
    calls = [call("browser_navigate", url=site.url), type_into("Name", "Notes", submit=True)]
    assert record(calls, {"name": "Notes"}, browser=browser).run(name="Pictures", browser=browser).status == "done"


@pytest.mark.parametrize(("words", "path"), [("Your order was placed.", "/orders"), ("Details", "/orders/done")])
def test_a_value_that_a_refusal_shows_too_is_no_final_check_by_itself(site, browser, words, path):
    site.pages |= {"/": form(action=path), path: lambda visit: f"<p>{words}<dl><dd>{visit.fields['customer']}</dl>"}
    flow = record(order_calls(site), RECORDED, browser=browser)
    assert flow.run(ORDER, browser=browser).status == "done"
    site.pages |= {"/": form(action="/refused"), "/refused": "<p>No credit<dl><dd>Bo Chen</dl>"}
    with pytest.raises(WorkflowHalted, match="No credit"):
        flow.run(ORDER, browser=browser, wait=0.3)


def test_a_click_on_a_box_is_kept_as_its_state_and_each_box_can_be_a_parameter(site, browser):
    boxes = "<label><input type=checkbox name=news>Send news</label><label><input type=checkbox name=gift>Gift</label>"
    open_shop(site).pages["/"] = form(FIELDS["customer"], boxes)
    ticking = [click("Send news", "checkbox"), click("Gift", "checkbox")]
    calls = [call("browser_navigate", url=site.url), type_into("Customer", "Ada"), *ticking, click("Save")]
    flow = record(calls, {"gift": True}, browser=browser)
    with pytest.raises(UsageError, match="ambiguous"):
        ligui.Workflow.from_run("last", {"wrapped": True})
    site.pages["/"] = form(FIELDS["customer"], boxes.replace("checkbox", "checkbox checked"))
    flow.run(gift="no", browser=browser)
    assert site.posts[1:] == [{"customer": "Ada", "news": "on"}]


def test_the_rest_of_a_records_name_gives_way_but_never_to_a_guess(site, browser):
    people = [("Ada", 7, "12.00"), ("Bo Chen", 81, "3.50"), ("Bo", 9, "1.00"), ("Cy", 1, "2.00"), ("Cy", 2, "2.00")]
    button = "<form method=post action={}><button name=who value='{}'>{}</button></form>"
    site.pages["/"] = "".join(button.format("/due", who, f"{who} (#{number})") for who, number, _ in people)
    rows = (f"<tr><td>{who}<td>{due}<td>{button.format('/paid', who, f'Pay {due} now')}" for who, _, due in people)
    site.pages |= {"/due": f"<table>{''.join(rows)}</table>", "/paid": "<p role=status>Paid"}
    calls = [call("browser_navigate", url=site.url), click("Ada (#7)"), click("Pay 12.00 now")]
    flow = record(calls, {"who": "Ada"}, browser=browser)
    assert ligui.Workflow.from_yaml(flow.to_yaml()).run(who="Bo", browser=browser).status == "done"
    exec(flow.to_python(), names := {})
    names["enter_an_order"](browser, who="Bo Chen")
    with pytest.raises(WorkflowHalted, match="More than one"):
        flow.run(who="Cy", browser=browser, wait=0.2)
    assert [post["who"] for post in site.posts[2:]] == ["Bo", "Bo", "Bo Chen", "Bo Chen"]


def test_a_check_fits_another_day_another_count_and_another_file():
    from ligui.workflows import templates
    from ligui.workflows.binding import Slot
    from ligui.workflows.expectations import generalised

    check = generalised("12 items of a.pdf taken on Monday, 3 March at 9:15 AM", [Slot("file", "/scans/a.pdf")])
    fits = templates.pattern(check, {}).fullmatch
    assert fits("1 item of b c.pdf taken on Sunday, 14 June at 1:05 PM")
    assert not fits("1 item of b.pdf refused on Sunday, 14 June at 1:05 PM")
