"""Where models are served: seven built-in routes, and the gateways under `providers:` in `ligui.yml`."""

import re
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt, StringConstraints, model_validator

from ligui.core.errors import UsageError, suggest
from ligui.store.settings import read_setting, settings_path

Api = Literal["openai-completions", "openai-responses", "anthropic-messages", "google-generative-ai"]


@dataclass(frozen=True)
class Route:
    name: str
    api: Api
    base_url: str
    key_variable: str | None
    """None for a gateway that needs no key."""
    models: tuple[str, ...]
    """The first is the default. A built-in route also takes ids that are not listed."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    built_in: bool = True


BUILT_IN = (
    Route(
        "deepseek-official",
        "openai-completions",
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        ("deepseek-flash", "deepseek-v4-pro"),
    ),
    Route(
        "openai",
        "openai-responses",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        ("gpt-6.1-sol", "gpt-6-luna", "gpt-5.5", "gpt-5.4-mini"),
    ),
    Route(
        "anthropic",
        "anthropic-messages",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        ("claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5"),
    ),
    Route(
        "google",
        "google-generative-ai",
        "https://generativelanguage.googleapis.com/v1beta",
        "GEMINI_API_KEY",
        ("gemini-3.8-flash", "gemini-flash-latest", "gemini-3.1-pro-preview"),
    ),
    Route(
        "openrouter",
        "openai-completions",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        ("deepseek/deepseek-v4.1-flash", "moonshotai/kimi-k3"),
    ),
    Route(
        "moonshotai",
        "openai-completions",
        "https://api.moonshot.ai/v1",
        "MOONSHOT_API_KEY",
        ("kimi-k3", "kimi-k2.7-code", "kimi-k2.6"),
    ),
    Route(
        "zai",
        "openai-completions",
        "https://api.z.ai/api/coding/paas/v4",
        "ZAI_API_KEY",
        ("glm-5.3-flash", "glm-5.3", "glm-5.2"),
    ),
)


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address such as http://127.0.0.1:8080/v1")
    return url.rstrip("/")


class _DshShaped(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True)


class ListedModel(_DshShaped):
    id: str = Field(min_length=1)
    name: str | None = None
    input: list[Literal["text", "image"]] | None = None
    context_window: PositiveInt | None = Field(None, alias="contextWindow")
    max_tokens: PositiveInt | None = Field(None, alias="maxTokens")


class Provider(_DshShaped):
    """A gateway, or changes to the built-in route of the same name."""

    api: Api | None = None
    base_url: Annotated[str, AfterValidator(_web_address)] | None = Field(None, alias="baseURL")
    key_variable: str | None = Field(None, alias="apiKeyEnv")
    display_name: str | None = Field(None, alias="displayName")
    headers: dict[str, str] = {}
    models: list[ListedModel] = []

    @model_validator(mode="before")
    @classmethod
    def _check_unshown(cls, entry: Any) -> Any:
        """Checked on the whole entry, so that no error quotes a value that may be a key."""
        if not isinstance(entry, dict):
            raise ValueError("a route needs fields such as api and baseURL, indented below its name")
        if "baseURL" in entry and not entry["baseURL"]:
            raise ValueError("baseURL is empty. Give an address, or delete the line")
        advice = "Save the key itself with: ligui models key ROUTE"
        if any(str(name).lower().replace("_", "") in ("key", "apikey") for name in entry):
            raise ValueError(f"a key does not belong in this file; give apiKeyEnv a variable's name. {advice}")
        if not str(entry.get("apiKeyEnv")).isidentifier():
            raise ValueError(f"apiKeyEnv must name a variable, such as LOCAL_API_KEY. {advice}")
        headers = entry.get("headers", {})
        if not isinstance(headers, dict) or not all(re.fullmatch("[ -~]+", f"{k}{v}") for k, v in headers.items()):
            raise ValueError("headers must be `Name: value` pairs in printable ASCII")
        return entry


def providers() -> dict[str, Provider]:
    return read_setting("providers", {}, dict[Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")], Provider])


def providers_as_data() -> dict[str, dict[str, Any]]:
    """`providers:` as it was written, which is dsh's shape."""
    return {
        name: entry.model_dump(by_alias=True, exclude_unset=True, exclude_none=True)
        for name, entry in providers().items()
    }


def all_routes() -> dict[str, Route]:
    routes = {route.name: route for route in BUILT_IN}
    for name, provider in providers().items():
        routes[name] = _changed(routes[name], provider) if name in routes else _gateway(name, provider)
    return routes


def route_named(name: str) -> Route:
    routes = all_routes()
    if name not in routes:
        raise UsageError(f'No route "{name}".{suggest(name, routes)} The routes are: {", ".join(routes)}.')
    return routes[name]


def _changed(route: Route, provider: Provider) -> Route:
    return replace(
        route,
        api=provider.api or route.api,
        base_url=provider.base_url or route.base_url,
        key_variable=provider.key_variable or route.key_variable,
        models=tuple(model.id for model in provider.models) or route.models,
        headers=provider.headers,
    )


def _gateway(name: str, provider: Provider) -> Route:
    if not provider.api or not provider.base_url:
        raise UsageError(
            f'{settings_path()}: the gateway "{name}" needs both api and baseURL.'
            + suggest(name, (route.name for route in BUILT_IN))
        )
    models = tuple(model.id for model in provider.models)
    return Route(name, provider.api, provider.base_url, provider.key_variable, models, provider.headers, False)
