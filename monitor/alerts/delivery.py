"""Sends alerts. A delivery is a row, so it outlives a lost task or a dead worker."""

from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from monitor.alerts.targets import target_send
from monitor.lib.background import Queue, enqueue, task_on
from monitor.models import Delivery

RETRY_SECONDS = (3, 15, 60, 300, 1800)
_TARGET_LOCK = 0x616C7274


@task_on(Queue.ALERTS)
@transaction.atomic
def alert_deliver(delivery_id: int) -> None:
    # The lock is held while sending, so that a second copy of this task sends nothing.
    due = _due().select_related("alert__project", "target")
    delivery = due.select_for_update(of=["self"], skip_locked=True).filter(pk=delivery_id).first()
    if delivery is None or not _take_turn(delivery.target_id):
        return
    alert = delivery.alert
    delivery.error = target_send(
        delivery.target, str(alert), f"{alert.text}\n{settings.PUBLIC_URL}{alert.path}"
    )
    if not delivery.error:
        delivery.status = Delivery.Status.SENT
    elif delivery.attempts < len(RETRY_SECONDS):
        delivery.due_at = timezone.now() + timedelta(seconds=RETRY_SECONDS[delivery.attempts])
    else:
        delivery.status = Delivery.Status.FAILED
    delivery.attempts += 1
    delivery.save()
    for waiting in _due().filter(target=delivery.target_id).order_by("due_at")[:1]:
        enqueue(alert_deliver, waiting.pk)


def deliveries_requeue() -> None:
    firsts = _due().order_by("target_id", "due_at").distinct("target_id")
    for delivery_id in firsts.values_list("pk", flat=True):
        alert_deliver.apply_async((delivery_id,), expires=5)


def _take_turn(target_id: int) -> bool:
    """A target gets one alert at a time, so that a slow one cannot fill every thread."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s::int)", [_TARGET_LOCK, target_id])
        return bool(cursor.fetchone()[0])


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Delivery.Status.PENDING, due_at__lte=timezone.now())
