"""The peer: npm's @playwright/mcp, installed on demand and driven over stdio."""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ligui.tools.browser.finder import find_browser

VERSION = "0.0.88"


def installed() -> Path:
    folder = Path.home() / ".cache" / "ligui-tests" / f"playwright-mcp-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "node_modules" / "@playwright" / "mcp" / "cli.js"
    with FileLock(folder / "lock"):
        if not program.exists():
            install = [shutil.which("npm") or "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(
                [*install, "--prefix", folder, f"@playwright/mcp@{VERSION}"], check=True, capture_output=True
            )
    return program


class PlaywrightMcp:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._ids = itertools.count()
        client = {"name": "ligui-benchmark", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._write({"method": "notifications/initialized"})

    def tools(self) -> list[dict]:
        return self._request("tools/list")["tools"]

    def call(self, tool: str, **arguments: object) -> str:
        result = self._request("tools/call", name=tool, arguments=arguments)
        text = "\n".join(part.get("text", "") for part in result["content"])
        if result.get("isError"):
            raise RuntimeError(text)
        return text

    def _request(self, method: str, **params: object) -> dict:
        self._write({"id": (number := next(self._ids)), "method": method, "params": params})
        while (reply := json.loads(self._process.stdout.readline())).get("id") != number or "method" in reply:
            pass
        return reply["result"]

    def _write(self, message: dict) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()


@contextmanager
def playwright_mcp(*switches: str) -> Iterator[PlaywrightMcp]:
    """Headless and isolated, on the browser that ligui uses. It ends when its input closes."""
    command = ["node", installed(), "--headless", "--isolated", "--executable-path", find_browser(), *switches]
    command += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"DO_NOT_TRACK": "1"}}
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, cwd=folder, **pipes) as process:
        yield PlaywrightMcp(process)
