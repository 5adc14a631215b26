"""What a model's tokens cost, and how many it takes."""

from datetime import datetime
from functools import cache

from editor_agent.settings import Settings

LOCAL_WINDOW = 4_096  # what Ollama and llama.cpp give unless they are told otherwise
UNKNOWN_WINDOW = 32_000


def price(
    settings: Settings, at: datetime, tokens_in: int, tokens_out: int, cached: int = 0, written: int = 0
) -> float | None:
    """US dollars, or None for a model whose price is unknown. DeepSeek's depends on the time of day.
    Of the tokens in, `cached` were read from the provider's cache and `written` were written to it."""
    if settings.model_price:
        return (tokens_in * settings.model_price[0] + tokens_out * settings.model_price[1]) / 1e6
    if settings.provider in ("local", "ollama"):
        return 0.0
    import genai_prices

    cached = min(cached, tokens_in)
    usage = genai_prices.Usage(
        input_tokens=tokens_in,
        cache_read_tokens=cached,
        cache_write_tokens=min(written, tokens_in - cached),
        output_tokens=tokens_out,
    )
    try:
        found = genai_prices.calc_price(
            usage, settings.model, provider_id=settings.provider, genai_request_timestamp=at
        )
    except LookupError:
        return None
    return float(found.total_price)


@cache
def known_window(provider: str, model: str) -> int:
    if provider in ("local", "ollama"):
        return LOCAL_WINDOW
    import genai_prices

    try:
        found = genai_prices.calc_price(genai_prices.Usage(input_tokens=0), model, provider_id=provider)
    except LookupError:
        return UNKNOWN_WINDOW
    return found.model.context_window or UNKNOWN_WINDOW
