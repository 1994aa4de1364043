"""No single pattern is sure, but health has fallen below the profile's threshold."""

from collections import Counter

from monitor.engine.detectors.base import Detector
from monitor.engine.reading import Pattern
from monitor.engine.state import EngineState
from monitor.engine.text import quote

RECENT_CALLS = 12


def explain(state: EngineState, health: float) -> Pattern:
    recent = state.recent[-RECENT_CALLS:]
    wasted = [trace for trace in recent if not trace.progress]
    failed = sum(trace.failed for trace in wasted)
    label, count = Counter(trace.label for trace in wasted).most_common(1)[0]
    evidence = f"Health is down to {health:.0f} of 100: {len(wasted)} of your last {len(recent)} "
    evidence += "calls brought nothing new" + (f", and {failed} of them failed." if failed else ".")
    if count > 1:
        evidence += f" {quote(label)} came up {count} times."
    else:
        evidence += f" The latest was {quote(recent[-1].label)}."
    return Pattern(DETECTOR.name, evidence, wasted[0].step)


# It has no `find`: health is known only after the other detectors have fed the axes.
DETECTOR = Detector(
    name="low_health",
    title="Low health",
    advice="Restate the goal, list what you know so far and what you have ruled out, then pick "
    "the one step most likely to tell you something new.",
)
