"""No single pattern is sure, but health has fallen below the profile's threshold."""

from collections import Counter

from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.health import combine
from monitor.engine.profile import Profile
from monitor.engine.reading import Metrics
from monitor.engine.state import SessionState
from monitor.engine.text import quote

RECENT_CALLS = 12
MOSTLY_IDLE = 8  # Of those. With fewer, the agent may well be working a hard problem through.


class LowHealth(Detector):
    name = "low_health"
    title = "Low health"
    advice = (
        "Restate the goal, list what you know so far and what you have ruled out, then pick "
        "the one step most likely to tell you something new."
    )
    lasting = True

    @classmethod
    def explain(cls, state: SessionState, metrics: Metrics, profile: Profile) -> Finding | None:
        """The core calls this, as health is known only once the others have fed the axes."""
        # That people stepped in is no cause for a reflection.
        if (health := combine(metrics, steering=False)) >= profile.health_threshold:
            return None
        recent = state.recent[-RECENT_CALLS:]
        wasted = [trace for trace in recent if not trace.progress]
        idle = sum(not (trace.edits or trace.waits) for trace in wasted)
        failed = sum(trace.failed for trace in wasted)
        label, count = Counter(trace.label for trace in wasted).most_common(1)[0]
        evidence = (
            f"Health is down to {health:.0f} of 100: {len(wasted)} of your last {len(recent)} "
        )
        evidence += "calls brought nothing new" + (
            f", and {failed} of them failed." if failed else "."
        )
        if count > 1:
            evidence += f" {quote(label)} came up {count} times."
        else:
            evidence += f" The latest was {quote(recent[-1].label)}."
        return Finding(evidence, wasted[0].step, weak=idle < MOSTLY_IDLE)
