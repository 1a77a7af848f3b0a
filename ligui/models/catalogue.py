"""What differs from model to model. `models:` in `ligui.yml` has the last word."""

from fnmatch import fnmatchcase
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from ligui.models.routes import Route, providers
from ligui.store.settings import read_setting


class Price(BaseModel):
    """US dollars for a million tokens."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None


class Traits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    sees: bool = True
    image_edge: int = Field(1280, ge=200)
    """A screenshot's long edge. At 1280 no known service shrinks it again, which would shift every click."""
    max_images: PositiveInt = 20
    space: Literal["image", "grid"] = "image"
    """Whether the model gives positions in the image's pixels or on a grid from 0 to 999."""
    context_window: PositiveInt = 128_000
    max_tokens: PositiveInt | None = None
    """The longest reply."""
    max_tokens_field: Literal["max_completion_tokens", "max_tokens"] | None = None
    finish_reason: bool = True
    """False for a Chat server that never says how a reply ended."""
    cache: bool = True
    """False for a gateway that refuses the marks for prompt caching."""
    timeout: PositiveFloat = 600
    """Seconds of silence after which a request is given up."""
    price: Price | None = None


# Every matching row applies, top to bottom. Windows are rounded down: too small a one only summarises sooner.
_FAMILIES: dict[str, dict[str, Any]] = {
    "deepseek-*": {"sees": False},
    "deepseek-flash*": {"sees": True, "context_window": 1_000_000},
    "deepseek-v4*": {"context_window": 1_000_000},
    "deepseek-v4.1-flash*": {"sees": True},
    "gpt-[56]*": {"context_window": 272_000},
    "gpt-oss*": {"sees": False},
    "claude-*": {"context_window": 200_000},
    "gemini-*": {"space": "grid", "context_window": 1_000_000},
    "kimi-*": {"context_window": 256_000},
    "kimi-k2": {"sees": False},
    "kimi-k2-*": {"sees": False},
    "glm-*": {"sees": False, "space": "grid"},
    "glm-5*": {"context_window": 200_000},
    "glm-*v*": {"sees": True},
    "glm-5.3-flash*": {"sees": True},
}


def traits_of(route_name: str, model_id: str, route: Route | None = None) -> Traits:
    """From the model's family, then its entry under `providers:`, then `models:`."""
    found: dict[str, Any] = {}
    for pattern, traits in _FAMILIES.items():
        if fnmatchcase(model_id.rpartition("/")[2].lower(), pattern):
            found |= traits
    if route:
        found |= _listed(route, model_id)
    name = f"{route_name}/{model_id}"
    for pattern, override in read_setting("models", dict[str, Traits](), dict[str, Traits]).items():
        if name == pattern or fnmatchcase(name, pattern):
            found |= override.model_dump(exclude_unset=True)
    traits_found = Traits(**found)
    # Without a picture there is no grid to point at.
    return traits_found if traits_found.sees else traits_found.model_copy(update={"space": "image"})


def _listed(route: Route, model_id: str) -> dict[str, Any]:
    found: dict[str, Any] = {} if route.built_in else {"sees": False}
    provider = providers().get(route.name)
    for model in provider.models if provider else ():
        if model.id == model_id:
            found |= model.model_dump(include={"context_window", "max_tokens"}, exclude_none=True)
            if model.input is not None:
                found["sees"] = "image" in model.input
    return found
