"""List prices, from the data that ships with genai-prices. Nothing is fetched."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from monitor.engine.events import Usage
from monitor.engine.ledger import Tokens

# genai-prices lacks these. Their fast mode is withdrawn, but logs still hold it.
_TIER_FACTORS = {("claude-opus-4-6", "fast"): 6, ("claude-opus-4-7", "fast"): 6}


def price(model: str, reply: Usage, when: datetime, tokens: Tokens | None = None) -> float | None:
    """A reply's cost in US dollars, or None for an unknown model. `tokens` replace its counts."""
    if (known := _identify(model)) is None:
        return None
    import genai_prices

    tokens = tokens or Tokens.of(reply)
    usage = genai_prices.Usage(
        input_tokens=tokens.input + tokens.cache_read + tokens.cache_write,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
        cache_write_1h_tokens=min(reply.cache_write_1h_tokens, tokens.cache_write),
        output_tokens=tokens.output,
    )
    name, provider = known
    tier = reply.tier.strip().lower()
    result = genai_prices.calc_price(
        usage,
        name,
        provider_id=provider,
        genai_request_timestamp=when,
        # Each provider has its own word for a tier.
        price_context=dict.fromkeys(("speed", "service_tier", "processing"), tier)
        if tier
        else None,
    )
    factor = _TIER_FACTORS.get((result.model.id.replace(".", "-"), tier), 1)
    return float(result.total_price) * factor


def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


@lru_cache(maxsize=1024)
def _identify(model: str) -> tuple[str, str | None] | None:
    if not model:
        return None
    import genai_prices

    for name, provider in _spellings(model):
        with suppress(LookupError):
            genai_prices.calc_price(genai_prices.Usage(input_tokens=1), name, provider_id=provider)
            return name, provider
    return None


def _spellings(model: str) -> Iterator[tuple[str, str | None]]:
    """Hosts write "claude-x[1m]", "anthropic/claude-x", or Bedrock's "us.anthropic.claude-x"."""
    model = model.partition("[")[0]
    provider, _, name = model.partition("/")
    if name:
        yield name, provider
        yield model, "openrouter"
    # Behind a reseller or a path with no prices of its own, the maker's apply.
    name = model.rpartition("/")[2]
    yield name, None
    yield name.replace(".", "-"), None
    yield name, "aws"
