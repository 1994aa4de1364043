"""Writes a project's entries as version 1, which the original tool can read too."""

import json
from datetime import datetime, tzinfo
from typing import Any

import msgspec
from django.utils import timezone

from memory.lens.models import Entry, EntryAction
from memory.lens.rules import strength
from memory.lens.rules.kinds import EntryKind, Stage
from memory.lens.rules.records import Extras, Step
from monitor.models import Project

_DIRECTIONS = {
    EntryAction.STRENGTHENED.value: 1,
    EntryAction.WEAKENED.value: -1,
    EntryAction.CORRECTED.value: -1,
}


def export(project: Project, zone: tzinfo | None, agent: str = "") -> str:
    """Times are written in `zone` and without it, as the original compares them with local time."""
    rows = Entry.objects.filter(project=project).order_by("pk")
    rows = rows.prefetch_related("history", "related", "questions")
    records = [_record(entry) for entry in (rows.seen_by(agent) if agent else rows)]
    log = [{**item, "entry_ids": [each["id"]]} for each in records for item in each["feedback"]]
    document: dict[str, Any] = {
        "version": 1,
        "created": min((each["created"] for each in records), default=timezone.now()),
        "entries": records,
        "feedback_log": sorted(log, key=lambda item: item["time"]),
        "meta": {
            "total_decisions": sum(each["type"] == EntryKind.DECISION for each in records),
            "total_corrections": sum(item["direction"] < 0 for item in log),
            "accuracy_by_domain": {},
        },
    }

    def local(time: datetime) -> str:
        return time.astimezone(zone).replace(tzinfo=None).isoformat()

    return json.dumps(document, indent=2, ensure_ascii=False, default=local)


def _record(entry: Entry) -> dict[str, Any]:
    history = list(entry.history.all())[::-1]
    steps = [
        Step(c.action, c.created_at, c.text, c.actor, c.session_key, c.level, c.half_life)
        for c in history
    ]
    extras = Extras(
        agent=entry.agent,
        session=entry.session_key,
        stated=entry.confidence is not None,
        pinned=entry.pinned,
        pruned=entry.pruned,
        waits=entry.waits,
        outcome=entry.outcome,
        dormant_at=entry.dormant_at,
        history=steps,
    )
    return {
        "id": entry.key,
        "type": entry.kind,
        "content": entry.text,
        "confidence": strength.DEFAULT if entry.confidence is None else entry.confidence,
        "evidence": [each.text for each in history if each.action == EntryAction.EVOLVED],
        "source": entry.source or None,
        "domain": entry.domain or None,
        "trace": [each.key for each in (*entry.questions.all(), *entry.related.all())],
        "feedback": [
            {"time": each.created_at, "direction": _DIRECTIONS[each.action], "context": each.text}
            for each in history
            if each.action in _DIRECTIONS
        ],
        "reinforcements": entry.reinforcements,
        "strength": entry.level,
        "created": entry.created_at,
        "last_touched": entry.level_at,
        "resolved": entry.pruned or entry.stage == Stage.RESOLVED,
        "lifecycle": entry.stage,
        "cogneti": msgspec.to_builtins(extras, builtin_types=[datetime]),
    }
