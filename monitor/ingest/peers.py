"""Tells a session, once, that it has touched the work of another that is running."""

import re
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import F, QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone

from monitor import outbox
from monitor.engine.call import Call
from monitor.engine.shell import Command
from monitor.engine.text import framed, quote
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.models import (
    MOST_OVERLAPS,
    Activity,
    FileChange,
    Overlap,
    OverlapKind,
    Session,
    Source,
)
from monitor.sessions import family

_NAMED_FILES = 5
_LOOKED_AT = 30  # Files, so that a hook takes no longer in a large fleet.
_NEEDED = ("path", "location", "session__project", "session__key", "session__parent_key")
_MOVED_NOTHING = re.compile(r"Already on |Updated \d+ path|No local changes")


def _has_edited_beside_another(update: SessionUpdate) -> bool:
    return update.may_overlap


def _report_edits(update: SessionUpdate) -> None:
    session = update.session
    first_step = min(each.call.trace.step for each in update.scored if each.call)
    own = dict(session.files.filter(step__gte=first_step).values_list("location", "path"))
    others = _others_work(session)
    here = others.filter(session__machine=session.machine, location__in=own if session.cwd else [])
    if files := _record(session, here, OverlapKind.FILE):
        _tell(
            session,
            "Another running session in this checkout has also changed "
            f"{_listed([own[each.location] for each in files])}. "
            "Read such a file again before you edit it, and keep changes that are not yours.",
        )
    met = Overlap.objects.filter(session=session).values("other")
    if met.count() < MOST_OVERLAPS:
        elsewhere = others.filter(path__in=own.values()).exclude(session__in=met)
        _record(session, elsewhere, OverlapKind.ELSEWHERE)


def _moves_of(update: SessionUpdate) -> Iterator[str]:
    """The git commands that went through, and that move or drop uncommitted work."""
    cwd = update.session.cwd
    for call in (each.call for each in update.scored if each.call):
        if "git" not in call.action.text or call.result.failed or not _stays_in(cwd, call):
            continue
        if " ." in call.action.text or not _MOVED_NOTHING.match(call.event.output):
            gits = filter(None, map(Command.git, call.action.commands))
            yield from (" ".join(["git", g.program, *g.args]) for g in gits if _moves_work(g))


def _stays_in(cwd: str, call: Call) -> bool:
    moves = (c for c in call.action.commands if c.program in ("cd", "pushd") or "-C" in c.args[:1])
    inside = all(f"{each.operands[0]}/".startswith(f"{cwd}/") for each in moves if each.operands)
    return bool(cwd) and inside and not call.in_scratch


def _moves_work(git: Command) -> bool:
    match git.program:
        case "stash":
            return git.operands[:1] not in (["list"], ["show"], ["drop"]) and "--" not in git.args
        case "reset":
            return "--hard" in git.args
        case "restore":
            return "." in git.args and "--staged" not in git.args
        case "switch" | "checkout":
            names_files = "--" in git.args or (len(git.operands) > 1 and not git.has_flag("b"))
            return "." in git.args or git.program == "switch" or not names_files
    return False


def _report_move(update: SessionUpdate) -> None:
    session, command = update.session, next(_moves_of(update))
    here = _others_work(session).filter(
        session__machine=session.machine, location=Concat(Value(f"{session.cwd}/"), "path")
    )
    if files := _record(session, here, OverlapKind.CHECKOUT):
        _tell(
            session,
            f"You ran {quote(command, 60)} in a checkout where another running session has changed "
            f"{_listed([each.path for each in files])}. "
            "Tell the user if that has moved or dropped its work.",
        )


def _others_work(session: Session) -> QuerySet[FileChange]:
    """What other running sessions have changed lately, and not committed since."""
    return (
        FileChange.objects.filter(
            session__project=session.project_id,
            step__gt=F("session__commit_step"),
            changed_at__gt=timezone.now() - timedelta(days=1),
        )
        .exclude(session__activity=Activity.ENDED)
        .exclude(session=session)
    )


def _record(session: Session, files: QuerySet[FileChange], kind: OverlapKind) -> list[FileChange]:
    """Returns the files that are news. Its own family shares the checkout on purpose."""
    known = Overlap.objects.filter(session=session, kind=kind).values("other")
    unknown = files.exclude(session__in=known).select_related("session").only(*_NEEDED)
    if not (latest := list(unknown.order_by("-changed_at")[:_LOOKED_AT])):
        return []
    own = family.name(family.head(session))
    paths = {each.session: each.path for each in reversed(latest)}
    strangers = [other for other in paths if family.name(family.head(other)) != own]
    Overlap.objects.bulk_create(
        Overlap(session=session, other=other, kind=kind, path=paths[other]) for other in strangers
    )
    return [each for each in latest if each.session in strangers]


def _listed(named: list[str]) -> str:
    paths = list(dict.fromkeys(named))
    more = f" and {len(paths) - _NAMED_FILES} more" if len(paths) > _NAMED_FILES else ""
    return ", ".join(map(quote, paths[:_NAMED_FILES])) + more


def _tell(session: Session, text: str) -> None:
    outbox.injection_create(session=session, source=Source.PEER, text=framed(text))


HANDLERS = [
    Handler(_has_edited_beside_another, _report_edits),
    Handler(lambda update: any(_moves_of(update)), _report_move),
]
