"""Gives imported sessions what their logs leave out: an owner, and for Codex a title."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from django.db.models import QuerySet

from monitor.cleaning.values import clean_text
from monitor.engine.text import one_line
from monitor.hosts.runtime.places import surroundings
from monitor.models import Session
from monitor.trajectories.records import read_records

_HOME = re.compile(r"(?:/home|/Users|/var/home|[A-Za-z]:[\\/]Users)[\\/]([^\\/]+)")


@cache
def own_name() -> str:
    """As hooks report it."""
    return surroundings(str(Path.home())).get("user", "")


def owners_assign(*, sessions: QuerySet[Session], user: str = "") -> None:
    """Without `user`, a log from another home folder is that person's, and any other is yours."""
    by_owner: defaultdict[str, list[int]] = defaultdict(list)
    for pk, cwd in sessions.filter(user="").values_list("pk", "cwd"):
        by_owner[user or _owner_of(cwd)].append(pk)
    for owner, ids in by_owner.items():
        Session.objects.filter(pk__in=ids, user="").update(user=owner)


def _owner_of(cwd: str) -> str:
    home = _HOME.match(cwd)
    return home[1] if home and Path(home[0]) != Path.home() else own_name()


def titles_assign(*, sessions: QuerySet[Session], index: Path) -> None:
    """`index` gains a line each time that a thread is named."""
    records = read_records(index, lambda _: None) if index.is_file() else ()
    lines = (each for _, each in records if isinstance(each, dict))
    titles = {str(each.get("id")): each.get("thread_name") for each in lines}
    for pk, key in sessions.values_list("pk", "key"):
        if title := titles.get(key):
            sessions.filter(pk=pk).update(title=one_line(clean_text(str(title)), 200))
