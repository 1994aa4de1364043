"""Finds text in prompts, messages, calls and errors.

It matches substrings through a trigram index, which needs no word breaks and so suits any script.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Q

from monitor.engine import events as ev
from monitor.lib.folding import flatten, fold
from monitor.models import Event

MAX_TERMS = 8
_CONTEXT = 90
_TERM = re.compile(r'"([^"]+)"|(\S+)')


class Snippet(NamedTuple):
    before: str
    match: str
    after: str


def text_of(event: ev.Event, *, failed: bool) -> str:
    match event:
        case ev.Prompt(by="host"):  # The same instructions would match in every session.
            return ""
        case ev.Prompt() | ev.Message() | ev.Approval():
            return event.text
        case ev.ToolCall():
            return " ".join([event.tool, *_values(event.args), event.output if failed else ""])
    return ""


def terms_of(query: str) -> list[str]:
    """Words, and phrases in double quotes."""
    return [phrase or word for phrase, word in _TERM.findall(fold(query))][:MAX_TERMS]


def matching(query: str, connector: str = Q.AND) -> Q:
    """The events that hold every term, or with `Q.OR`, any."""
    return _holding(terms_of(query), connector)


def sessions_matching(query: str) -> Q:
    """The sessions that hold every term, each in any of their events or in their names."""
    return Q(
        *[
            _named(term) | Q(pk__in=Event.objects.filter(_holding([term])).values("session"))
            for term in terms_of(query)
        ]
    )


def sessions_named(query: str) -> Q:
    """The sessions whose title, id or branch holds any term."""
    return Q(*map(_named, terms_of(query)), _connector=Q.OR)


def _holding(terms: list[str], connector: str = Q.AND) -> Q:
    return Q(*[("search__contains", term) for term in terms], _connector=connector) & ~Q(search="")


def _named(term: str) -> Q:
    return Q(title__icontains=term) | Q(key__icontains=term) | Q(branch__icontains=term)


def snippet(text: str, query: str) -> Snippet:
    text = flatten(text)
    found = re.search("|".join(map(re.escape, terms_of(query))), text, re.IGNORECASE)
    start, end = found.span() if found else (0, 0)
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + 2 * _CONTEXT]
    return Snippet("…" * (start > _CONTEXT) + before, text[start:end], after)


def _values(args: Any) -> Iterator[str]:
    if isinstance(args, dict | list):
        for item in args.values() if isinstance(args, dict) else args:
            yield from _values(item)
    elif args is not None:
        yield str(args)
