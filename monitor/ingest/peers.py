"""Tells a session, once, that it has touched the work of another that is running."""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby
from operator import attrgetter

from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone

from monitor import outbox
from monitor.engine.call import Call
from monitor.engine.shell import Command
from monitor.engine.text import framed, quote
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.models import Activity, FileChange, Overlap, OverlapKind, Session, Source
from monitor.sessions import family

_NAMED_FILES = 5
_MOVED_NOTHING = re.compile(r"Already on |Updated \d+ path|No local changes")


def _has_edited_beside_another(update: SessionUpdate) -> bool:
    return update.may_overlap


def _report_edits(update: SessionUpdate) -> None:
    session = update.session
    first_step = min(each.call.trace.step for each in update.scored if each.call)
    own = dict(session.files.filter(step__gte=first_step).values_list("location", "path"))
    shared = _others_work(session).filter(Q(location__in=own) | Q(path__in=own.values()))
    for other, files in _by_session(session, shared):
        is_here = other.machine == session.machine
        same = [own[each.location] for each in files if each.location in own and is_here]
        if not (same and session.cwd):
            _record(session, other, OverlapKind.ELSEWHERE, files[0].path)
        elif _record(session, other, OverlapKind.FILE, same[0]):
            _tell(
                session,
                f"Another running session in this checkout has also changed {_listed(same)}. "
                "Read such a file again before you edit it, and keep changes that are not yours.",
            )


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
    for other, files in _by_session(session, here):
        if _record(session, other, OverlapKind.CHECKOUT, files[0].path):
            paths = _listed([each.path for each in files])
            _tell(
                session,
                f"You ran {quote(command, 60)} in a checkout where another running session has "
                f"changed {paths}. Tell the user if that has moved or dropped its work.",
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


def _by_session(
    session: Session, files: QuerySet[FileChange]
) -> Iterator[tuple[Session, list[FileChange]]]:
    """Without its own family, which shares the checkout on purpose."""
    ordered = files.select_related("session").defer("session__engine_state")
    for other, theirs in groupby(ordered.order_by("session", "-step"), attrgetter("session")):
        if family.name(family.head(other)) != family.name(family.head(session)):
            yield other, list(theirs)


def _record(session: Session, other: Session, kind: OverlapKind, path: str) -> bool:
    """Returns whether it is news."""
    pair = {"session": session, "other": other, "kind": kind}
    return Overlap.objects.get_or_create(**pair, defaults={"path": path})[1]


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - _NAMED_FILES} more" if len(paths) > _NAMED_FILES else ""
    return ", ".join(map(quote, paths[:_NAMED_FILES])) + more


def _tell(session: Session, text: str) -> None:
    outbox.injection_create(session=session, source=Source.PEER, text=framed(text))


HANDLERS = [
    Handler(_has_edited_beside_another, _report_edits),
    Handler(lambda update: any(_moves_of(update)), _report_move),
]
