"""Halts, checks, approvals, repairs and the tool form, in a real browser."""

import pickle

import pytest

import ligui
from ligui.api.workflow_run import WorkflowHalted
from ligui.core.errors import UsageError
from ligui.core.runtime import block
from ligui.testing import ScriptedModel, call
from ligui.views.base import View
from tests.support.workflows import FIELDS, click, form, open_shop, type_into, written

STEPS = """
- browser.navigate: {url: "${url}"}
- browser.type: {target: {role: textbox, name: Customer}, text: "${customer}"}
- browser.click: {target: {role: button, name: Save}}
- check: {shows: "saved for ${customer}"}
"""


@pytest.fixture
def flow(site):
    open_shop(site).pages["/"] = form(FIELDS["customer"])
    return written(STEPS, name="order", parameters=f"{{url: {{default: '{site.url}'}}, customer: }}")


def halt_of(flow, **options):
    with pytest.raises(WorkflowHalted) as halted:
        flow.run(**{"customer": "Bob", "wait": 0.3} | options)
    return halted.value


def test_the_last_runs_banner_is_no_success(site, browser, flow):
    site.pages["/"] = form(FIELDS["customer"], before="<p>saved for Bob</p>", save="<button type=button>Save</button>")
    run = flow.run(customer="Bob", browser=browser, wait=0.3)
    assert (run.status, site.posts) == ("unverified", [])


def test_a_failed_check_halts_and_says_what_the_app_said(site, browser, flow):
    site.pages["/orders"] = "<p role=alert>Credit limit reached</p>"
    halted = halt_of(flow, browser=browser)
    assert halted.step == "4"
    assert "Credit limit reached" in str(halted)
    assert ligui.Run.load(halted.run.id).steps[-1].picture.data == halted.picture.data


def test_resuming_does_only_what_was_not_done(site, browser, flow):
    site.pages["/"] = form(FIELDS["customer"], save="<button hidden>Save</button>")
    halted = halt_of(flow, browser=browser)
    browser.evaluate("() => document.querySelector('button').hidden = false")
    assert halted.resume().status == "done"
    assert [visit.path for visit in site.visits] == ["/", "/orders"]
    assert site.posts == [{"customer": "Bob"}]


def test_resuming_after_an_unmet_expectation_sends_nothing_again(site, browser, flow):
    site.pages["/orders"] = "<p>Queued</p>"
    expecting = ligui.Workflow.from_yaml(flow.to_yaml().replace("  - check:", "    expect:"))
    halted = halt_of(expecting, browser=browser)
    browser.evaluate("() => document.body.innerText = 'saved for Bob'")
    assert halted.resume().status == "done"
    assert len(site.posts) == 1


def test_a_step_that_may_have_been_sent_is_resumed_only_by_number(site, browser, flow):
    site.pages["/"] = form(FIELDS["customer"].replace("<input", "<input maxlength=2"))
    halted = halt_of(flow, browser=browser)
    with pytest.raises(UsageError, match="may have been sent"):
        halted.resume()
    browser.evaluate("() => document.querySelector('input').maxLength = 9")
    halted.resume(2)
    assert site.posts == [{"customer": "Bob"}]


def test_a_mistake_in_the_last_step_is_found_before_the_first(site, browser, flow):
    misspelt = ligui.Workflow.from_yaml(flow.to_yaml().replace("browser.click", "browser.clik"))
    with pytest.raises(UsageError, match=r'line 9: there is no browser.clik. Did you mean "browser.click"'):
        misspelt.run(customer="Bob", browser=browser)
    assert site.visits == []


@pytest.mark.parametrize(
    ("approval", "status"), [("ask", "needs_approval"), (lambda asked: "Click" not in asked.summary, "stopped")]
)
def test_with_approval_nothing_unapproved_is_sent(site, browser, flow, approval, status):
    assert flow.run(customer="Bob", browser=browser, approval=approval).status == status
    assert site.posts == []


