"""ligui's model routes as rows of a dsh patch."""

import re
import warnings
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ruamel.yaml.comments import TaggedScalar

from ligui.core.errors import MissingCredential
from ligui.models.choice import default_model, resolve
from ligui.models.keys import SECRET_HEADER
from ligui.models.routes import BUILT_IN, Route, all_routes, providers_as_data

ROUTES_ROW = "llm-pi-ai"
MODEL_ROW = "agent-default-model"

_NATIVE = BUILT_IN[0]
"""dsh has an adapter of its own for this one."""
_NO_KEY = {"Authorization": "Bearer none"}
"""dsh will not call a gateway with neither a key nor this header."""


class ExportWarning(UserWarning):
    """Something that dsh cannot take, and that the bundle goes without."""


def route_rows(model: str | None) -> list[dict[str, Any]]:
    routes, written = all_routes(), providers_as_data()
    entries = {}
    for name, route in routes.items():
        if problem := _obstacle(route):
            warnings.warn(f'The route "{name}" is left out of the bundle: {problem}.', ExportWarning, stacklevel=1)
        else:
            entries[name] = _entry(route, written.get(name, {}))
    rows = list(_default_row(model, entries))
    native = entries.pop(_NATIVE.name, None)
    native_row = {"config": {"apiKeyEnv": native["apiKeyEnv"]}} if native else {"disabled": True}
    return [{"id": "llm-deepseek", **native_row}, {"id": ROUTES_ROW, "config": {"providers": entries}}, *rows]


def header_variables() -> dict[str, str]:
    """Headers that may hold a key stay out of a bundle, which reads them from these variables."""
    return {
        _variable(route, header): value
        for route in all_routes().values()
        for header, value in route.headers.items()
        if SECRET_HEADER.search(header)
    }


def _obstacle(route: Route) -> str | None:
    address = urlsplit(route.base_url)
    if address.username or address.password or address.query:
        return "its baseURL may hold a key. Use apiKeyEnv or headers for that"
    if route.name == _NATIVE.name and route.base_url != _NATIVE.base_url:
        return "dsh speaks another protocol on it. Give your address a gateway of its own"
    if not route.built_in and route.api == "google-generative-ai":
        return "dsh has no gateways in Google's protocol"
    return None if route.models else "it lists no models"


def _entry(route: Route, written: dict[str, Any]) -> dict[str, Any]:
    entry = {field: value for field, value in written.items() if value}
    if route.api == "google-generative-ai":
        entry.pop("api", None)
    headers: dict[str, Any] = {} if route.key_variable else dict(_NO_KEY)
    for header, value in route.headers.items():
        hidden = TaggedScalar(f"process.env.{_variable(route, header)} ?? ''", tag="tag:yaml.org,2002:js")
        headers[header.title() if header.title() in _NO_KEY else header] = (
            hidden if SECRET_HEADER.search(header) else value
        )
    key = {"apiKeyEnv": route.key_variable} if route.key_variable else {}
    return entry | key | ({"headers": headers} if headers else {})


def _default_row(model: str | None, entries: dict[str, Any]) -> Iterator[dict[str, Any]]:
    try:
        route, model_id = resolve(model or default_model())
    except MissingCredential:
        return
    if route.name in entries:
        yield {"id": MODEL_ROW, "config": {"provider": route.name, "model": model_id}}


def _variable(route: Route, header: str) -> str:
    return re.sub(r"[^A-Z0-9]", "_", f"LIGUI_{route.name}_{header}_KEY".upper())
