"""A pydantic-ai model with the settings that its route needs. Each SDK is imported only when it is used."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from ligui.models.catalogue import Traits
from ligui.models.routes import Route

if TYPE_CHECKING:
    from pydantic_ai.models import Model
    from pydantic_ai.settings import ModelSettings

_ANTHROPIC_MAX_TOKENS = 32_000
# Given no key, an SDK would read OPENAI_API_KEY or the like and send it to the gateway.
_NO_KEY = "none"


@dataclass
class Connection:
    model: "Model"
    settings: "ModelSettings"
    streams: bool = True


def vendor_of(route: Route) -> str | None:
    """Whose price list applies. A gateway's prices are its own, whatever its models are called."""
    return route.name.removesuffix("-official") if route.built_in else None


def connect(route: Route, model_id: str, key: str | None, traits: Traits, effort: str | None) -> Connection:
    build = {
        "openai-completions": _chat,
        "openai-responses": _responses,
        "anthropic-messages": _messages,
        "google-generative-ai": _gemini,
    }[route.api]
    model = build(route, model_id, key or _NO_KEY, traits)
    # Retries are ours, so that the wait is shown and a stream that breaks is covered too.
    settings: dict[str, Any] = {"max_retries": 0, "timeout": traits.timeout}
    headers = dict(route.headers)
    if route.api == "anthropic-messages":
        settings["max_tokens"] = min(_ANTHROPIC_MAX_TOKENS, traits.context_window // 4)
        if key:  # The SDK sends a bearer token; many gateways know only this header.
            headers.setdefault("x-api-key", key)
    if headers:
        settings["extra_headers"] = headers
    return Connection(model, cast("ModelSettings", settings | dict(adopt(model, traits, effort).settings)))


def adopt(model: "Model", traits: Traits, effort: str | None) -> Connection:
    """Settings for any model. Those that it came with stay."""
    settings: dict[str, Any] = {"cache": traits.cache}
    if is_a(model, "OpenAIResponsesModel"):
        settings["openai_store"] = False  # Requests hold pictures of the user's screen.
    if is_a(model, "AnthropicModel") and model.profile.get("anthropic_binds_thinking_blocks") and effort != "off":
        # Dropping old screenshots changes what earlier thinking was bound to; by default that is a 400.
        binding = {"prefix_mismatch_behavior": "drop_block"}
        settings["anthropic_thinking"] = {"type": "adaptive", "display": "summarized", "block_binding": binding}
        if effort:
            settings["anthropic_effort"] = "low" if effort == "minimal" else effort
    elif effort:
        settings["thinking"] = False if effort == "off" else effort
    if traits.max_tokens:
        settings["max_tokens"] = traits.max_tokens
    own = model.settings or {}
    return Connection(model, cast("ModelSettings", {name: v for name, v in settings.items() if name not in own}))


def is_a(model: "Model", class_name: str) -> bool:
    """By name, since importing the class would load its SDK."""
    return any(kind.__name__ == class_name for kind in type(model).__mro__)


def _chat(route: Route, model_id: str, key: str, traits: Traits) -> "Model":
    from pydantic_ai.profiles.openai import OpenAIModelProfile

    # Without this, a stream that breaks off looks finished.
    profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=traits.finish_reason)
    if field := traits.max_tokens_field or (None if route.built_in else "max_tokens"):
        profile["openai_chat_supports_max_completion_tokens"] = field == "max_completion_tokens"
    if not route.built_in:  # Or an effort would be dropped for a name that the library does not know.
        profile["supports_thinking"] = True
    model, provider = _chat_classes(route.name)
    return cast("Model", model(model_id, provider=provider(api_key=key, base_url=route.base_url), profile=profile))


def _chat_classes(route_name: str) -> tuple[Any, Any]:
    from pydantic_ai.models import deepseek, openai, openrouter, zai
    from pydantic_ai.providers.deepseek import DeepSeekProvider
    from pydantic_ai.providers.moonshotai import MoonshotAIProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider
    from pydantic_ai.providers.zai import ZaiProvider

    return {
        "deepseek-official": (deepseek.DeepSeekChatModel, DeepSeekProvider),
        "openrouter": (openrouter.OpenRouterModel, OpenRouterProvider),
        "moonshotai": (openai.OpenAIChatModel, MoonshotAIProvider),
        "zai": (zai.ZaiModel, ZaiProvider),
    }.get(route_name, (openai.OpenAIChatModel, OpenAIProvider))


def _responses(route: Route, model_id: str, key: str, traits: Traits) -> "Model":
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    # The library goes by the model's name, and would not send back the reasoning of one that it does not know.
    reasons = OpenAIModelProfile(supports_thinking=True, openai_supports_encrypted_reasoning_content=True)
    provider = OpenAIProvider(api_key=key, base_url=route.base_url)
    return OpenAIResponsesModel(model_id, provider=provider, profile=None if route.built_in else reasons)


def _messages(route: Route, model_id: str, key: str, traits: Traits) -> "Model":
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.profiles.anthropic import AnthropicModelProfile
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # A thinking budget above max_tokens is refused.
    profile = AnthropicModelProfile(anthropic_fits_thinking_budget_to_max_tokens=True)
    provider = AnthropicProvider(api_key=key, base_url=route.base_url.removesuffix("/v1"))
    return AnthropicModel(model_id, provider=provider, profile=profile)


def _gemini(route: Route, model_id: str, key: str, traits: Traits) -> "Model":
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    return GoogleModel(model_id, provider=GoogleProvider(api_key=key, base_url=route.base_url.removesuffix("/v1beta")))
