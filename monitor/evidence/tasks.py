from monitor.background import Queue, periodic
from monitor.evidence.settling import firings_settle
from monitor.models import Reflection

_MOST_A_RUN = 2000


@periodic(seconds=60, queue=Queue.BATCH)
def settle_chains() -> None:
    """Readers settle what they need. This leaves them little, and gets there before retention."""
    firings_settle(Reflection.objects.all(), most=_MOST_A_RUN)
