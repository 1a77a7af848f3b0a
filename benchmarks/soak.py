"""Thirty minutes of mixed use in one process; it runs only when named. One desktop, one browser and one agent stay
open throughout. In each round that agent, with a scripted model over HTTP, edits text, enters an order and remembers
it, and its run is replayed as a workflow. The rounds take turns at opening and closing a desktop, a browser, an agent
with an MCP server, and a batch, and at stopping a run. A count is the least of the second fifth of the rounds against
the least of the last fifth. X resources are those of all clients of the desktop that stays open.

Memory still rises while three capped stores fill: the last 100,000 refs, the open tab's requests (ligui keeps 1,000,
and Playwright more), and one buffer for resizing pictures in each of asyncio's threads.
"""

import argparse
import gc
import itertools
import json
import os
import sys
import tempfile
import threading
import time
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

import ligui
from benchmarks.measure import Figure, report, short
from ligui.api.workflow_demo import Demo
from ligui.core.runtime import block
from ligui.store.settings import save_setting
from ligui.testing import ModelServer, call, cut_off
from ligui.tools.desktop.x11.server import Server
from ligui.views.base import View

ROUND_SECONDS = 20
GROWTH = 0.1
MCP_SERVER = (
    "from mcp.server import MCPServer\ns = MCPServer('echo')\n@s.tool()\ndef ping() -> str: return 'pong'\ns.run()"
)


def computer(action, **fields):
    return call("computer", action=action, **fields)


class Use:
    def __init__(self, stack, folder):
        self.folder = folder
        self.shop, self.model = stack.enter_context(Demo()), stack.enter_context(ModelServer())
        self.model.save_as_default()
        self.desktop = stack.enter_context(ligui.Desktop.virtual())
        self.desktop.launch("mousepad", args=[self.file("kept.txt")])
        self.browser = stack.enter_context(ligui.Browser(headless=True))
        self.memory = stack.enter_context(ligui.Memory())
        self.agent = stack.enter_context(self.new_agent(desktop=self.desktop, browser=self.browser))
        self.turns = itertools.cycle([self.a_desktop, self.a_browser, self.an_agent, self.a_batch, self.a_stop])

    def round(self, number):
        self.edit(f"Line {number} 厉鬼")
        self.order(f"S-{number}")
        next(self.turns)(number)
        if number % 3 == 0:
            self.agent.new_conversation()

    def file(self, name):
        (self.folder / name).touch()
        return str(self.folder / name)

    def new_agent(self, **options):
        return ligui.Agent(approval=lambda _: True, secrets={"code": "soak-secret"}, view=View(), **options)

    def run(self, agent, *script):
        self.model.play([*script, "Done."])
        run = agent.run("Go on")
        self.model.requests.clear()
        faults = [step.text for step in run.steps if step.outcome != "ok"]
        assert run.status == "done" and not faults, (run.answer, faults)
        return run

    def edit(self, text):
        typing = [computer("key", key="ctrl+a"), computer("type", text=text), computer("key", key="ctrl+s")]
        looks = [computer("screenshot", title="kept.txt"), computer("snapshot"), computer("clipboard", text=text)]
        self.run(self.agent, computer("focus", title="kept.txt"), cut_off(typing), typing, looks)
        assert (self.folder / "kept.txt").read_text(encoding="utf-8") == text

    def order(self, key):
        def fill(role, name, text):
            return call("browser_type", target=f'role={role}[name="{name}"]', text=text)

        before = len(self.shop.orders)
        entering = [
            fill("textbox", "Order number", key),
            fill("textbox", "Customer", "Harbour Books"),
            call("browser_select_option", target="select", values=["Brush"]),
            fill("spinbutton", "Quantity", "3"),
            call("browser_click", target="button"),
        ]
        remember = call("create_entities", entities=[{"name": key, "entityType": "order", "observations": ["saved"]}])
        run = self.run(self.agent, call("browser_navigate", url=self.shop.url), entering, remember)
        flow = ligui.Workflow.from_run(run, parameters={"key": key})
        flow.run(key=f"{key}-again", browser=self.browser, view=View())
        assert [order["order_no"] for order in self.shop.orders[before:]] == [key, f"{key}-again"]
        assert self.memory.open_nodes([key])["entities"]
        self.memory.delete_entities([key])

    def a_desktop(self, number):
        with ligui.Desktop.virtual() as desktop:
            desktop.launch("mousepad", args=[self.file("other.txt")])
            desktop.keydown("shift")
            assert desktop.snapshot().elements and desktop.screenshot().data

    def a_browser(self, number):
        with ligui.Browser(profile=None, headless=True) as browser:
            self.shop.workflow.run(self.shop.order, browser=browser, view=View())
        self.run(self.agent, call("browser_tabs", action="new"), call("browser_tabs", action="close"))

    def an_agent(self, number):
        save_setting("mcp_servers", {"echo": {"command": sys.executable, "args": ["-c", MCP_SERVER]}})
        with self.new_agent(tools=["computer", "shell"], desktop="virtual", workspace=self.folder) as agent:
            self.run(agent, [call("mcp__echo__ping"), call("shell", command="echo hello"), computer("screenshot")])
        save_setting("mcp_servers", {})

    def a_batch(self, number):
        rows = [self.shop.order | {"order_no": f"B-{number}-{row}"} for row in range(2)]
        assert self.shop.workflow.batch(rows, key="order_no", url=self.shop.url, browser=self.browser).ok

    def a_stop(self, number):
        self.desktop.launch("xterm", args=["-T", "passing"])
        self.desktop.screenshot(title="passing")
        self.desktop.window("close", "passing")
        waiting = threading.Event()
        self.model.play([computer("keydown", key="shift"), lambda _: waiting.set() or computer("wait", duration=20)])
        run = self.agent.start("Wait")
        assert waiting.wait(60), run.answer
        run.stop()
        assert run.wait().status == "stopped"


