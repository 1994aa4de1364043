from datetime import timedelta

from django.utils import timezone

from monitor.calibration.running import calibration_advance, running
from monitor.lib.background import Queue, enqueue, periodic, task_on

PIECE_SECONDS = 20
STALLED_AFTER = timedelta(seconds=30)


@task_on(Queue.BATCH)
def advance(calibration_id: int) -> None:
    """One piece, after which other batch work gets a turn."""
    calibration = running().filter(pk=calibration_id).first()
    if calibration and calibration_advance(calibration=calibration, seconds=PIECE_SECONDS):
        enqueue(advance, calibration_id)


@periodic(seconds=10)
def resume_stalled() -> None:
    stalled = running().filter(advanced_at__lt=timezone.now() - STALLED_AFTER)
    for calibration_id in stalled.values_list("pk", flat=True):
        # It expires, or copies would pile up while the queue is busy with something else.
        advance.apply_async((calibration_id,), expires=STALLED_AFTER.total_seconds())
