"""Whole batches, counted by what the server or the app received."""

import asyncio
import csv
import re
import subprocess
import sys

import openpyxl
import pytest

import ligui
from ligui.api.workflow_demo import Demo
from ligui.batch.ledger import Ledger
from ligui.core.errors import UsageError
from ligui.core.secrets import child_environment
from ligui.testing import ScriptedModel, call
from ligui.views.base import View
from tests.support.basics import ligui_command, need, wait_until
from tests.support.batch import orders, received
from tests.support.x11 import RealPerson


@pytest.fixture
def shop():
    need("chromium")
    with Demo() as demo:
        yield demo


def test_the_same_call_resumes_after_the_table_was_sorted_grew_and_gained_a_column(shop):
    rows = [*orders(3), *orders(1)]
    first = shop.workflow.batch(rows[:3], limit=2)
    assert ([row["status"] for row in first], first[0]["receipt"]) == (["done", "done", "not_run"], "R-0001")
    second = shop.workflow.batch([row | {"seen by": "me"} for row in reversed(rows)])
    assert (second.ran, second.skipped, "2 ran, 2 skipped" in repr(second)) == (2, 2, True)
    assert received(shop) == {"N0": 2, "N1": 1, "N2": 1}
    assert shop.workflow.batch(orders(3), key="order_no").ran == 0
    assert shop.workflow.batch(orders(1), again=True).ran == 1


@pytest.mark.parametrize("key", ["order_no", None])
def test_a_finished_row_that_changed_halts_the_batch(shop, key):
    rows = orders(3)
    shop.workflow.batch(rows[:2], key=key)
    rows[1]["quantity"] = 99
    with pytest.raises(UsageError, match=r'row 2.*quantity was "2" and is now "99"'):
        shop.workflow.batch(rows, key=key)
    assert shop.workflow.batch(rows, key=key, changed="skip").ran == 1
    assert received(shop) == {"N0": 1, "N1": 1, "N2": 1}


@pytest.mark.parametrize("key", ["order_no", None])
def test_a_table_that_a_spreadsheet_saved_again_is_not_entered_again(shop, key):
    row = {"order_no": "007", "customer": "Ada", "product": "Brush", "quantity": "2", "notes": "2026-03-04"}
    shop.workflow.batch([row], key=key)
    resaved = [row | {"order_no": "7", "notes": "3/4/26"}]
    with pytest.raises(UsageError, match='was "007" and is now "7"'):
        shop.workflow.batch(resaved, key=key)
    other_steps = ligui.Workflow.from_yaml(shop.workflow.to_yaml().replace("Save order", "Cancel order"))
    assert "another `name`" in other_steps.batch(resaved, key=key, changed="skip").summary
    assert "another `name`" not in shop.workflow.batch([row], key=key).summary
    assert received(shop) == {"007": 1}


def test_a_group_is_changed_by_lines_that_trade_values_and_not_by_their_order(shop):
    flow = ligui.Workflow.from_yaml(f"""
parameters: {{who: , lines: {{fields: [item, qty]}}}}
steps:
  - browser.navigate: {{url: "{shop.url}"}}
  - for_each: lines
    steps:
      - browser.type: {{target: {{role: textbox, name: Notes}}, text: "${{who}} ${{lines.item}} ${{lines.qty}}"}}
""")
    tea, ink = ({"no": 1, "who": "Ada", "item": item, "qty": qty} for item, qty in (("Tea", 2), ("Ink", 5)))
    assert flow.batch([tea, ink], group_by="no").ran == 1
    assert flow.batch([ink, tea | {"who": ""}], group_by="no").ran == 0
    with pytest.raises(UsageError, match="qty was"):
        flow.batch([tea | {"qty": 5}, ink | {"qty": 2}], group_by="no")


def test_a_row_that_failed_after_input_needs_retry_and_a_run_of_failures_stops(shop):
    rows = orders(4, product="No such thing")
    failed = shop.workflow.batch(rows, key="order_no", max_failures=2, wait=0.2)
    assert ([row["status"] for row in failed], failed.ok) == (["failed"] * 2 + ["not_run"] * 2, False)
    assert "No such thing" in failed[0]["error"]
    assert f"row 1 (N0), failed: {failed[0]['error']}" in failed.summary
    assert shop.workflow.batch(orders(4), key="order_no").ran == 2
    assert shop.workflow.batch(orders(4), key="order_no", retry=True).ran == 2
    assert received(shop) == dict.fromkeys(["N0", "N1", "N2", "N3"], 1)


