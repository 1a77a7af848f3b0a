"""`ligui models`: routes, keys and the default model."""

import json
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ligui.cli import options
from ligui.core.errors import MissingCredential, UsageError

if TYPE_CHECKING:
    from ligui.models.routes import Route

RouteName = Annotated[str, typer.Argument(metavar="ROUTE")]
ModelName = Annotated[str | None, typer.Argument(metavar="[ROUTE/MODEL]")]


def register(app: typer.Typer) -> None:
    models = typer.Typer(rich_markup_mode=None, help="List, test and choose models, and save their keys.")
    models.callback(invoke_without_command=True)(_list_by_default)
    models.command("list")(list_routes)
    for command in (discover, test, key, default):
        models.command()(command)
    app.add_typer(models, name="models")


def _list_by_default(context: typer.Context, as_json: options.Json = False) -> None:
    if context.invoked_subcommand is None:
        list_routes(as_json)


def list_routes(as_json: options.Json = False) -> None:
    """Show each route with its key's state and its models."""
    from ligui.models.choice import default_model
    from ligui.models.routes import all_routes

    routes = [_described(route) for route in all_routes().values()]
    chosen = None
    with suppress(MissingCredential):
        chosen = default_model()
    if as_json:
        print(json.dumps({"default": chosen, "routes": routes}, ensure_ascii=False))
        return
    rows = [("ROUTE", "KEY", "MODELS"), *map(_row, routes)]
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    for name, state, models in rows:
        print(f"{name:{widths[0]}}  {state:{widths[1]}}  {models}")
    print(f"\nDefault: {chosen}" if chosen else "\nNo route has a key. Save one with: ligui models key ROUTE")


def _described(route: "Route") -> dict[str, Any]:
    from ligui.models.catalogue import traits_of
    from ligui.models.keys import key_source

    return {
        "name": route.name,
        "api": route.api,
        "key_variable": route.key_variable,
        "key": key_source(route) or "missing",
        "models": [{"id": model, "sees": traits_of(route.name, model, route).sees} for model in route.models],
    }


def _row(route: dict[str, Any]) -> tuple[str, str, str]:
    states = {"missing": f"needs {route['key_variable']}", "environment": f"from {route['key_variable']}"}
    models = ", ".join(model["id"] + ("" if model["sees"] else " (text only)") for model in route["models"])
    return route["name"], states.get(route["key"], route["key"]), models


def discover(route: RouteName) -> None:
    """Ask a route which models it serves."""
    from ligui.models.discovery import served_models
    from ligui.models.routes import route_named

    served = served_models(route_named(route))
    print("\n".join(served) or f"{route} serves no models.")


def test(model: ModelName = None) -> None:
    """Send two small requests, to check the key, tool calls and images."""
    from ligui.core.runtime import block
    from ligui.models.choice import open_model
    from ligui.models.trial import try_model

    client = open_model(model)
    print(client.name, flush=True)
    checks = block(try_model(client, lambda notice: print(notice, file=sys.stderr)))
    for check in checks:
        print(f"  {'ok  ' if check.works else 'FAIL'}  {check.name}: {check.detail}")
        if not check.works:
            print(f"        {check.mend}")
            raise typer.Exit(1)


def key(
    route: RouteName, remove: Annotated[bool, typer.Option("--remove", help="Remove the saved key.")] = False
) -> None:
    """Save a route's key, typed unseen or piped in. dsh uses it too."""
    from ligui.models.keys import checked_key
    from ligui.models.routes import route_named
    from ligui.store.credentials import credentials_path, save_key, saved_keys

    if (variable := route_named(route).key_variable) is None:
        raise UsageError(f'The gateway "{route}" takes no key. Give it an apiKeyEnv in ligui.yml first.')
    if not remove:
        given = typer.prompt(variable, hide_input=True) if sys.stdin.isatty() else sys.stdin.read(100_000)
        save_key(variable, checked_key(variable, given.strip()))
        print(f"Saved {variable} in {credentials_path()}. To try it, run: ligui models test {route}")
    elif variable in saved_keys():
        save_key(variable, None)
        print(f"Removed {variable} from {credentials_path()}.")
    else:
        print(f"{variable} was not saved.")


def default(
    model: ModelName = None,
    effort: Annotated[
        str | None, typer.Option(metavar="E", help="off, minimal, low, medium, high, xhigh or max.")
    ] = None,
) -> None:
    """Show the default model, or save another."""
    from ligui.models.choice import default_model, save_default

    print(save_default(model or default_model(), effort) if model or effort else default_model())
