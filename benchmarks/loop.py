"""A scripted model, served over HTTP in another process, types 500 lines into a text editor on a virtual desktop,
one step each, with a screenshot and the tree's changes after every step. Our own time is all but the model's
call and the desktop's work, so it is the loop, the policy, the history and the journal.
"""

import multiprocessing
import os
import statistics
import tempfile
from pathlib import Path

import psutil

import ligui
from benchmarks.measure import Figure, report, under
from ligui.core.events import ModelReplied
from ligui.testing import ModelServer, call
from ligui.views.base import View

STEPS = 500


def serve(pipe):
    sizes, repeated, images, previous = [], [], [], b""

    def reply(request):
        nonlocal previous
        server.requests.clear()
        # The messages, as a provider's cache sees them, whatever the order of the body's keys.
        body = request.raw[request.raw.index(b'"messages"') :]
        sizes.append(len(request.raw))
        repeated.append(common_prefix(previous, body))
        images.append(request.images)
        previous = body
        return call("computer", action="type", text=f"Line {len(sizes)}\n") if len(sizes) <= STEPS else "Done."

    server = ModelServer([reply] * (STEPS + 1))
    server.save_as_default("openai-completions")
    pipe.send("ready")
    pipe.recv()
    pipe.send((sizes, repeated, images))


def common_prefix(one, other):
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[:middle] == other[:middle] else (low, middle - 1)
    return low


class Gauge(View):
    def __init__(self):
        self.memory = []

    def __call__(self, event):
        if isinstance(event, ModelReplied):
            self.memory.append(psutil.Process().memory_info().rss / 1e6)


def main(folder):
    os.environ |= {"DSH_HOME": str(folder), "XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=[theirs], daemon=True).start()
    ours.recv()
    gauge = Gauge()
    with ligui.Desktop.virtual() as desktop:
        desktop.launch("mousepad", env={"GSETTINGS_BACKEND": "memory"})
        run = ligui.Agent(tools=[desktop], approval="auto", max_steps=STEPS + 1, view=gauge).run("Type the lines")
    assert run.status == "done", run.answer
    ours.send("finish")
    sizes, repeated, images = ours.recv()
    record, half = run.record, STEPS // 2
    own = (record.seconds - record.model_seconds - sum(step.seconds for step in record.steps)) / STEPS
    report(under("Our own time for a step", own * 1000, 50, "ms"))
    call_time = statistics.median(e.seconds for e in record.events if isinstance(e, ModelReplied))
    report(Figure("The model's call, with the mock's own time", f"{call_time * 1000:.0f} ms", "", None))
    share = sum(repeated) / sum(sizes)
    report(Figure("Request bytes that repeat the previous request's start", f"{share:.1%}", "85%", share >= 0.85))
    report(bounded("Largest request", max(sizes[:half]) / 1e6, max(sizes[half:]) / 1e6))
    report(bounded("Most memory", max(gauge.memory[:half]), max(gauge.memory[half:])))
    report(Figure("Most images in a request", str(max(images)), "20 at most", max(images) <= 20))


def bounded(work, first, second):
    measured = f"{first:.3g} MB in the first half, {second:.3g} MB in the second"
    return Figure(work, measured, "grows under 25%", second < first * 1.25)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