def test_a_row_that_failed_before_any_input_runs_again_by_itself(shop):
    with Demo() as gone:
        unreachable = gone.workflow
    assert unreachable.batch(orders(1))[0]["status"] == "failed"
    assert shop.workflow.batch(orders(1)).ran == 1


def test_nothing_runs_in_a_dry_run_or_while_another_batch_holds_the_ledger(shop):
    assert "3 would run" in repr(shop.workflow.batch(orders(3), dry_run=True))
    with Ledger("enter-order", {}).held(), pytest.raises(UsageError, match="running elsewhere"):
        shop.workflow.batch(orders(3))
    with pytest.raises(UsageError, match='Did you mean "workers"'):
        shop.workflow.batch(orders(3), worker=2)
    mistyped = ligui.Workflow.from_yaml(shop.workflow.to_yaml().replace("browser.click", "browser.clik"))
    with pytest.raises(UsageError, match=r"line \d+: there is no browser.clik"):
        mistyped.batch(orders(3), dry_run=True)
    assert shop.orders == []


def test_a_torn_ledger_line_is_dropped_and_a_damaged_one_halts(shop):
    shop.workflow.batch(orders(1))
    path = Ledger("enter-order", {}).path
    path.write_bytes(path.read_bytes() + b'\n{"status":"unkn')
    assert shop.workflow.batch(orders(2)).ran == 1
    path.write_bytes(b"garbage" + path.read_bytes())
    with pytest.raises(UsageError, match="line 1 is damaged"):
        shop.workflow.batch(orders(2))


def test_the_command_keeps_text_as_text_and_secrets_out(shop, tmp_path, home):
    flow = shop.workflow.to_yaml().replace("${notes}", "{{pin}}").replace("steps:", "secrets: {pin: {}}\nsteps:")
    (tmp_path / "flow.yaml").write_text(flow, encoding="utf-8")
    table = tmp_path / "orders.csv"
    table.write_text("Order No;Customer;Product;Quantity;PIN;Status\n007;=1+1;Brush;2;pin-4417;new\n")
    (tmp_path / "~$out.xlsx").touch()
    command = ["batch", tmp_path / "flow.yaml", table]
    ended = ligui_command(*command, "--out", tmp_path / "out.xlsx")
    assert (ended.returncode, "1 ran, 0 skipped" in ended.stdout + ended.stderr) == (0, True), ended.stderr
    assert [(order["order_no"], order["customer"], order["notes"]) for order in shop.orders] == [
        ("007", "=1+1", "pin-4417")
    ]
    header, row = openpyxl.load_workbook(tmp_path / "out (2).xlsx").active.rows
    assert [cell.value for cell in header][3:6] == ["Quantity", "Status (input)", "status"]
    assert [(cell.value, cell.data_type) for cell in row[:2]] == [("007", "s"), ("=1+1", "s")]
    assert "0 ran, 1 skipped" in ligui_command(*command).stderr
    written = (tmp_path / "orders-results.csv").read_text(encoding="utf-8-sig")
    assert next(csv.DictReader(written.splitlines()))["Customer"] == "'=1+1"
    assert "pin-4417" not in written
    assert not any(b"pin-4417" in path.read_bytes() for path in home.rglob("*.jsonl"))
    refused = ligui_command(*command, "--out", table)
    assert (refused.returncode, "overwrite" in refused.stderr) == (2, True)


def test_rows_start_from_the_profiles_logins_and_forget_each_other(shop):
    with ligui.Browser() as browser:
        browser.navigate(shop.url)
        browser.evaluate("() => localStorage.setItem('seen', 'login')")
    flow = ligui.Workflow.from_yaml(f"""
name: visit
parameters: {{who: {{}}}}
steps:
  - browser.navigate: {{url: "{shop.url}"}}
  - browser.evaluate: {{function: "() => {{ document.body.innerText = 'Seen ' + (localStorage.seen += '+') }}"}}
  - read: {{into: seen, shows: "Seen ${{?}}"}}
""")
    rows = [{"who": who} for who in ("a@x.test", "b@x.test", "a@x.test")]
    shared = flow.batch(rows, workers=2)
    assert ([row["seen"] for row in shared], "share the profile's logins" in repr(shared)) == (["login+"] * 3, True)
    own = flow.batch(rows, profile_column="who", again=True)
    assert [row["seen"] for row in own] == ["undefined+", "undefined+", "undefined++"]


