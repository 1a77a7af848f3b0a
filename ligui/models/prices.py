"""What a reply cost. An unknown price is None, never zero."""

from typing import TYPE_CHECKING

from ligui.models.catalogue import Price

if TYPE_CHECKING:
    from pydantic_ai.usage import RequestUsage


def own_cost(usage: "RequestUsage", price: Price) -> float:
    cached = usage.cache_read_tokens
    cached_price = price.input if price.cached is None else price.cached
    fresh = usage.input_tokens - cached
    return (fresh * price.input + cached * cached_price + usage.output_tokens * price.output) / 1e6


def listed_cost(usage: "RequestUsage | None", vendor: str, model_id: str) -> float | None:
    """From the price list that comes with genai-prices. Nothing is fetched."""
    from genai_prices import Usage, calc_price

    try:
        return float(calc_price(usage or Usage(), model_id, provider_id=vendor).total_price)
    except LookupError:
        return None
