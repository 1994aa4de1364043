"""List prices, from the data that ships with genai-prices. Nothing is fetched."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from monitor.engine.events import Usage
from monitor.engine.ledger import Tokens

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, TieredPrices

# genai-prices lacks these. Their fast mode is withdrawn, but logs still hold it.
_TIER_FACTORS = {("claude-opus-4-6", "fast"): 6, ("claude-opus-4-7", "fast"): 6}
_TIER_NAMES = ("speed", "service_tier", "processing")  # Each provider has its own word.


def price(model: str, reply: Usage, when: datetime, tokens: Tokens | None = None) -> float | None:
    """A reply's cost in US dollars, or None for an unknown model. `tokens` replace its counts.

    The library's own sum checks the whole price list for each reply, at twenty times the cost.
    """
    if (known := _identify(model)) is None:
        return None
    listed, has_tiers = known
    tier = reply.tier.strip().lower()
    context = dict.fromkeys(_TIER_NAMES, tier) if tier and has_tiers else None
    rates = vars(listed.get_prices(when, context))

    fresh, output, read, written = tokens or Tokens.of(reply)
    prompt, kept = fresh + read + written, min(reply.cache_write_1h_tokens, written)
    # A kind of token that has no rate of its own has that of the wider kind.
    input_rate = _rate(rates.get("input_mtok"), prompt)
    write_rate = _rate(rates.get("cache_write_mtok"), prompt, input_rate)
    millionths = (
        fresh * input_rate
        + read * _rate(rates.get("cache_read_mtok"), prompt, input_rate)
        + (written - kept) * write_rate
        + kept * _rate(rates.get("cache_write_1h_mtok"), prompt, write_rate)
        + output * _rate(rates.get("output_mtok"), prompt)
        + 1000 * _rate(rates.get("requests_kcount"), prompt)
    )
    return millionths / 1e6 * _TIER_FACTORS.get((listed.id.replace(".", "-"), tier), 1)


def _rate(listed: "Decimal | TieredPrices | None", prompt: int, default: float = 0) -> float:
    """Some rates rise, for all of a reply's tokens, once its prompt passes a length."""
    if listed is None:
        return default
    if isinstance(listed, Decimal):
        return float(listed)
    passed = [each.price for each in listed.tiers if prompt > each.start]
    return float(passed[-1] if passed else listed.base)


def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


@lru_cache(maxsize=1024)
def _identify(model: str) -> "tuple[ModelInfo, bool] | None":
    """The model's entry, and whether its tiers apply, which they do not at a reseller."""
    if not model:
        return None
    import genai_prices

    for name, provider in _spellings(model):
        with suppress(LookupError):
            usage = genai_prices.Usage(input_tokens=1)
            found = genai_prices.calc_price(usage, name, provider_id=provider)
            return found.model, any(found.model is each for each in found.provider.models)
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