def test_a_desktop_batch_on_two_virtual_desktops(tmp_path):
    script = 'read line; echo "$DISPLAY $line" >> ' + str(tmp_path / "heard") + "; sleep 600"
    flow = ligui.Workflow.from_yaml(f"""
name: say
parameters: {{word: {{}}}}
steps:
  - desktop.launch: {{target: {need("xterm")}, args: [-e, sh, -c, '{script}']}}
  - desktop.type: {{text: "${{word}}"}}
  - desktop.key: {{key: enter}}
""")
    words = ["alpha", "beta", "gamma", "delta"]
    assert flow.batch([{"word": word} for word in words], workers=2).ok
    displays, heard = zip(*map(str.split, (tmp_path / "heard").read_text().splitlines()), strict=True)
    assert (sorted(heard), len(set(displays)) > 1) == (sorted(words), True)
    with pytest.raises(UsageError, match="one at a time"):
        flow.batch([{"word": "x"}], workers=2, desktop="screen")


def test_a_prompt_for_each_row_under_one_cost_limit(desk):
    def enter(request):
        return call("do", text=re.search(r"Enter (\w+)$", request.latest)[1]) if not request.results else "Entered."

    model = ScriptedModel([enter] * 20, price={"input": 1, "output": 0})
    agent = ligui.Agent(model, [desk], approval="auto")
    rows = [{"Name": name} for name in ("ada", "bo", "cy", "di")]
    first = agent.batch("Enter {name}", rows, limit=1)
    row_cost = ligui.Run.load(first[0]["run_id"]).usage.cost
    assert first[0]["answer"] == "Entered."
    limited = agent.batch("Enter {name}", rows, max_cost=row_cost * 1.9)
    assert (desk.sent, limited[3]["status"], "max_cost" in repr(limited)) == (["ada", "bo", "cy"], "not_run", True)
    assert "ada" not in model.requests[-1].text


class Person(View):
    """Answers the first question, and stops the run at the second."""

    answers = None

    def open(self, stage):
        self.control = stage.control

    async def ask(self, question):
        if not self.answers:
            self.control.stop()
            await asyncio.Future()
        return self.answers.pop()


def test_rows_ask_the_person_and_their_stop_or_absence_ends_the_batch(shop, monkeypatch):
    asking = "steps:\n  - ask: {into: code, question: Code?}"
    flow = ligui.Workflow.from_yaml(shop.workflow.to_yaml().replace("${notes}", "${code}").replace("steps:", asking))
    assert [row["status"] for row in flow.batch(orders(3))] == ["needs_input", "not_run", "not_run"]
    monkeypatch.setattr("ligui.api.batch.workflows.default_view", Person)
    monkeypatch.setattr(Person, "answers", ["4711"])
    assert [row["status"] for row in flow.batch(orders(3))] == ["done", "stopped", "not_run"]
    assert [order["notes"] for order in shop.orders] == ["4711"]
    assert "Not reached: 1 of" in flow.batch(orders(2)[::-1], again=True).summary


def test_the_stop_hotkey_ends_a_batch_on_the_persons_screen(virtual_desktop, tmp_path):
    heard, environment = tmp_path / "heard", virtual_desktop.environment
    heard.touch()
    virtual_desktop.launch(need("xterm"), args=["-e", "sh", "-c", f"cat > {heard}"])
    steps = '[desktop.type: {text: "${word}\\n"}, desktop.wait: {duration: 20}]'
    (tmp_path / "say.yaml").write_text(f"parameters: [word]\nsteps: {steps}")
    (tmp_path / "words.csv").write_text("word\nalpha\nbeta\n")
    command = [sys.executable, "-m", "ligui", "batch", "say.yaml", "words.csv", "--desktop", "screen"]
    with subprocess.Popen(command, cwd=tmp_path, env=child_environment(environment), stderr=subprocess.PIPE) as batch:
        wait_until(heard.read_text)
        RealPerson(environment).press("ctrl+alt+shift+backspace")
        assert b"Stopped by the person" in batch.communicate()[1]
    assert heard.read_text() == "alpha\n"


def test_a_repeat_that_was_cut_short_goes_on_where_it_was(shop, monkeypatch):
    shop.workflow.batch(orders(3))
    with monkeypatch.context() as patch:
        patch.setattr("ligui.batch.runner._ENDINGS", {"done": "Cut short."})
        assert shop.workflow.batch(orders(3), again=True).ran == 1
    assert [shop.workflow.batch(orders(3), again=again).ran for again in (False, True)] == [0, 2]
    numbers = [order["order_no"] for order in shop.orders]
    assert numbers == 2 * numbers[:3]
