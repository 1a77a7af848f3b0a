"""The browser's tools beside npm's @playwright/mcp, on one Chromium build and the same loopback pages.

A click is timed from the call until its observed result, on a shop page of about 1,400 elements and on a small one,
in interleaved rounds. The peer sends no picture, so ours is timed without one for the targets, and with one as well.
"""

import json
import re
import tempfile
import time
from contextlib import ExitStack

import ligui
from benchmarks.measure import Figure, faster, report, short, side_by_side, under
from benchmarks.playwright_mcp import PlaywrightMcp, playwright_mcp
from ligui.api.toolsets import Toolbox
from ligui.core.runtime import block
from tests.support.browser import Pilot, Site, ref_of

_COUNTER = """<title>Shop</title><h1>Shop</h1><button onclick="count.textContent++">Count</button><p id=count>0</p>
<button onclick="fetch('/slow').then(r => r.text()).then(text => reply.append(text))">Ask</button>
<p id=reply></p>"""
_ROW = """<tr><td><input type=checkbox aria-label="Pick {0}"><td><a href="/item/{0}">Item {0}</a><td>{0}.50
<td><button>Add {0}</button>"""
_PAGES = {
    "1,400-element page": f"{_COUNTER}<table>{''.join(map(_ROW.format, range(175)))}</table>",
    "small page": _COUNTER,
}
_ROUNDS = 7


def clicks(page: str, ours: Pilot, seeing: Pilot, default: PlaywrightMcp, zero_wait: PlaywrightMcp) -> None:
    def our_click(pilot: Pilot):
        ref = ref_of(pilot("snapshot"), 'button "Count"')
        return lambda: _must(re.search(r'- text "\d+"', pilot("click", target=ref)))

    def their_click(peer: PlaywrightMcp):
        ref = re.search(r'button "Count".*?\[ref=(\w+)\]', peer.call("browser_snapshot"))[1]
        return lambda: peer.call("browser_click", target=ref)

    contenders = our_click(ours), our_click(seeing), their_click(default), their_click(zero_wait)
    text, pictured, slow, quick = side_by_side(*contenders, rounds=_ROUNDS)
    report(faster(f"Browser click, observed, {page}", text, "Playwright MCP", slow, 4))
    report(faster(f"Browser click, observed, {page}", text, "Playwright MCP with no wait", quick, 1))
    report(faster(f"Browser click, observed with a picture, {page}", pictured, "Playwright MCP", slow, None))


def slow_reply(ours: Pilot) -> None:
    started = time.perf_counter()
    shown = "The late reply" in ours("click", name="Ask")
    measured = f"{'shown' if shown else 'not shown'} after {short((time.perf_counter() - started) * 1000)} ms"
    report(Figure("Browser click whose reply takes 300 ms", measured, "shown", shown))


def snapshot_size(ours: Pilot, peer: PlaywrightMcp) -> None:
    pages, theirs = [ours("snapshot")], peer.call("browser_snapshot")
    while rest := re.search(r"start=(\d+)", pages[-1]):
        pages.append(ours("snapshot", start=int(rest[1])))
    whole, ratio = "\n".join(pages), len(theirs) / len(pages[0])
    measured = f"{len(pages[0]):,} characters; Playwright MCP {len(theirs):,}: {short(ratio)}x"
    report(Figure(f"Snapshot of a page with {theirs.count('[ref='):,} elements", measured, "5x", ratio >= 5))
    things = re.findall(r'(?:button|link|checkbox|heading) "[^"]*"|"\d+\.50"', theirs)
    reached = sum(thing in whole for thing in things)
    measured = f"{reached} of {len(things)}, in {len(pages)} pages of {len(whole):,} characters in all"
    report(Figure("Its controls and texts that paging reaches", measured, "all", reached == len(things) > 0))


def schema_size(peer: PlaywrightMcp) -> None:
    def size(tools) -> int:
        named = [dict(zip(("name", "description", "parameters"), tool, strict=True)) for tool in tools]
        return len(json.dumps(named, separators=(",", ":"), ensure_ascii=False))

    with tempfile.TemporaryDirectory() as workspace:
        toolbox = Toolbox(workspace=workspace)
        tools = [(tool.name, tool.description, tool.schema) for toolset in toolbox.toolsets for tool in toolset.tools]
        block(toolbox.close())
    report(under("Schemas of all default tools", size(tools), 14_000, "characters"))
    ours = size(tool for tool in tools if tool[0].startswith("browser_"))
    theirs = size((tool["name"], tool["description"], tool["inputSchema"]) for tool in peer.tools())
    report(Figure("Schemas of the browser's tools", f"{ours:,} characters; Playwright MCP {theirs:,}", "", None))


def _must(found: object) -> None:
    if not found:
        raise RuntimeError("The click's result did not show its effect.")


def main() -> None:
    with ExitStack() as stack:
        stack.callback((site := Site()).close)
        site.page(lambda _: (time.sleep(0.3), (200, {}, "The late reply"))[1], "/slow")
        browser = stack.enter_context(ligui.Browser(profile=None, headless=True))
        peers = [stack.enter_context(playwright_mcp(*switches)) for switches in ((), ("--timeout-settle", "0"))]
        ours, seeing = Pilot(browser.toolset), Pilot(browser.toolset)
        ours.dispatcher.caller.sees = False
        for name, page in _PAGES.items():
            ours("navigate", url=(url := site.page(page)))
            for peer in peers:
                peer.call("browser_navigate", url=url)
            if "<table>" in page:
                snapshot_size(ours, peers[0])
            clicks(name, ours, seeing, *peers)
        slow_reply(ours)
        schema_size(peers[0])


if __name__ == "__main__":
    main()
