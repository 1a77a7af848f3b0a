"""The reference MCP memory server, and calls made as a model makes them."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.basics import need

REFERENCE_VERSION = "2026.8.31"


def reference_server(memory_file):
    """Settings that start the real npm server on this file. It is installed at the first use."""
    from filelock import FileLock

    folder = Path.home() / ".cache" / "ligui-tests" / f"server-memory-{REFERENCE_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            package = f"@modelcontextprotocol/server-memory@{REFERENCE_VERSION}"
            options = ["--prefix", str(folder), "--silent", "--ignore-scripts", "--no-audit"]
            subprocess.run([need("npm"), "install", *options, package], check=True)
            (folder / "installed").touch()
    script = folder / "node_modules/@modelcontextprotocol/server-memory/dist/index.js"
    return {"command": shutil.which("node"), "args": [str(script)], "env": {"MEMORY_FILE_PATH": str(memory_file)}}


def entity(name, *observations, kind="thing"):
    return {"name": name, "entityType": kind, "observations": list(observations)}


def relation(start, kind, end):
    return {"from": start, "to": end, "relationType": kind}


class ModelSeat:
    """Calls tools as a model does. With `decide`, a person is there, and `asked` holds what they were shown."""

    def __init__(self, *toolsets, approval="ask", decide=None, secrets=None):
        from ligui.core.caller import Caller
        from ligui.core.secrets import Secrets
        from ligui.dispatch.approvers import approver_for, policy_for
        from ligui.dispatch.dispatcher import Dispatcher

        def person(proposal):
            self.asked.append(proposal)
            return decide(proposal)

        self.asked = []
        self.caller = Caller.model(secrets=Secrets(secrets))
        approver = approver_for(person, None) if decide else None
        self.dispatcher = Dispatcher(toolsets, self.caller, policy_for(approval), approver)

    def __call__(self, tool, /, **arguments):
        from ligui.core.runtime import block
        from ligui.core.tool import Call

        async def run():
            async with self.dispatcher.session():
                return await self.dispatcher.run([Call(tool, arguments)])

        return block(run())[0]

    def briefing(self, task):
        """What the model is told, and what the person is told."""
        from ligui.core.runtime import block

        async def brief():
            with self.caller.events.heard_by(events.append):
                async with self.dispatcher.session():
                    return "\n".join([await toolset.briefing(task) for toolset in self.dispatcher.toolsets])

        events = []
        return block(brief()), [event.text for event in events]


@pytest.fixture
def memory():
    import ligui

    with ligui.Memory() as opened:
        yield opened