def started_processes():
    """With those that have lost their parent, which still carry this home."""
    ours = set(psutil.Process().children(recursive=True))
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("DSH_HOME") == os.environ["DSH_HOME"]:
                ours.add(process)
    return ours


async def x_resources(environment):
    server = Server(environment)
    clients = server.res.QueryClients().reply().clients
    kinds = [kind for client in clients for kind in server.res.QueryClientResources(client.resource_base).reply().types]
    server.close()
    return sum(kind.count for kind in kinds)


def gauges(desktop):
    gc.collect()
    me, others, theirs = psutil.Process(), started_processes(), 0
    pool = [thread for thread in threading.enumerate() if thread.name.startswith("asyncio_")]
    for process in others:
        with suppress(psutil.Error):
            memory = process.memory_info()
            theirs += memory.rss - memory.shared  # Mapped files come and go with other programs.
    return {
        "Processes started": len(others),
        "Descriptors": me.num_fds(),
        "Threads, besides asyncio's bounded pool": me.num_threads() - len(pool),
        "X resources": block(x_resources(desktop.environment)),
        "Temporary files and folders": len(list(Path(tempfile.gettempdir()).iterdir())),
        "Python objects": len(gc.get_objects()),
        "Memory, MB": me.memory_info().rss / 1e6,
        "Memory of the processes started, MB": theirs / 1e6,
    }


def growth(name, values):
    fifth = max(len(values) // 5, 1)
    early, late = min(values[fifth : 2 * fifth]), min(values[-fifth:])
    measured = f"{short(early)}, then {short(late)}"
    if name.startswith(("Memory", "Python")):
        return Figure(name, measured, f"grows under {GROWTH:.0%}", late < early * (1 + GROWTH))
    return Figure(name, measured, "no growth", late <= early)


def main(folder, minutes, pace):
    (temporary := folder / "tmp").mkdir()
    os.environ |= dict.fromkeys(("DSH_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    os.environ["TMPDIR"] = tempfile.tempdir = str(temporary)
    warnings.filterwarnings("ignore", module="benchmarks|__main__")
    samples, end = [], time.monotonic() + minutes * 60
    with ExitStack() as stack:
        use = Use(stack, folder)
        while (started := time.monotonic()) < end:
            use.round(len(samples))
            time.sleep(max(started + pace - time.monotonic(), 0.5))
            samples.append(gauges(use.desktop))
            print(json.dumps(samples[-1]), file=sys.stderr, flush=True)
        orders = len(use.shop.orders)
    report(Figure("Work done", f"{len(samples)} rounds and {orders} orders in {minutes:g} minutes", "", None))
    for name in samples[0]:
        report(growth(name, [sample[name] for sample in samples]))
    _, left = psutil.wait_procs(started_processes(), timeout=5)
    report(Figure("Processes left after closing", str(len(left)), "none", not left))
    files = list(temporary.iterdir())
    report(Figure("Temporary files left after closing", str(len(files)), "none", not files))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--pace", type=float, default=ROUND_SECONDS, help="the least seconds that a round takes")
    parser.add_argument("--full", action="store_true", help="four times as long")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        main(Path(home), chosen.minutes * (4 if chosen.full else 1), chosen.pace)
