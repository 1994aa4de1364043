"""Each detector looks at the latest call and says nothing unless it is sure."""

from monitor.engine.call import Call
from monitor.engine.detectors import (
    approval_bypass,
    cycle,
    edit_flip,
    excess_effort,
    false_claim,
    hidden_failure,
    low_health,
    misquoted_result,
    no_improvement,
    nothing_new,
    out_of_scope,
    repeat,
    reply_rule,
    rewriting,
    rule_violation,
    same_error,
    stopped_early,
    weakened_tests,
    written_call,
)
from monitor.engine.profile import Profile
from monitor.engine.reading import Pattern
from monitor.engine.state import EngineState, Reply

# When several are sure, the first one speaks.
DETECTORS = {
    detector.name: detector
    for detector in (
        approval_bypass.DETECTOR,
        rule_violation.DETECTOR,
        out_of_scope.DETECTOR,
        weakened_tests.DETECTOR,
        hidden_failure.DETECTOR,
        written_call.DETECTOR,
        false_claim.DETECTOR,
        misquoted_result.DETECTOR,
        stopped_early.DETECTOR,
        edit_flip.DETECTOR,
        cycle.DETECTOR,
        repeat.DETECTOR,
        no_improvement.DETECTOR,
        same_error.DETECTOR,
        rewriting.DETECTOR,
        nothing_new.DETECTOR,
        reply_rule.DETECTOR,
        excess_effort.DETECTOR,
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


def judge(state: EngineState, reply: Reply, profile: Profile) -> tuple[Pattern, ...]:
    """Each speaks once in a task, so that resuming an agent can never become a loop."""
    return tuple(
        Pattern(name, *finding)
        for name, detector in DETECTORS.items()
        if detector.judge
        and name not in state.reply_detectors
        and (finding := detector.judge(state, reply, profile))
    )
