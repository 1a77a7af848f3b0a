"""Asking a route which models it serves."""

import httpx

from ligui.core.errors import ModelError
from ligui.models.failures import plain
from ligui.models.keys import key_for
from ligui.models.routes import Route

TIMEOUT = 20.0


def served_models(route: Route) -> list[str]:
    url, parameters, headers = _listing(route, key_for(route))
    try:
        response = httpx.get(url, params=parameters, headers=headers | route.headers, timeout=TIMEOUT)
    except httpx.HTTPError as error:
        raise ModelError(f"Cannot reach {url} ({plain(str(error))}). Check that the server runs.") from None
    if not response.is_success:
        advice = "the key" if response.status_code in (401, 403) else "baseURL"
        raise ModelError(f"{url} answered HTTP {response.status_code} ({plain(response.text)}). Check {advice}.")
    try:
        body = response.json()
        if route.api == "google-generative-ai":
            return [plain(model["name"].removeprefix("models/")) for model in body["models"]]
        return [plain(model["id"]) for model in body["data"] or ()]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelError(f"{url} did not answer with a list of models. Check baseURL; most end in /v1.") from None


def _listing(route: Route, key: str | None) -> tuple[str, dict[str, int], dict[str, str]]:
    if route.api == "google-generative-ai":
        url = route.base_url.removesuffix("/v1beta") + "/v1beta/models"
        return url, {"pageSize": 1000}, {"x-goog-api-key": key} if key else {}
    bearer = {"authorization": f"Bearer {key}"} if key else {}
    if route.api == "anthropic-messages":
        headers = bearer | {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
        return route.base_url.removesuffix("/v1") + "/v1/models", {"limit": 1000}, headers
    return f"{route.base_url}/models", {}, bearer
