"""`ligui dsh`."""

import signal
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ligui.cli import options
from ligui.core.errors import UsageError, explain

if TYPE_CHECKING:
    from ligui.export.manifest import Blueprint

ProfileName = Annotated[str, typer.Option("--profile", metavar="P", help="dsh's profile.")]
Approval = Annotated[str | None, typer.Option(metavar="A", help="ask (at first), auto, deny or read-only.")]
Desktop = Annotated[str | None, typer.Option(metavar="D", help="auto (at first), screen or virtual.")]
Grant = Annotated[
    bool | None, typer.Option(help="Let one Allow cover its app or site until the turn ends.", show_default=False)
]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None, callback=_prepare)
    group.command()(export)
    group.command()(install)
    group.command("open")(open_)
    group.command(hidden=True)(bridge)
    app.add_typer(group, name="dsh", help="Use ligui in DeepSeek Harness.")


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    model: options.Model = None,
    tools: options.Tools = None,
    approval: Approval = None,
    grant: Grant = None,
    desktop: Desktop = None,
    secret: options.Secret = None,
) -> None:
    """Write a bundle."""
    from ligui.api.export import export
    from ligui.export.manifest import Blueprint

    print(export(_changed(Blueprint(), _choices(model, tools, approval, grant, desktop, secret)), folder))


def install(
    bundle: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="An exported bundle, taken as it is.")] = None,
    profile: ProfileName = "ligui",
    template: Annotated[str | None, typer.Option("--from", metavar="T", help="web (default) or headless.")] = None,
    model: options.Model = None,
    tools: options.Tools = None,
    approval: Approval = None,
    grant: Grant = None,
    desktop: Desktop = None,
    secret: options.Secret = None,
) -> None:
    """Create or update a profile. An option that is left out stays as it was."""
    choices = _choices(model, tools, approval, grant, desktop, secret)
    if bundle and choices:
        raise UsageError("An exported bundle is installed as it is. Give those options to: ligui dsh export")
    _install(profile, template, bundle, choices)


def open_(profile: ProfileName = "ligui") -> None:
    """Open dsh in a window, and stop it when the window closes."""
    from ligui.dsh.launcher import dsh_command, open_window
    from ligui.dsh.profile import Profile
    from ligui.export.manifest import is_bundle

    dsh_command()
    if not is_bundle(Profile(profile).bundle):
        _install(profile, None, None, {})
    open_window(Profile(profile))


def bridge(folder: Path) -> None:
    """Serve a bundle's tools to dsh, which starts this itself."""
    from ligui.core.runtime import block
    from ligui.dsh.bridge import serve

    block(serve(folder))


def _prepare() -> None:
    # So that what we have started is ended too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    warnings.showwarning = lambda message, *_, **__: print(f"ligui: {message}", file=sys.stderr)


def _install(name: str, template: str | None, bundle: Path | None, choices: dict[str, Any]) -> None:
    from ligui.api.export import files_for
    from ligui.dsh.profile import Profile
    from ligui.export.bundle import files_in
    from ligui.export.manifest import read_manifest
    from ligui.store.home import home

    profile = Profile(name)
    profile.check(template)
    blueprint = read_manifest(bundle).agent if bundle else _changed(profile.blueprint(), choices)
    for note in profile.take_over():
        print(note)
    for note in profile.install(files_in(bundle) if bundle else files_for(blueprint), template):
        print(note)
    print(f"Installed in {profile.folder}.")
    if profile.template == "web":
        print(f"To start it, run: ligui dsh open --profile {name}")
    else:
        print(f'To use it, set DSH_HOME to {home()} and run: dsh --profile {name} "TASK"')


def _choices(
    model: str | None,
    tools: str | None,
    approval: str | None,
    grant: bool | None,
    desktop: str | None,
    secret: list[str] | None,
) -> dict[str, Any]:
    choices = {"model": model, "toolsets": options.tool_names(tools), "approval": approval, "desktop": desktop}
    rest: dict[str, Any] = {"grant_scope": grant, "secrets": {name: {} for name in secret} if secret else None}
    return {field: value for field, value in (choices | rest).items() if value is not None}


def _changed(blueprint: "Blueprint", choices: dict[str, Any]) -> "Blueprint":
    from pydantic import ValidationError

    try:
        return blueprint.model_validate(dict(blueprint) | choices)
    except ValidationError as error:
        raise UsageError(f"Wrong option: {explain(error)}.") from None
