"""What a user waits for before anything happens.
Commands are timed as whole processes. Import time is a process that imports ligui, less one that imports nothing.
"""

import os
import subprocess
import sys
import tempfile

import ligui
from benchmarks.measure import Figure, report, short, side_by_side, under
from ligui.testing import ModelServer


def python(*arguments):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return lambda: subprocess.run([sys.executable, *arguments], check=True, **quiet)


def timed(work, action, rounds=3):
    report(Figure(work, f"{short(*side_by_side(action, rounds=rounds))} ms", "", None))


def starts():
    bare, imported, helped = side_by_side(
        python("-c", "pass"), python("-c", "import ligui"), python("-m", "ligui", "--help"), rounds=9
    )
    report(under("`import ligui`", imported - bare, 150, "ms"))
    report(under("`ligui --help`", helped, 300, "ms"))
    desktops = []

    def start_desktop():
        desktops.append(ligui.Desktop.virtual())
        desktops[-1].screenshot()

    report(under("A virtual desktop, to its first screenshot", *side_by_side(start_desktop, rounds=5), 1000, "ms"))
    for desktop in desktops:
        desktop.close()

    def start_browser():
        with ligui.Browser(profile=None) as browser:
            browser.navigate("data:text/html,hello")

    timed("A browser: start, one page, close", start_browser)


def commands():
    server = ModelServer(iter(lambda: "Done.", None))
    server.save_as_default("openai-completions")
    timed("`ligui run`, for a task of one reply", python("-m", "ligui", "run", "Say done"))
    with ligui.Agent() as agent:
        timed("`agent.run`, the same after its first use", lambda: (agent.new_conversation(), agent.run("Say done")))
        for _ in range(200):
            agent.new_conversation()
            agent.run("Say done")
    timed("`ligui runs list`, of 200 runs", python("-m", "ligui", "runs", "list"))
    server.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["DSH_HOME"]:
        starts()
        commands()
