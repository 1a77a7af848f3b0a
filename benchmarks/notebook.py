"""The widget in a real JupyterLab under Chromium, on a 1280x800 virtual desktop.

Approve to input runs from the click in the page to the key's arrival in an X11 program, as the median of 15.
Frames are counted where the page draws them, while that program repaints the whole screen 60 times a second.
The cost of a still screen is the CPU time of the kernel and its X server, while a blocked cell waits for an approval.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.measure import Figure, report, short, under
from ligui.testing import call
from tests.support.basics import wait_until
from tests.support.notebook import PATIENT, Jupyter, Notebook, serve_jupyter

ROUNDS = 15
SECONDS = 4

# Writes down when each key arrives, and paints moving bars for as long as the file "moving" exists.
PROGRAM = """
import os, select, time, xcffib, xcffib.xproto as x
server = xcffib.connect()
screen, window, brush = server.get_setup().roots[0], server.generate_id(), server.generate_id()
server.core.CreateWindow(0, window, screen.root, 0, 0, 1280, 800, 0, 1, 0, x.CW.BackPixel | x.CW.EventMask, [0, 1])
server.core.CreateGC(brush, window, 0, [])
server.core.MapWindow(window)
while True:
    server.flush()
    select.select([server.get_file_descriptor()], [], [], 1 / 60)
    while event := server.poll_for_event():
        if isinstance(event, x.KeyPressEvent):
            print(time.time(), file=open("keys", "a"), flush=True)
    for bar in range(40 * os.path.exists("moving")):
        server.core.ChangeGC(brush, x.GC.Foreground, [int(time.time() * 1e5) * (bar + 1) % 0xFFFFFF])
        server.core.PolyFillRectangle(window, brush, 1, [x.RECTANGLE.synthetic(bar * 32, 0, 32, 800)])
"""

INSTRUMENTS = """() => {
    window.clicks = [];
    window.drawn = 0;
    addEventListener("click", () => clicks.push(Date.now() / 1000), true);
    const context = CanvasRenderingContext2D.prototype, draw = context.drawImage;
    context.drawImage = function (...given) { drawn++; draw.apply(this, given) };
}"""


def approve_to_input(jupyter: Jupyter, notebook: Notebook) -> Figure:
    keys = jupyter.folder / "keys"
    keys.touch()
    for count in range(1, ROUNDS + 1):
        notebook.button("Approve").click()
        wait_until(lambda count=count: len(keys.read_text().split()) == count)
    clicks = notebook.page.evaluate("clicks")
    delays = [float(arrived) - clicked for clicked, arrived in zip(clicks, keys.read_text().split(), strict=True)]
    return under("Approve to input on a virtual desktop", statistics.median(delays) * 1000, 50, "ms")


def still_screen(kernel: psutil.Process) -> Figure:
    processes = [kernel, *(child for child in kernel.children(recursive=True) if child.name() == "Xvfb")]
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    time.sleep(SECONDS)
    used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
    return under("Live view of a still screen", 100 * used / SECONDS, 2, "% of a core")


def changing_screen(jupyter: Jupyter, notebook: Notebook) -> Figure:
    (jupyter.folder / "moving").touch()
    count = "async ms => { const from = drawn; await new Promise(go => setTimeout(go, ms)); return drawn - from }"
    rate = notebook.page.evaluate(count, SECONDS * 1000) / SECONDS
    return Figure("Live view of a changing screen", f"{short(rate)} frames a second", "at least 15", rate >= 15)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve_jupyter(Path(folder)) as jupyter:
        jupyter.model.play([call("computer", action="key", key=key) for key in "abcdefghijklmnopqrstuvwxyz"])
        notebook = jupyter.open()
        launch = f"d.launch({sys.executable!r}, ['-c', {PROGRAM!r}], cwd={folder!r})"
        pid = notebook.execute(f"{PATIENT}\nimport os\nd = ligui.Desktop.virtual((1280, 800))\n{launch}", "os.getpid()")
        notebook.page.evaluate(INSTRUMENTS)
        notebook.run("ligui.Agent(tools=[d]).run('Press the keys')")
        report(approve_to_input(jupyter, notebook))
        notebook.button("Approve").hover()
        notebook.button("Pause").click()  # Shows the live screen in place of the proposal's picture.
        notebook.button("Resume").wait_for()
        report(still_screen(psutil.Process(pid)))
        report(changing_screen(jupyter, notebook))
        notebook.button("Stop").click()
        notebook.finish()
        notebook.execute("d.close()")
        notebook.close()


if __name__ == "__main__":
    main()
