"""Turns a call into a signal for each axis, and smooths the signals over time."""

from msgspec import Struct
from msgspec.structs import replace

from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.profile import Profile
from monitor.engine.reading import Axes
from monitor.engine.state import SessionState
from monitor.engine.text import fingerprint, quote

# The weight of a new signal when it is (above, below) the average. Rare, deliberate acts
# register at once and fade slowly; a single wasted call means little.
_STEADY = (0.2, 0.25)
_SPARSE = (0.3, 0.1)
_SUDDEN = (0.7, 0.1)
_WEAK = 0.4  # The signal of a finding that is not sure.


class Signals(Struct):
    waste: float = 0.0
    repetition: float = 0.0
    scope: float = 0.0
    hop: float = 0.0
    notes: list[str] = []


def update(
    state: SessionState, call: Call, found: list[tuple[Detector, Finding]], profile: Profile
) -> tuple[str, ...]:
    """Move the axes by one step. Returns what raised them, in words."""
    signals = Signals()
    if call.trace.progress < 1 and not call.is_aside:
        _weigh_progress(signals, state, call, profile)
    _weigh_edits(signals, state, call, profile)
    flagged = {d.axis: _WEAK if finding.weak else 1.0 for d, finding in found}
    burn = state.idle_tokens / (state.idle_tokens + profile.token_scale)
    old = state.axes
    if call.is_aside:
        signals.waste, signals.repetition = old.tool_spam, old.loop_risk
    state.axes = Axes(
        tool_spam=_average(old.tool_spam, signals.waste, _STEADY),
        rule_violation=_average(old.rule_violation, flagged.get("rule_violation", 0), _SUDDEN),
        loop_risk=_average(old.loop_risk, signals.repetition, _STEADY),
        token_burn=None if old.token_burn is None else _average(old.token_burn, burn, _STEADY),
        scope_creep=_average(
            old.scope_creep, max(signals.scope, flagged.get("scope_creep", 0)), _SPARSE
        ),
        context_switch=_average(old.context_switch, signals.hop, _SPARSE),
        approval_bypass=_average(old.approval_bypass, flagged.get("approval_bypass", 0), _SUDDEN),
    )
    if old.token_burn is not None and burn >= 0.5:
        signals.notes.append(f"{state.idle_tokens:,} tokens since the last progress.")
    return tuple(dict.fromkeys(signals.notes)) if signals.notes else ()


def mark_loop(state: SessionState) -> None:
    """For a loop that makes no call, and so has no steps over which to build up."""
    old = state.axes
    waste, loop = (_average(axis, 1.0, _SUDDEN) for axis in (old.tool_spam, old.loop_risk))
    state.axes = replace(old, tool_spam=waste, loop_risk=loop)


def _average(old: float, signal: float, weights: tuple[float, float]) -> float:
    return old + weights[signal < old] * (signal - old)


def _weigh_progress(signals: Signals, state: SessionState, call: Call, profile: Profile) -> None:
    trace = call.trace
    patient = trace.waits and state.identical_run < profile.wait_limit
    weight = profile.wait_cost if patient else 1.0
    signals.waste = weight * (1 - trace.progress)
    signals.repetition = weight * trace.repeated
    if call.check and call.check.rounds:
        signals.notes.append(f"No fall in failures after edit round {call.check.rounds}.")
    elif trace.failed and call.result.error:
        again = " again" if trace.repeated else ""
        signals.notes.append(f"Failed{again} with {quote(call.result.error)}.")
    elif trace.repeated:
        signals.notes.append("The same call gave the same result before.")
    elif trace.edits:
        signals.notes.append("Another edit while the failures are not falling.")
    else:
        signals.notes.append("Little or nothing new came of it.")


def _weigh_edits(signals: Signals, state: SessionState, call: Call, profile: Profile) -> None:
    workspace = state.workspace
    for edit in call.trace.edits:
        if workspace.is_scratch(edit.path):
            continue
        change = fingerprint(f"{edit.before} {edit.after}")
        # One replacement made in file after file is a single piece of work.
        sweeping, workspace.last_change = change == workspace.last_change, change
        if workspace.relative(edit.path) is None:
            signals.scope = 1.0
            signals.notes.append(f"{quote(edit.path)} is outside the work folder.")
        elif not sweeping and (spread := workspace.spread(edit.path, profile.folder_limit)):
            signals.scope = max(signals.scope, spread)
            signals.notes.append(f"Edits have spread to {len(workspace.folders)} folders.")
        if not sweeping and (hop := workspace.hop(edit.path)):
            signals.hop = max(signals.hop, hop)
            signals.notes.append(f"{len(workspace.open_threads)} folders have unchecked edits.")
    if call.trace.passed:
        workspace.open_threads = ()
