"""The same calls through every interface, at a usual size and at ten times that, each with its observation.

For Python, the notebook, the command line and dsh, a time runs from a scripted model's reply to its next request, so it
holds the host's own loop and the mock's reading of the request. For MCP it is the client's round trip. The notebook is
a real JupyterLab under Chromium on the same cores, with the widget drawn. Times are in milliseconds.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from mcp import Client, StdioServerParameters

import ligui
from benchmarks.measure import Figure, report, short
from ligui.core.runtime import block
from ligui.testing import call
from tests.support.basics import ligui_command
from tests.support.browser import Site
from tests.support.dsh import Headless
from tests.support.notebook import PATIENT, kernel_environment, serve_jupyter

ROUNDS = 5
OPTIONS = ("--approval", "auto", "--desktop", "virtual")
PROGRAM = "with ligui.Agent(approval='auto', desktop='virtual', max_steps=99) as agent: agent.run('Go')"
BUTTON = "<button onclick='shown.textContent++'>Count</button><p id=shown>0</p>"


def calls(site):
    """Each with the work that it is timed as, if any."""
    yield None, "computer", {"action": "launch", "target": "mousepad"}
    for length, n in itertools.product((20, 200), range(ROUNDS)):
        yield f"Type {length} characters", "computer", {"action": "type", "text": f"{n} fox " * (length // 6) + ". "}
    for rows in (100, 1000):
        table = "".join(f"<tr><td>{n}<td><a href='/{n}'>Order {n}</a><td><input value={n}>" for n in range(rows))
        for _ in range(ROUNDS):
            url = site.page(f"<title>Orders</title>{BUTTON}<table>{table}</table>")
            yield f"Open a page of {rows:,} rows", "browser_navigate", {"url": url}
            yield f"Click on a page of {rows:,} rows", "browser_click", {"role": "button", "name": "Count"}
    for n in range(ROUNDS):
        yield "Search 10,000 memories", "search_nodes", {"query": f"customer {n}77"}


def by_model(server, planned, start, name_of=lambda tool: tool):
    moments = []

    def reply(request):
        moments.append(time.perf_counter())
        assert not any(result.startswith(("Error", "Not sent")) for result in request.results), request.results
        if len(moments) > len(planned):
            return "Done."
        _, tool, arguments = planned[len(moments) - 1]
        return call(name_of(tool), **arguments)

    start([reply] * (len(planned) + 1))
    server.requests.clear()
    return [later - earlier for earlier, later in itertools.pairwise(moments)]


def by_mcp(planned):
    program = StdioServerParameters(command=sys.executable, args=["-m", "ligui", "mcp", *OPTIONS], env=dict(os.environ))

    async def talk():
        times = []
        async with Client(program) as client:
            for _, tool, arguments in planned:
                started = time.perf_counter()
                result = await client.call_tool(tool, arguments)
                times.append(time.perf_counter() - started)
                assert not result.is_error, result.content
        return times

    return block(talk())


def in_dsh(tool):
    return tool if tool == "computer" else f"mcp__{'browser' if tool.startswith('browser') else 'memory'}__{tool}"


def measure(folder, planned):
    with serve_jupyter(folder) as jupyter:
        server, dsh = jupyter.model, Headless(jupyter.model, folder)
        os.environ |= kernel_environment(folder)
        entities = [
            {"name": f"Customer {n}", "entityType": "customer", "observations": [f"Orders on day {n % 28}"]}
            for n in range(10_000)
        ]
        ligui.Memory().create_entities(entities)
        dsh.install(*OPTIONS)

        def python(script):
            server.play(script)
            subprocess.run([sys.executable, "-c", f"import ligui\n{PROGRAM}"], check=True, capture_output=True)

        def notebook(script):
            server.play(script)
            opened = jupyter.open()
            opened.run(f"{PATIENT}\n{PROGRAM}")
            opened.finish()
            opened.close()

        def command_line(script):
            server.play(script)
            assert ligui_command("run", "Go", "--max-steps", 99, *OPTIONS).returncode == 0

        return {
            "Python": by_model(server, planned, python),
            "notebook": by_model(server, planned, notebook),
            "command line": by_model(server, planned, command_line),
            "MCP": by_mcp(planned),
            "dsh": by_model(server, planned, lambda script: dsh.run(*script), in_dsh),
        }


def main(folder):
    os.environ |= {"XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder), "GSETTINGS_BACKEND": "memory"}
    planned, by_work = list(calls(Site())), defaultdict(lambda: defaultdict(list))
    for interface, times in measure(folder, planned).items():
        for (work, *_), seconds in zip(planned, times, strict=True):
            by_work[work][interface].append(seconds * 1000)
    del by_work[None]
    for work, interfaces in by_work.items():
        measured = ", ".join(f"{name} {short(statistics.median(times))}" for name, times in interfaces.items())
        report(Figure(work, measured, "", None))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
