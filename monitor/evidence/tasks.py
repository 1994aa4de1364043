from monitor.background import periodic
from monitor.evidence.settling import firings_settle
from monitor.models import Reflection

_MOST_A_RUN = 300


@periodic(seconds=60)
def settle_chains() -> None:
    """Readers settle what they need. This leaves them little, and gets there before retention."""
    firings_settle(Reflection.objects.all(), most=_MOST_A_RUN)
