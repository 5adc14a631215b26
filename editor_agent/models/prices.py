"""What a model's tokens cost, and how many fit in its window."""

from datetime import datetime
from functools import cache

from editor_agent.services import PROVIDERS, Provider
from editor_agent.settings import Settings

_SATURDAY = 5


def price(
    settings: Settings, at: datetime, tokens_in: int, tokens_out: int, cached: int = 0, written: int = 0
) -> float | None:
    """US dollars, or None for a model whose price is unknown. DeepSeek's depends on the time of day.
    Of the tokens in, `cached` were read from the provider's cache and `written` were written to it."""
    if settings.model_price:
        return (tokens_in * settings.model_price[0] + tokens_out * settings.model_price[1]) / 1e6
    provider = _row(settings.provider)
    if not provider.hosted:
        return 0.0
    if not provider.price_list:
        return None
    import genai_prices

    if settings.provider == "deepseek" and at.weekday() >= _SATURDAY:  # the list omits that weekends are off-peak
        at = at.replace(hour=12)
    cached = min(cached, tokens_in)
    usage = genai_prices.Usage(
        input_tokens=tokens_in,
        cache_read_tokens=cached,
        cache_write_tokens=min(written, tokens_in - cached),
        output_tokens=tokens_out,
    )
    try:
        found = genai_prices.calc_price(
            usage, settings.model, provider_id=provider.price_list, genai_request_timestamp=at
        )
    except LookupError:
        return None
    return float(found.total_price)


@cache
def known_window(provider: str, model: str) -> int:
    row = _row(provider)
    if not row.price_list:
        return row.window
    import genai_prices

    try:
        found = genai_prices.calc_price(genai_prices.Usage(input_tokens=0), model, provider_id=row.price_list)
    except LookupError:
        return row.window
    return found.model.context_window or row.window


def _row(provider: str) -> Provider:
    """A program's own chat model has no row in `PROVIDERS`, so it gets an empty one."""
    return PROVIDERS.get(provider, Provider(""))
