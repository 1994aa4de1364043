"""A rate limit per token, against a script gone wild. Each web process keeps its own count."""

import math
import threading
import time

from django.conf import settings

from monitor.lib.errors import CognetiError
from monitor.models import Token

_WINDOW = 60
_lock = threading.Lock()
_paid_off_at: dict[str, float] = {}  # When each token will have its whole allowance again.


class ThrottledError(CognetiError):
    def __init__(self, seconds: float) -> None:
        limit = settings.REQUESTS_PER_MINUTE
        super().__init__(f"This token is past its limit of {limit:,} requests a minute.")
        self.headers = {"Retry-After": str(math.ceil(seconds))}


def request_admit(token: Token) -> None:
    """A whole minute's allowance may come at once. It refills evenly, and a refusal is free."""
    if not settings.REQUESTS_PER_MINUTE:
        return
    with _lock:
        now = time.monotonic()
        debt = max(0, _paid_off_at.get(token.digest, now) - now)
        debt += _WINDOW / settings.REQUESTS_PER_MINUTE
        if debt > _WINDOW:
            raise ThrottledError(debt - _WINDOW)
        _paid_off_at[token.digest] = now + debt
