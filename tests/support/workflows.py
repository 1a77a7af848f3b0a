"""Recording with a scripted model, and a small shop whose page can be changed."""

import html
import warnings

FIELDS = {
    "customer": '<p><label>Customer <input name="customer"></label>',
    "address": '<p><label>Address 1 <input name="address"></label>',
    "product": '<p><label>Product <select name="product"><option>Tea<option>Rice<option>Ink</select></label>',
    "qty": '<p><label>Quantity <input name="qty"></label>',
}
SAVE = "<p><button>Save</button>"
RECORDED = {"customer": "Ada", "product": "Rice", "qty": "1"}
ORDER = {"customer": "Bo Chen", "product": "Ink", "qty": "7"}
RECEIVED = ORDER | {"address": "Dock 1"}


def form(*fields, before="", after="", save=SAVE, action="/orders"):
    inside = "".join(fields or FIELDS.values())
    return f'<title>Shop</title>{before}<form method="post" action="{action}">{inside}{save}</form>{after}'


def open_shop(site):
    def saved(visit):
        return f"<p role=status>Order {len(site.posts) + 100} saved for {html.escape(visit.fields['customer'])}</p>"

    site.pages |= {"/": form(), "/orders": saved}
    return site


def record(calls, parameters=None, *, output=None, task="Enter an order", **agent):
    """Has an agent make the calls, and keeps its run."""
    import ligui
    from ligui.testing import ScriptedModel

    tools = [name for name, key in (("browser", "browser"), ("computer", "desktop")) if key in agent]
    with ligui.Agent(ScriptedModel([*calls, "Done."]), tools, approval="auto", **agent) as worker:
        run = worker.run(task, output=output)
    assert run.status == "done", run.answer
    assert all(step.ok for step in run.steps), [step.text for step in run.steps if not step.ok]
    with warnings.catch_warnings(action="ignore"):
        return ligui.Workflow.from_run(run, parameters)


def type_into(name, text, **more):
    from ligui.testing import call

    return call("browser_type", role="textbox", name=name, text=text, **more)


def click(name, role="button", **more):
    from ligui.testing import call

    return call("browser_click", role=role, name=name, **more)


def order_calls(site):
    from ligui.testing import call

    return [
        call("browser_navigate", url=site.url),
        type_into("Customer", "Ada"),
        type_into("Address 1", "Dock 1"),
        call("browser_select_option", target={"role": "combobox", "name": "Product"}, values=["Rice"]),
        type_into("Quantity", "1"),
        click("Save"),
    ]


def written(steps, **sections):
    """A workflow as a person would write it."""
    import textwrap

    import ligui

    head = "".join(f"{name}: {text}\n" for name, text in sections.items())
    return ligui.Workflow.from_yaml(f"{head}steps:\n{textwrap.dedent(steps)}")
