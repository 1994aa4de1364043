"""Finds who made each token, in the audit log, and whom each shared alert names, in its text."""

from datetime import timedelta

from django.db import migrations
from django.utils import timezone

from monitor.engine.text import quote


def find_makers(apps, schema_editor):
    users, log = (apps.get_model("monitor", name).objects for name in ("User", "AuditEntry"))
    for token in apps.get_model("monitor", "Token").objects.all():
        made = log.filter(
            project=token.project_id,
            action="created",
            detail=f"role: {token.role}",
            created_at__range=(token.created_at, token.created_at + timedelta(seconds=5)),
        )
        entry = made.order_by("created_at").first()
        if not (maker := entry and users.filter(username=entry.actor).first()):
            continue
        is_admin = maker.role == "admin" or maker.is_superuser
        is_member = maker.all_projects or maker.projects.filter(pk=token.project_id).exists()
        may_read = maker.is_active and (is_admin or is_member)
        if token.role == "viewer" and not may_read:
            token.revoked_at = token.revoked_at or timezone.now()
        if token.role == "operator" and not (may_read and (is_admin or maker.role == "operator")):
            token.role = "agent"
        token.maker = maker
        token.save()


def end_paused_access(apps, schema_editor):
    paused = apps.get_model("monitor", "User").objects.filter(is_active=False)
    paused.update(deactivations=1, links_voided_at=timezone.now())


def find_sharers(apps, schema_editor):
    sessions = apps.get_model("monitor", "Session").objects
    alerts = apps.get_model("monitor", "Alert").objects.exclude(session=None)
    for alert in alerts.filter(kind__in=["silent", "waiting"], path__contains="?"):
        first = sessions.get(pk=alert.session_id)
        beside = sessions.filter(project=first.project_id, machine=first.machine, user=first.user)
        others = beside.filter(started_at__lte=alert.created_at).exclude(pk=first.pk)
        names = others.values_list("pk", "key", "title")
        named = [pk for pk, key, title in names if quote(title or key, 60) in alert.text]
        alert.shared_by = [first.pk, *named]
        alert.save()


class Migration(migrations.Migration):
    dependencies = [("monitor", "0008_makers_losses_and_pruned_ids")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (find_makers, end_paused_access, find_sharers)
    ]
