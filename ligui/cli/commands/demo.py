"""`ligui demo`."""

from typing import TYPE_CHECKING

import typer

from ligui.cli import options
from ligui.cli.commands.workflow import terminal_view

if TYPE_CHECKING:
    from ligui.api.browser import Browser
    from ligui.api.run import Run
    from ligui.api.workflow_demo import Demo


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(approval: options.Approval = "ask") -> None:
    """Watch a workflow enter orders on a page that comes with ligui. Needs no key."""
    from ligui.api.browser import Browser
    from ligui.api.workflow_demo import Demo
    from ligui.dispatch.approvers import policy_for

    policy_for(approval)
    with Demo() as shop, Browser(profile=None) as browser:
        print(f"The demo's order page is at {shop.url}", flush=True)
        _let_a_model_try(shop, browser, approval)
        print("\nThis is a replay of a recorded workflow. No model takes part.", flush=True)
        view = terminal_view()
        run = shop.workflow.run(shop.order | {"order_no": "A-1000"}, browser=browser, approval=approval, view=view)
        _leave_if_unapproved(run)
        for step in () if view else run.steps:
            print(f"  {step.summary}")
        print(f"The page says: {run.answer}\n\nNow the same workflow for each row of {shop.table.name}.", flush=True)
        results = shop.workflow.batch(shop.table, key="order_no", url=shop.url, browser=browser, again=True)
        print(f"\nThe page's server received {len(shop.orders)} orders:")
        for order in shop.orders:
            print("  {receipt}  {order_no}  {quantity:>4} x {product:<12} {customer}".format_map(order))
        print(f"\nFor the replay's record: ligui runs report {run.id}\nTo watch in a notebook: ligui lab")
    raise typer.Exit(0 if results.ok else 1)


def _let_a_model_try(shop: "Demo", browser: "Browser", approval: str) -> None:
    from ligui.api.agent import Agent
    from ligui.core.elements import printable
    from ligui.core.errors import MissingCredential
    from ligui.models.choice import open_model

    try:
        model = open_model().name
    except MissingCredential:
        print("No model has a key, so the demo starts at the replay. With a key, a model does the task first.")
        return
    print(f"\nFirst {model} does the task itself.", flush=True)
    with Agent(model, ["browser"], approval=approval, max_steps=20, browser=browser) as agent:
        run = agent.run(shop.task)
    _leave_if_unapproved(run)
    print(printable(f"{run.status}: {run.answer}"))
    print(f'To keep that run: ligui workflow {run.id} --param "customer={shop.order["customer"]}" -o order.yaml')


def _leave_if_unapproved(run: "Run") -> None:
    from ligui.cli.ending import finish
    from ligui.core.events import Status

    if run.status in (Status.NEEDS_APPROVAL, Status.STOPPED):
        finish(run, as_json=False)
