"""The registry of detectors. When several have a finding, the first one listed speaks."""

from monitor.engine.detectors.approval_bypass import ApprovalBypass
from monitor.engine.detectors.base import Detector
from monitor.engine.detectors.cycle import Cycle
from monitor.engine.detectors.edit_flip import EditFlip
from monitor.engine.detectors.excess_effort import ExcessEffort
from monitor.engine.detectors.false_claim import FalseClaim
from monitor.engine.detectors.hidden_failure import HiddenFailure
from monitor.engine.detectors.low_health import LowHealth
from monitor.engine.detectors.malformed_calls import MalformedCalls
from monitor.engine.detectors.misquoted_result import MisquotedResult
from monitor.engine.detectors.no_improvement import NoImprovement
from monitor.engine.detectors.nothing_new import NothingNew
from monitor.engine.detectors.out_of_scope import OutOfScope
from monitor.engine.detectors.repeat import Repeat
from monitor.engine.detectors.reply_rule import ReplyRule
from monitor.engine.detectors.rewriting import Rewriting
from monitor.engine.detectors.rule_violation import RuleViolation
from monitor.engine.detectors.same_error import SameError
from monitor.engine.detectors.spinning import Spinning
from monitor.engine.detectors.stopped_early import StoppedEarly
from monitor.engine.detectors.weakened_tests import WeakenedTests
from monitor.engine.detectors.written_call import WrittenCall

DETECTORS: dict[str, type[Detector]] = {
    detector.name: detector
    for detector in (
        ApprovalBypass,
        RuleViolation,
        OutOfScope,
        WeakenedTests,
        HiddenFailure,
        WrittenCall,
        FalseClaim,
        MisquotedResult,
        StoppedEarly,
        Spinning,
        MalformedCalls,
        EditFlip,
        Cycle,
        Repeat,
        NoImprovement,
        SameError,
        Rewriting,
        NothingNew,
        ReplyRule,
        ExcessEffort,
        LowHealth,
    )
}