def test_a_one_time_code_comes_from_a_person_and_stays_out_of_the_journal(site, browser, home):
    class Person(View):
        async def ask(self, question):
            return "918273"

    open_shop(site)
    asking = "- ask: {into: code, question: The code?, hidden: true}\n- browser.type"
    steps = STEPS.replace("- browser.type", asking).replace('"${customer}"', '"{{code}}"').replace(" ${customer}", "")
    flow = written(steps, parameters="[url]")
    assert flow.run(url=site.url, browser=browser).status == "needs_input"
    run = flow.run(url=site.url, browser=browser, view=Person())
    assert [post["customer"] for post in site.posts] == ["918273"]
    assert "918273" not in (home / "ligui-runs" / run.id / "journal.jsonl").read_text(encoding="utf-8")


def test_a_download_is_named_from_parameters_and_replaces_nothing(site, browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site.pages["/file"] = lambda _: (200, {"Content-Disposition": "attachment; filename=x.txt"}, str(len(site.visits)))
    steps = f"""
    - browser.navigate: {{url: "{site.page("<a href=/file>Invoice</a>")}"}}
    - browser.click: {{role: link, name: Invoice}}
      save_as: out/${{no}}.txt
    """
    for _ in range(2):
        written(steps, parameters="[no]").run(no="../17", browser=browser)
    assert {file.name: file.read_text() for file in (tmp_path / "out").iterdir()} == {
        "_._17.txt": "2",
        "_._17 (2).txt": "4",
    }


def test_the_hook_runs_once_just_before_the_first_input(site, browser, flow):
    seen = []

    async def hook():
        seen.append([visit.path for visit in site.visits])

    def run_row(**options):
        copy = pickle.loads(pickle.dumps(flow))
        return block(copy.run_on([browser.toolset], {"customer": "Bob"}, before_input=hook, **options))

    assert run_row().acted
    site.pages["/"] = "Down for the night"
    run = run_row(wait=0.1)
    assert (run.status, run.acted, seen) == ("failed", False, [["/"]])


def test_a_model_repairs_a_step_and_the_repair_replays(site, browser, flow):
    site.pages["/"] = form(FIELDS["customer"].replace("Customer", "Client"))
    model = ScriptedModel([type_into("Client", "Bob"), "Done."])
    run = flow.run(customer="Bob", browser=browser, wait=1, heal=model, approval="auto")
    assert '+  - browser.type: {text: "${customer}", target: {role: textbox, name: Client}}' in run.repair.diff
    assert run.repair.workflow.run(customer="Cyd", browser=browser).status == "done"
    assert site.posts == [{"customer": "Bob"}, {"customer": "Cyd"}]


def test_a_repair_needs_approval(site, browser, flow):
    site.pages["/"] = form(FIELDS["customer"], save="<button>Send</button>")
    run = flow.run(customer="Bob", browser=browser, wait=1, heal=ScriptedModel([click("Send"), "Done."]))
    assert (run.status, site.posts) == ("needs_approval", [])


def test_a_repair_with_another_value_halts(site, browser, flow):
    site.pages["/"] = form(FIELDS["customer"].replace("Customer", "Client"))
    model = ScriptedModel([type_into("Client", "Robert"), "Done."])
    assert "does not use the value" in str(halt_of(flow, browser=browser, heal=model, approval="auto"))
    assert site.posts == []


def test_a_repair_cannot_send_again_what_was_sent(site, browser, flow):
    site.pages["/orders"] = form(FIELDS["customer"])
    longer = ligui.Workflow.from_yaml(
        flow.to_yaml().replace("  - check", "  - browser.click: {name: Print}\n  - check")
    )
    halt_of(longer, browser=browser, wait=1, heal=ScriptedModel([click("Save"), "Done."]), approval="auto")
    assert len(site.posts) == 1


def test_an_agent_runs_it_in_one_call_asked_once_in_its_own_browser(site, browser, flow):
    asked = []
    model = ScriptedModel([call("workflow_order", customer="Bob"), lambda request: request.results[0]])
    approve = lambda proposal: asked.append(proposal.summary) or True  # noqa: E731
    with ligui.Agent(model, ["browser", flow], browser=browser, approval=approve) as agent:
        assert "saved for Bob" in agent.run("Order for Bob").answer
    assert asked == [f'Run the workflow "order" with url="{site.url}", customer="Bob"']
    assert browser.page.url.endswith("/orders")


def test_a_saved_skill_is_a_tool_that_waits_for_approval(site, browser, flow):
    folder = flow.save_skill("new-order", "Enter an order.")
    assert "workflow_new_order" in (folder / "SKILL.md").read_text(encoding="utf-8")
    for approval, posts in (("ask", []), ("auto", [{"customer": "Bob"}])):
        model = ScriptedModel([call("workflow_new_order", customer="Bob"), "Done."])
        with ligui.Agent(model, ["browser", "skills"], browser=browser, approval=approval) as agent:
            agent.run("Order for Bob")
        assert site.posts == posts


def test_a_missing_target_halts_with_what_the_app_said_and_the_record_has_the_files_numbers(site, browser, flow):
    site.pages["/orders"] = "<h1>One</h1><p>Two</p><p>Three</p><p role=alert>Credit limit reached</p>"
    confirming = "    expect: {url: /orders}\n  - browser.click: {target: {role: button, name: Confirm}}\n  - check:"
    halted = halt_of(ligui.Workflow.from_yaml(flow.to_yaml().replace("  - check:", confirming)), browser=browser)
    assert 'New on show: "Credit limit reached"' in str(halted)
    assert [step.numeral for step in halted.run.steps] == ["1", "2", "3", "3", "4", "4"]
    heading, steps = halted.run.report().split("<main>")
    assert "<img" in heading
    assert '<span class="number">4</span>Click button &quot;Confirm&quot;' in steps


def test_an_empty_value_names_no_row_and_proves_nothing(site, browser):
    row = "<table><tr><td>Ada<td><form method=post action=/orders><button name=customer value=Ada>Delete</table>"
    open_shop(site).pages["/"] = row
    steps = f"""
    - browser.navigate: {{url: "{site.url}"}}
    - browser.click: {{target: {{role: button, name: Delete, near: "${{who}}"}}}}
      optional: OPTIONAL
    - check: {{shows: "${{who}}"}}
    """
    with pytest.raises(UsageError, match='"who" is empty'):
        written(steps.replace("OPTIONAL", "false"), parameters="[who]").run(who=" ", browser=browser)
    exec(written(steps.replace("OPTIONAL", "false"), parameters="[who]").to_python(), source := {})
    with pytest.raises(ValueError, match="is empty"):
        source["workflow"](browser, who=" ")
    run = written(steps.replace("OPTIONAL", "true"), parameters="[who]").run(who="", browser=browser, wait=0.2)
    assert (run.status, site.posts) == ("unverified", [])


def test_a_notebook_saves_no_text_of_a_logged_in_page(site, flow, monkeypatch):
    monkeypatch.setattr("ligui.api.workflow_run.in_notebook", lambda: True)
    site.pages["/orders"] = "<p>Balance 4711 saved for Bob</p>"
    with ligui.Browser(profile=None) as anonymous:
        logins = {"cookies": [{"name": "session", "value": "1", "url": site.url}]}
        borrowing = anonymous.toolset.throwaway(logins)
    try:
        run, halted = flow.run(customer="Bob", browser=borrowing), halt_of(flow, customer="Cy", browser=borrowing)
    finally:
        block(borrowing.close())
    assert "Balance" in run.answer and "Balance" in str(halted)
    saved = [run._repr_html_(), halted.run._repr_html_(), *halted._render_traceback_(), str(halted)]
    assert "Balance" not in "".join(saved)


def test_with_no_check_it_lets_the_app_finish_saving(site, browser, flow):
    saving = "event.preventDefault(); note.innerText = 'Saving…'; setTimeout(() => this.submit(), 800)"
    site.pages["/"] = form(FIELDS["customer"], after="<p id=note>").replace("<form", f'<form onsubmit="{saving}"')
    unchecked = ligui.Workflow.from_yaml(flow.to_yaml().partition("  - check:")[0])
    assert (unchecked.run(customer="Bob", browser=browser).status, site.posts) == ("unverified", [{"customer": "Bob"}])
