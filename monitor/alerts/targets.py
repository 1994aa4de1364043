from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from monitor import live
from monitor.accounts import audit
from monitor.alerts import transport
from monitor.models import AlertTarget


@transaction.atomic
def target_save(*, target: AlertTarget, actor: audit.Actor) -> None:
    action = "changed the alert target" if target.pk else "added the alert target"
    target.full_clean()
    transport.validate_url(target.url)
    target.save()
    audit.record(actor, action, target, project=target.project)


@transaction.atomic
def target_delete(*, target: AlertTarget, actor: audit.Actor) -> None:
    audit.record(actor, "removed the alert target", target, project=target.project)
    target.delete()


@transaction.atomic
def target_snooze(*, target: AlertTarget, hours: int, actor: audit.Actor) -> None:
    """Zero hours wakes it."""
    target.snoozed_until = timezone.now() + timedelta(hours=hours)
    target.save(update_fields=["snoozed_until"])
    action, detail = ("snoozed", f"For {hours} h.") if hours else ("woke", "")
    audit.record(actor, f"{action} the alert target", target, project=target.project, detail=detail)


def target_test(*, target: AlertTarget) -> str:
    return target_send(target, f"Test in {target.project}", "This target works.")


def target_send(target: AlertTarget, title: str, body: str) -> str:
    """Returns why it failed, or an empty string. The target keeps that until its next use."""
    error = transport.send(target.url, title, body)
    AlertTarget.objects.filter(pk=target.pk).update(last_error=error)
    live.changed(target.project_id, "alerts")
    return error
