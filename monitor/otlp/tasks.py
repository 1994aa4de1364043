from datetime import timedelta

from django.utils import timezone

from monitor.lib.background import periodic
from monitor.otlp.models import Trace

PATIENCE = timedelta(days=2)


@periodic(seconds=600)
def traces_forget() -> None:
    """Deletes the traces that expect no more spans. The sessions made from them stay."""
    Trace.objects.filter(updated_at__lt=timezone.now() - PATIENCE).delete()
