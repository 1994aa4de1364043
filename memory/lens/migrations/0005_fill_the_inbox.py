"""Moves the lens's proposals to the inbox, and puts what agents wrote there too."""

from django.db import migrations
from django.db.models import Q


def move_proposals(apps, schema_editor):
    inbox = apps.get_model("proposals", "Proposal").objects
    for old in apps.get_model("lens", "Proposal").objects.order_by("pk").iterator():
        inbox.create(
            project_id=old.project_id,
            kind="lesson",
            key=old.pattern,
            title=old.title,
            text=old.text,
            note=f"Seen in {old.sessions} sessions. For {old.agent or 'the whole project'}.",
            details={"kind": old.kind, "agent": old.agent, "sessions": old.sessions},
            examples=old.examples,
            path=_path(old.entry) if old.entry else "",
            status=old.status,
            decided_by=old.decided_by,
            created_at=old.created_at,
        )


def hold_what_agents_wrote(apps, schema_editor):
    tokens = apps.get_model("monitor", "Token").objects.filter(role="agent")
    # History knows a token by its name alone. Of namesakes, the newest that works stands for all.
    in_order = sorted(tokens, key=lambda token: (not token.revoked_at, token.pk))
    agents = {(each.project_id, f"token {each.name or each.hint}"): each for each in in_order}
    accepted = apps.get_model("lens", "Proposal").objects.exclude(entry=None).values("entry")
    entries = apps.get_model("lens", "Entry").objects.exclude(kind="decision")
    inbox = apps.get_model("proposals", "Proposal").objects

    def is_agents(entry, change):
        # The name went with the session, so nothing shows that it was an operator's.
        return (entry.project_id, change.actor) in agents or change.actor == "a deleted session"

    def propose(entry, change, matter, title, text):
        inbox.create(
            project_id=entry.project_id,
            kind="entry",
            key=f"{matter}:{entry.key}:",
            title=title,
            text=text,
            note=f"Written by {change.actor}. Accept it to tell every agent again.",
            details={"entry": entry.key, "matter": matter},
            token=agents.get((entry.project_id, change.actor)),
            examples=[[change.session_key, ""]] if change.session_key else [],
            path=_path(entry),
        )

    approved = Q(pk__in=accepted) | Q(pinned=True) | Q(history__action__in=["restored", "imported"])
    approved = set(entries.filter(approved).values_list("pk", flat=True))
    for entry in entries.order_by("pk").iterator():
        is_open = not entry.pruned and entry.progress != "resolved"
        added = entry.history.filter(action="added").first()
        if added and is_agents(entry, added) and entry.pk not in approved:
            entry.writer = agents.get((entry.project_id, added.actor))
            entry.waits, entry.vouched = True, False
            if is_open:
                propose(entry, added, "written", "An agent's entry", entry.text)
        evidence = entry.history.filter(action="evolved", text=entry.latest_evidence).first()
        if evidence and is_open and is_agents(entry, evidence):
            propose(entry, evidence, "evidence", "New evidence", entry.latest_evidence)
            entry.latest_evidence = ""
        entry.save()
    unsent = apps.get_model("monitor", "Injection").objects.filter(source="lens", status="queued")
    unsent.update(status="withdrawn", reason="Agents' entries now wait for an operator.")


def _path(entry):
    return f"/projects/{entry.project_id}/lens/entries/{entry.key}/"


class Migration(migrations.Migration):
    dependencies = [("lens", "0004_waiting_entries"), ("proposals", "0001_initial")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (move_proposals, hold_what_agents_wrote)
    ]
