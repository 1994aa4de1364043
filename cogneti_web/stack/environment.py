"""Variables that must have a form. A mistyped one stops the start, and is named."""

import os
import re
from ipaddress import ip_network

from monitor.lib.errors import CognetiError


def _checked(name: str, pattern: str, expected: str) -> str:
    """Empty counts as unset. The error does not repeat the value, which may hold a password."""
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(pattern, value):
        raise CognetiError(f"{name} must be {expected}")
    return value


def debug() -> bool:
    return _checked("COGNETI_DEBUG", "0|1", "1 or 0") == "1"


def rate_limit() -> int:
    expected = "a whole number of requests a minute, or 0 for no limit"
    return int(_checked("COGNETI_RATE_LIMIT", "[0-9]{1,12}", expected) or 12_000)


def redis_url() -> str:
    return _checked("REDIS_URL", r"rediss?://\S+", "of the form redis://[:PASS@]HOST[:PORT][/DB]")


def allowed_hosts() -> list[str]:
    name = r"(?:\*|[\w.-]+|\[[\da-fA-F:.]+\])"
    expected = "host names, separated by commas, with no scheme or port"
    return _listed(_checked("COGNETI_ALLOWED_HOSTS", rf"{name}(?:[,\s]+{name})*,?", expected))


def trusted_proxies() -> list[str]:
    listed = _listed(os.environ.get("COGNETI_TRUSTED_PROXIES", "")) or ["127.0.0.1", "::1"]
    try:
        return [str(ip_network(each, strict=False)) for each in listed]
    except ValueError as error:
        expected = "IP addresses or networks, separated by commas"
        raise CognetiError(f"COGNETI_TRUSTED_PROXIES must be {expected}") from error


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()
