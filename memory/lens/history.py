"""Every change to an entry passes through here, under its project's lock."""

from collections.abc import Collection

from django.http import Http404
from django.utils import timezone

from memory.changelog import Author
from memory.lens.models import Change, Entry, EntryAction, Settings
from memory.lens.rules.kinds import ID
from monitor import live, outbox
from monitor.accounts import audit
from monitor.lib.errors import CognetiError
from monitor.models import Injection, Project, Source, Status, Token

TOPIC = "lens"
_OPERATORS_ACTIONS = (EntryAction.PINNED, EntryAction.UNPINNED, EntryAction.RESTORED)


class UnknownEntryError(Http404, CognetiError):
    """A 404 to the API and the console, and one clear line to anyone else."""


def entries_named(
    project: Project, keys: Collection[str], token: Token | None = None
) -> list[Entry]:
    rows = Entry.objects.filter(project=project, key__in=filter(ID.fullmatch, keys)).open_to(token)
    found = {entry.key: entry for entry in rows}
    for key in keys:
        if key not in found:
            raise UnknownEntryError(f"this project has no lens entry {key[:40]!a}")
    return [found[key] for key in dict.fromkeys(keys)]


def entry_locked(project: Project, key: str, token: Token | None = None) -> tuple[Entry, Settings]:
    [entry] = entries_named(project, [key], token)
    settings = Settings.locked(project)
    entry.refresh_from_db()
    return entry, settings


def change_record(
    entry: Entry,
    settings: Settings,
    action: EntryAction,
    by: Author,
    *,
    text: str = "",
    strength: float | None = None,
) -> None:
    """Saves the entry and logs the change. Decay restarts from `strength`, or the current value."""
    now = timezone.now()
    level = entry.curve.at(now) if strength is None else strength
    entry.set_strength(level, now, settings.half_life_days)
    entry.save()
    Change.objects.create(
        entry=entry,
        action=action,
        text=text,
        **by.signature,
        created_at=now,
        level=level,
        half_life=entry.half_life,
    )
    if entry.pruned:
        _unsend(entry)
    if by.is_person or action in _OPERATORS_ACTIONS:
        project = settings.project
        session = project.sessions.filter(key=by.session_key).first()
        audit.record(by.actor, action, entry, project=project, detail=text, session=session)
    live.changed(entry.project_id, TOPIC)


def _unsend(entry: Entry) -> None:
    """Takes the entry out of each lens that still waits. One that is locked is being sent."""
    mark = f" ({entry.key})"
    waiting = Injection.objects.filter(
        session__project=entry.project_id, source=Source.LENS, status=Status.QUEUED
    )
    holding = waiting.filter(text__contains=mark).exclude(text__contains="- Set this aside")
    for injection in holding.select_for_update(of=["self"], skip_locked=True, no_key=True):
        outbox.injection_shorten(injection, [mark])
