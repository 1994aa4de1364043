"""How much Cogneti has added to a session's context."""

from math import ceil
from typing import NamedTuple

from django.db.models import Count, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Length

from monitor.models import Session, Source

CHARACTERS_PER_TOKEN = 4


class Share(NamedTuple):
    label: str
    texts: int
    tokens: int


def footprint(session: Session) -> list[Share]:
    """What went out from each source, and the answers of Cogneti's tools, the largest first."""
    sent = session.injections.exclude(sent_at=None).values_list("source")
    sizes = [
        (Source(source).label, texts, length)
        for source, texts, length in sent.annotate(Count("pk"), length=Sum(Length("text")))
    ]
    calls = session.events.filter(type="tool_call", data__tool__iregex=r"^(mcp_+)?cogneti[_.-]")
    answers = calls.aggregate(texts=Count("pk"), length=Sum(Length(KT("data__output"))))
    sizes.append(("Tool answers", answers["texts"], answers["length"]))
    shares = (
        Share(label, n, ceil(size / CHARACTERS_PER_TOKEN)) for label, n, size in sizes if size
    )
    return sorted(shares, key=lambda share: -share.tokens)
