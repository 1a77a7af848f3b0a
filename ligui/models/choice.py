"""From `route/model` to a client, with no network and no SDK imported."""

from functools import partial
from typing import TYPE_CHECKING

from ligui.core.errors import MissingCredential, UsageError, suggest
from ligui.models.catalogue import traits_of
from ligui.models.client import ModelClient
from ligui.models.connection import adopt, connect, vendor_of
from ligui.models.keys import guard_all_keys, key_for, key_source
from ligui.models.routes import BUILT_IN, Route, all_routes, route_named
from ligui.store.settings import read_setting, save_setting, settings_path

if TYPE_CHECKING:
    from pydantic_ai.models import Model

EFFORTS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")


def open_model(model: "str | Model | None" = None, effort: str | None = None) -> ModelClient:
    guard_all_keys()
    effort = _checked_effort(effort or read_setting("effort", "") or None)
    if not isinstance(model, str | None):
        return _own_model(model, effort)
    route, model_id = resolve(default_model() if model is None else model)
    traits = traits_of(route.name, model_id, route)
    connecting = partial(connect, route, model_id, key_for(route), traits, effort)
    return ModelClient(f"{route.name}/{model_id}", effort, traits, connecting, vendor_of(route), route)


def available_models() -> list[str]:
    """Every listed model of the routes that have a key or need none."""
    return [f"{route.name}/{model}" for route in all_routes().values() if key_source(route) for model in route.models]


def default_model() -> str:
    if saved := read_setting("model", ""):
        return saved
    if ready := available_models():
        return ready[0]
    variables = dict.fromkeys(route.key_variable for route in all_routes().values() if route.key_variable)
    raise MissingCredential(
        f"MISSING_CREDENTIAL: no route has a key. Set one of {', '.join(variables)}, "
        f"or save a key with: ligui models key {BUILT_IN[0].name}"
    )


def save_default(model: str, effort: str | None = None) -> str:
    """Returns the model's full name."""
    route, model_id = resolve(model)
    if _checked_effort(effort):
        save_setting("effort", effort)
    save_setting("model", name := f"{route.name}/{model_id}")
    return name


def resolve(name: str) -> tuple[Route, str]:
    """`route/model`; a route alone means its first model."""
    route_name, _, model_id = name.strip().partition("/")
    routes = all_routes()
    if not model_id and route_name not in routes:
        known = {model: f"{route.name}/{model}" for route in routes.values() for model in route.models}
        hint = suggest(known.get(route_name, name), [*known.values(), *routes])
        raise UsageError(f'Name the model as route/model, not "{name}".{hint} To see them all, run: ligui models')
    route = route_named(route_name)
    if not route.models:
        raise UsageError(
            f'The gateway "{route.name}" lists no models in {settings_path()}. '
            f"To see what it serves, run: ligui models discover {route.name}"
        )
    model_id = model_id or route.models[0]
    if not route.built_in and model_id not in route.models:
        raise UsageError(
            f'The gateway "{route.name}" lists no model "{model_id}".{suggest(model_id, route.models)} '
            f"It has: {', '.join(route.models)}. Add others in {settings_path()}."
        )
    return route, model_id


def _checked_effort(effort: str | None) -> str | None:
    if effort is not None and effort not in EFFORTS:
        raise UsageError(f"No effort {effort!r}.{suggest(str(effort), EFFORTS)} Use one of: {', '.join(EFFORTS)}.")
    return effort


def _own_model(model: "Model", effort: str | None) -> ModelClient:
    from pydantic_ai.models import Model

    if not isinstance(model, Model):
        raise UsageError(f'model must be "route/model" or a pydantic-ai Model, not {type(model).__name__}.')
    traits = getattr(model, "ligui_traits", None) or traits_of(model.system, model.model_name)
    name = f"{model.system}/{model.model_name}"
    return ModelClient(name, effort, traits, partial(adopt, model, traits, effort), model.system)
