import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from ligui.cli import options


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    tools: options.Tools = None,
    approval: options.Approval = "ask",
    desktop: options.Desktop = "auto",
    secret: options.Secret = None,
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: the current folder.")] = None,
) -> None:
    """Serve ligui's tools to an MCP client, over standard input and output."""
    from ligui.core.runtime import block
    from ligui.serve.server import serve

    # Clients end a server this way, and it must still close what it has opened.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    block(serve(options.tool_names(tools), approval, desktop, options.secrets_from_environment(secret), workspace))
