"""One order on the demo's five-field form, from opening the page to seeing its confirmation, in a running browser.

The shipped workflow, with its journal, is timed against a script that drives Playwright MCP with its default settings
(one call fills all five fields) and against hand-written Playwright. The server must receive every order from each.
"""

import itertools
import os
import tempfile
from contextlib import ExitStack

from playwright.sync_api import sync_playwright

import ligui
from benchmarks.measure import Figure, faster, report, short, side_by_side
from benchmarks.playwright_mcp import playwright_mcp
from ligui.api.workflow_demo import Demo
from ligui.tools.browser.finder import find_browser
from ligui.views.base import View

ROUNDS = 15
FIELDS = {
    "order_no": ("textbox", "Order number"),
    "customer": ("textbox", "Customer"),
    "product": ("combobox", "Product"),
    "quantity": ("spinbutton", "Quantity"),
    "notes": ("textbox", "Notes"),
}


def by_hand(page, url, order):
    page.goto(url)
    for key, (role, name) in FIELDS.items():
        field = page.get_by_role(role, name=name)
        (field.select_option if role == "combobox" else field.fill)(order[key])
    page.get_by_role("button", name="Save order").click()
    page.get_by_text(f"Order {order['order_no']} saved").wait_for()


def through_mcp(peer, url, order):
    peer.call("browser_navigate", url=url)
    fields = [
        {"target": f"[name={key}]", "name": name, "type": role.replace("spinbutton", "textbox"), "value": order[key]}
        for key, (role, name) in FIELDS.items()
    ]
    peer.call("browser_fill_form", fields=fields)
    peer.call("browser_click", target="button")
    peer.call("browser_wait_for", text=f"Order {order['order_no']} saved")


def main():
    with ExitStack() as stack:
        os.environ["DSH_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        shop, peer = stack.enter_context(Demo()), stack.enter_context(playwright_mcp())
        browser = stack.enter_context(ligui.Browser(profile=None, headless=True))
        page = stack.enter_context(sync_playwright()).chromium.launch(executable_path=find_browser()).new_page()
        flow, orders = shop.workflow, (shop.order | {"order_no": f"B-{n}"} for n in itertools.count())
        ours, mcp, plain = side_by_side(
            lambda: flow.run(next(orders), browser=browser, view=View()),
            lambda: through_mcp(peer, shop.url, next(orders)),
            lambda: by_hand(page, shop.url, next(orders)),
            rounds=ROUNDS,
        )
        sent = [shop.order | {"order_no": f"B-{n}", "receipt": f"R-{n + 1:04}"} for n in range(3 * (ROUNDS + 1))]
        assert shop.orders == sent
    work = "Replay a five-field form"
    report(faster(work, ours, "Playwright MCP", mcp, 4))
    measured = f"{short(ours)} ms; hand-written Playwright {short(plain)} ms: {short(ours / plain)}x its time"
    report(Figure(work, measured, "within 1.5x", ours <= 1.5 * plain))


if __name__ == "__main__":
    main()
