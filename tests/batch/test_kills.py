"""kill -9 at seeded moments. Each moment is a count of the server's requests, and then a short random delay."""

import json
import random
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from ligui.api.workflow_demo import Demo
from tests.support.basics import need, wait_until
from tests.support.batch import orders, received

ROWS = 14
KILLS = 3

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="kills by signal")


class Trial:
    def __init__(self, shop, folder, stack):
        self.shop, self.folder, self.stack, self.random = shop, folder, stack, random.Random(9)
        shop.workflow.save(folder / "flow.yaml")
        (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, orders(ROWS))))

    def spawn(self, *command):
        process = psutil.Popen([sys.executable, "-m", *command], cwd=self.folder, stdin=subprocess.DEVNULL)
        self.stack.callback(kill_with_children, process)
        return process

    def batch(self, *options):
        return self.spawn("ligui", "batch", "flow.yaml", "rows.jsonl", "--key", "order_no", *options)

    def await_moment(self, batch):
        count = len(self.shop.orders) + 1
        wait_until(lambda: len(self.shop.orders) >= count or batch.poll() is not None, 120)
        time.sleep(self.random.uniform(0, 0.5))

    def finish(self, *options):
        """Runs what is left, and checks the results against the server."""
        self.batch(*options).wait(200)
        results = [json.loads(line) for line in (self.folder / "rows-results.jsonl").read_text().splitlines()]
        counts, receipts = received(self.shop), {order["order_no"]: order["receipt"] for order in self.shop.orders}
        assert (len(results), set(counts.values())) == (ROWS, {1})
        doubtful = [row for row in results if row["status"] != "done"]
        assert all(row["receipt"] == receipts[row["order_no"]] for row in results if row not in doubtful)
        assert {row["status"] for row in doubtful} <= {"unknown", "failed"}
        assert len(doubtful) <= KILLS * 2


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@pytest.fixture
def trial(tmp_path):
    need("chromium")
    with Demo(delay=0.2) as shop, ExitStack() as stack:
        yield Trial(shop, tmp_path, stack)


def test_killing_the_batch(trial):
    for _ in range(KILLS):
        batch = trial.batch("--workers", "2")
        trial.await_moment(batch)
        kill_with_children(batch)
    assert len(trial.shop.orders) < ROWS
    trial.finish()


def test_killing_a_workers_browser(trial):
    batch = trial.batch("--workers", "2")

    def browsers():
        found = []
        for child in batch.children(recursive=True):
            with suppress(psutil.Error):
                words = " ".join(child.cmdline())
                found += [child] if "--remote-debugging-pipe" in words and "--type=" not in words else []
        return found

    killed = 0
    for _ in range(KILLS):
        trial.await_moment(batch)
        with suppress(psutil.NoSuchProcess, IndexError):
            trial.random.choice(browsers()).kill()
            killed += 1
    batch.wait(200)
    assert killed
    trial.finish()


def test_killing_a_dask_worker(trial):
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    trial.spawn("distributed.cli.dask_scheduler", "--port", "0", *local)
    announced = trial.folder / "scheduler.json"
    address = json.loads(wait_until(lambda: announced.exists() and announced.read_text(), 120))["address"]

    def worker():
        return trial.spawn("distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1", *local)

    workers = [worker(), worker()]
    batch = trial.batch("--scheduler", address, "--workers", "2")
    for _ in range(KILLS):
        trial.await_moment(batch)
        kill_with_children(workers.pop(0))
        workers.append(worker())
    batch.wait(200)
    assert len(trial.shop.orders) >= ROWS - KILLS * 2
    trial.finish("--scheduler", address)
