"""cua-driver as a peer: installed on demand in an environment of its own, and spoken to over stdio."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

VERSION = "0.37.0"
_FOLDER = Path.home() / ".cache/ligui-tests" / f"cua-driver-{VERSION}"
_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "CUA_DRIVER_RS_UPDATE_CHECK": "0"}


def installed():
    program = _FOLDER / "bin/cua-driver"
    _FOLDER.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{_FOLDER}.lock"):
        if not program.exists():
            subprocess.run([sys.executable, "-m", "venv", _FOLDER], check=True)
            install = [_FOLDER / "bin/python", "-m", "pip", "install", "--quiet", f"cua-driver=={VERSION}"]
            subprocess.run(install, check=True, stdout=sys.stderr)
    return program


@contextmanager
def cua_driver(environment):
    """A function that calls one of its tools on the desktop that `environment` names."""
    environment = os.environ | environment | _NO_TELEMETRY | {"HOME": str(_FOLDER)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([installed(), "mcp"], env=environment, **pipes) as server:

        def request(method, **parameters):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            result = json.loads(server.stdout.readline())["result"]
            if result.get("isError"):
                raise RuntimeError(f"cua-driver: {result['content']}")
            return result

        client = {"name": "benchmark", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        yield lambda tool, **arguments: request("tools/call", name=tool, arguments=arguments)
