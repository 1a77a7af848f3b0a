"""The demo's five-field workflow in Chromium, against its own server on loopback. The share of the ledger and
the journal is the time spent inside them, syncs included, over the rest of each row's time. Two workers are
compared with one once both have started. Memory is that of ligui's own process, over 5,000 rows of a one-step
workflow on a virtual desktop, and over 100 rows of the demo (5,000 with `--full`).
"""

import itertools
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from unittest import mock

import psutil

import ligui
from benchmarks.measure import Figure, report, short, under
from ligui.api.workflow_demo import Demo
from ligui.batch.ledger import Ledger
from ligui.journal.log import Journal

NUMBERS = itertools.count()


def rows(count):
    numbers = itertools.islice(NUMBERS, count)
    return [{"order_no": f"N{n}", "customer": f"Shop {n}", "product": "Brush", "quantity": 2} for n in numbers]


def run(count, *, delay=0.0, workers=1, on_order=lambda: None):
    """Seconds for each row, from the arrival of the first orders to that of the last."""
    arrivals = []
    with Demo(delay) as shop:
        receive = shop.receive
        shop.receive = lambda order: (arrivals.append(time.perf_counter()), on_order(), receive(order))[-1]
        assert shop.workflow.batch(rows(count), key="order_no", url=shop.url, workers=workers).ok
    return (arrivals[-1] - arrivals[workers - 1]) / (count - workers)


def bookkeeping(count=20):
    spent = []

    def timed(method):
        def wrapper(*arguments):
            started = time.perf_counter()
            method(*arguments)
            spent.append(time.perf_counter() - started)

        return wrapper

    with ExitStack() as patches:
        for owner, name in ((Ledger, "write"), (Journal, "__init__"), (Journal, "__call__"), (Journal, "close")):
            patches.enter_context(mock.patch.object(owner, name, timed(getattr(owner, name))))
        row = run(count)
    ours = sum(spent) / count
    report(Figure("A row, from a fresh browser context", f"{short(row * 1000)} ms", "", None))
    report(under("Added to a row by the ledger and the journal", ours / (row - ours) * 100, 20, "%"))


def scaling():
    one, two = run(30, delay=0.3), run(60, delay=0.3, workers=2)
    measured = f"{short(two * 1000)} ms a row; one worker {short(one * 1000)} ms: {one / two:.2f}x"
    report(Figure("Two workers, with a server that takes 300 ms", measured, "1.8x", one / two >= 1.8))


def megabytes():
    return psutil.Process().memory_info().rss / 1e6


def report_memory(work, sizes):
    early, late = sizes[len(sizes) // 10], max(sizes)
    measured = f"{short(early)} MB after a tenth, {short(late)} MB at most"
    report(Figure(work, measured, "grows under 25%", late < early * 1.25))


def browser_memory(count):
    sizes = []
    run(count, workers=2, on_order=lambda: sizes.append(megabytes()))
    report_memory(f"Memory over {count:,} browser rows", sizes)


def desktop_memory(count=5000):
    flow = ligui.Workflow.from_yaml("name: point\nparameters: {n: {}}\nsteps:\n  - desktop.move: {x: 9, y: 9}\n")
    sizes, close = [], Journal.close
    after_each_row = mock.patch.object(Journal, "close", lambda journal: (close(journal), sizes.append(megabytes())))
    with ligui.Desktop.virtual() as desktop, after_each_row:
        assert flow.batch([{"n": n} for n in range(count)], desktop=desktop).ok
    report_memory(f"Memory over {count:,} desktop rows", sizes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["DSH_HOME"]:
        bookkeeping()
        scaling()
        desktop_memory()
        browser_memory(5000 if "--full" in sys.argv else 100)
