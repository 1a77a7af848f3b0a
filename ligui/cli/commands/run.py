"""`ligui run`."""

from typing import Annotated

import typer

from ligui.cli import options


def register(app: typer.Typer) -> None:
    app.command()(run)


def run(
    task: Annotated[str, typer.Argument(metavar="TASK")],
    model: options.Model = None,
    tools: options.Tools = None,
    desktop: options.Desktop = "auto",
    approval: options.Approval = "ask",
    secret: options.Secret = None,
    max_steps: Annotated[int, typer.Option(metavar="N")] = 50,
    max_cost: Annotated[float | None, typer.Option(metavar="DOLLARS")] = None,
    max_time: Annotated[float | None, typer.Option(metavar="SECONDS")] = None,
    effort: Annotated[str | None, typer.Option(metavar="E", help="How hard the model reasons.")] = None,
    as_json: options.Json = False,
) -> None:
    """Have a model do one task."""
    from ligui.api.agent import Agent
    from ligui.cli.ending import finish

    names, secrets = options.tool_names(tools), options.secrets_from_environment(secret)
    with Agent(
        model, names, desktop, approval, secrets, max_steps, max_cost, max_time=max_time, effort=effort
    ) as agent:
        finish(agent.run(task), as_json=as_json)
