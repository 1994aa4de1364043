from datetime import date
from typing import Literal

from ninja import Router

from cogneti_web.digest import digest_of
from cogneti_web.digest.reports import DigestOut, as_schema
from monitor.api.auth import READERS, TokenRequest

router = Router(tags=["project"])


@router.get("/digest", response=DigestOut, auth=READERS)
def get_digest(request: TokenRequest, since: date | Literal[""] = "") -> DigestOut:
    """At most 12 findings, costliest first, over all history or from a day (UTC) on."""
    return as_schema(digest_of(request.auth.project, since=since or None))
