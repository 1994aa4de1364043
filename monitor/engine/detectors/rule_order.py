"""Rules of the form "X before Y", where X counts if it has passed since the last edit."""

from monitor.engine import patterns, workspace
from monitor.engine.call import Call
from monitor.engine.profile import Profile, Rule
from monitor.engine.state import EngineState
from monitor.engine.subjects import Subjects
from monitor.engine.text import fingerprint


def is_broken(state: EngineState, subjects: Subjects, rule: Rule) -> bool:
    if not subjects.match(rule):
        return False
    first = patterns.position(rule.first, subjects.command)
    then = patterns.position(rule.pattern, subjects.command)
    if first is not None and (then is None or first < then):
        return False  # As in `pytest && git commit`.
    return fingerprint(rule.first) not in state.prerequisites


def follow_call(state: EngineState, call: Call, profile: Profile) -> None:
    if not (profile.rules or state.prerequisites):
        return
    firsts = dict.fromkeys(rule.first for rule in profile.rules if rule.kind == "order")
    if not firsts:
        state.prerequisites = ()
        return
    edited = any(not workspace.is_scratch(state, edit.path) for edit in call.trace.edits)
    commands = Subjects(state, call.action).command

    def holds(first: str) -> bool:
        if patterns.occurs(first, commands):
            return not call.result.failed
        return not edited and fingerprint(first) in state.prerequisites

    state.prerequisites = tuple(map(fingerprint, filter(holds, firsts)))
