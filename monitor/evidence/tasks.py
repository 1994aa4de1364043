from monitor.evidence.settling import firings_settle
from monitor.lib.background import periodic
from monitor.models import Reflection

_MOST_A_RUN = 300


@periodic(seconds=60)
def settle_chains() -> None:
    """Judges firings ahead of the reports that need them, and before retention prunes them."""
    firings_settle(Reflection.objects.all(), most=_MOST_A_RUN)
