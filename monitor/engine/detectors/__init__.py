"""Each detector looks at the latest call and says nothing unless it is sure."""

from monitor.engine.call import Call
from monitor.engine.detectors import (
    approval_bypass,
    cycle,
    edit_flip,
    low_health,
    no_improvement,
    out_of_scope,
    repeat,
    reply_rule,
    rule_violation,
    same_error,
)
from monitor.engine.profile import Profile
from monitor.engine.reading import Pattern
from monitor.engine.state import EngineState

# When several are sure, the first one speaks.
DETECTORS = {
    detector.name: detector
    for detector in (
        approval_bypass.DETECTOR,
        rule_violation.DETECTOR,
        out_of_scope.DETECTOR,
        edit_flip.DETECTOR,
        cycle.DETECTOR,
        repeat.DETECTOR,
        no_improvement.DETECTOR,
        same_error.DETECTOR,
        reply_rule.DETECTOR,
        low_health.DETECTOR,
    )
}
_FINDERS = [(name, detector.find) for name, detector in DETECTORS.items() if detector.find]


def detect(state: EngineState, call: Call, profile: Profile) -> tuple[Pattern, ...]:
    patterns: tuple[Pattern, ...] = ()
    for name, find in _FINDERS:
        if finding := find(state, call, profile):
            patterns += (Pattern(name, *finding),)
    return patterns
