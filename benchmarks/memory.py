"""Memory against the reference server, `@modelcontextprotocol/server-memory`.

Each is a child process on its own copy of one generated file (three observations and one relation for each entity),
called over stdio MCP by the same minimal client in interleaved rounds. A search has one hit, and our add includes its
fsync, which the reference does not do; its file is synced between rounds, untimed, or our fsync would wait for it.
The cold figure runs from the first search after the handshake to its answer.
"""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import psutil

from benchmarks.measure import faster, report, side_by_side, under
from tests.support.memory import reference_server

SMALL, LARGE = 1_000, 100_000


class Server:
    def __init__(self, command: str, args: list[str], env: dict[str, str]) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([command, *args], env=os.environ | env, **pipes)
        self._ids = itertools.count()
        client = {"name": "benchmark", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def search(self, number: int) -> None:
        found = self._call("search_nodes", query=f"ticket-{number:06}")["entities"]
        assert [entity["name"] for entity in found] == [f"Entity {number}"], found

    def add(self, number: int) -> None:
        addition = {"entityName": f"Entity {number}", "contents": [f"a new fact, number {next(self._ids)}"]}
        assert self._call("add_observations", observations=[addition])["results"][0]["addedObservations"]

    def delete(self, number: int) -> None:
        assert "success" in self._call("delete_entities", entityNames=[f"Entity {number}"])["message"]

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status")
        if status.exists():
            return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
        return psutil.Process(self.process.pid).memory_info().peak_wset / 1e6

    def close(self) -> None:
        self.process.communicate()

    def _call(self, tool: str, **arguments: object) -> dict:
        return self._request("tools/call", name=tool, arguments=arguments)["structuredContent"]

    def _request(self, method: str, **params: object) -> dict:
        self._send(id=next(self._ids), method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def _send(self, **message: object) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


def generated(size: int) -> str:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlcumwfgypb", k=chance.randint(3, 8))) for _ in range(20_000)]
    entities, relations = [], []
    for number in range(size):
        facts = [" ".join(chance.choices(words, k=7)) for _ in range(2)] + [f"Filed under ticket-{number:06}"]
        name, other = f"Entity {number}", f"Entity {chance.randrange(size)}"
        entities.append({"type": "entity", "name": name, "entityType": "note", "observations": facts})
        relations.append({"type": "relation", "from": name, "to": other, "relationType": "mentions"})
    return "\n".join(json.dumps(record, separators=(",", ":")) for record in entities + relations)


def sync(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())


def compare(size: int, rounds: int, target: float) -> float:
    """Reports each kind of call, and returns the seconds that our first search took."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        text = generated(size)
        for name in ("ligui-memory.jsonl", "reference.jsonl"):
            (folder / name).write_text(text, encoding="utf-8")
            sync(folder / name)
        command = ["-m", "ligui", "mcp", "--tools", "memory", "--approval", "auto"]
        ours = stack.enter_context(closing(Server(sys.executable, command, {"DSH_HOME": str(folder)})))
        theirs = stack.enter_context(closing(Server(**reference_server(folder / "reference.jsonl"))))
        started = time.perf_counter()
        ours.search(size // 2)
        cold = time.perf_counter() - started

        def contender(server: Server, work: str):
            numbers = iter(random.Random(work).sample(range(size), rounds + 1))
            return lambda: getattr(server, work)(next(numbers))

        for work, goal in {"search": target, "add": target, "delete": None}.items():
            settle = partial(sync, folder / "reference.jsonl")
            mine, peers, _ = side_by_side(contender(ours, work), contender(theirs, work), settle, rounds=rounds)
            report(faster(f"Memory {work} over MCP, {size:,} entities", mine, "reference server", peers, goal))
        if size == LARGE:
            report(under(f"Peak RAM of the memory server, {size:,} entities", ours.peak_megabytes(), 300, "MB"))
        return cold


if __name__ == "__main__":
    scale = 5 if "--full" in sys.argv else 1
    cold_small, cold_large = compare(SMALL, 150 * scale, 1), compare(LARGE, 7 * scale, 30)
    report(under(f"First memory search, {LARGE:,} entities less {SMALL:,}", cold_large - cold_small, 1, "s"))
