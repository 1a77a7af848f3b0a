"""`ligui chat`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ligui.cli import options
from ligui.core.errors import UsageError


def register(app: typer.Typer) -> None:
    app.command()(chat)


def chat(
    resume: Annotated[str | None, typer.Option(metavar="ID", help='A saved conversation, or "last".')] = None,
    cwd: Annotated[Path | None, typer.Option(metavar="DIR", help="The workspace. Default: this folder.")] = None,
    model: options.Model = None,
    tools: options.Tools = None,
    desktop: options.Desktop = "auto",
    approval: options.Approval = "ask",
    secret: options.Secret = None,
    max_steps: Annotated[int, typer.Option(metavar="N", help="For each turn.")] = 50,
    no_color: Annotated[bool, typer.Option("--no-color", help="Use no colours.")] = False,
) -> None:
    """Talk with an agent in this terminal."""
    from ligui.api.agent import Agent
    from ligui.chat.chat import CHAT_TOOLS
    from ligui.chat.terminal import TerminalChat
    from ligui.views.terminal.screen import Screen
    from ligui.views.terminal.view import terminal_stream

    if not (sys.stdin and sys.stdin.isatty() and (stream := terminal_stream())):
        raise UsageError('ligui chat needs a terminal. From a script or a pipe, use: ligui run "TASK"')
    names = CHAT_TOOLS if tools is None else options.tool_names(tools)
    secrets = options.secrets_from_environment(secret)
    with Agent(model, names, desktop, approval, secrets, max_steps, workspace=cwd) as agent:
        TerminalChat(agent, Screen(stream, colored=not no_color)).hold(resume)
