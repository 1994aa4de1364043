from collections.abc import Iterator
from typing import Any

from django.db.models import Model

from monitor import live
from monitor.cleaning.values import clean_text
from monitor.engine.text import one_line
from monitor.models import AuditEntry, Project, Session, Token, User

Actor = User | Token | str
COMMAND_LINE = "the command line"


def record(
    actor: Actor,
    action: str,
    subject: object = "",
    *,
    project: Project | None,
    detail: str = "",
    session: Session | None = None,
) -> None:
    """Together the arguments read as a sentence: ada, "revoked", token ci."""
    AuditEntry.objects.create(
        project=project,
        session=subject if isinstance(subject, Session) else session,
        actor=str(actor),
        action=action,
        subject=one_line(clean_text(str(subject)), 200),
        detail=clean_text(detail),
    )
    if project:
        live.changed(project.pk, "audit")


def apply_changes(row: Model, changes: dict[str, Any]) -> str:
    """Sets fields without saving. Returns a line for each that really changed."""
    lines: list[str] = []
    for name, new in changes.items():
        if (old := getattr(row, name)) != new:
            setattr(row, name, new)
            lines += _differences(name, old, new)
    return "\n".join(lines)


def _differences(name: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) or isinstance(new, dict):
        old, new = old or {}, new or {}
        for key in old | new:
            yield from _differences(f"{name}, {key}", old.get(key), new.get(key))
    elif old != new:
        yield f"{name.replace('_', ' ')}: {_shown(old)} → {_shown(new)}"


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = "(" + ", ".join(f"{key}: {_shown(each)}" for key, each in value.items()) + ")"
    elif isinstance(value, list | tuple):
        value = ", ".join(map(_shown, value))
    return "none" if value in (None, "") else one_line(str(value), 400)
