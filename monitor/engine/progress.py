"""Decides whether a call got the agent anywhere, and adds it to the session's memory."""

from monitor.engine import checks, volatile
from monitor.engine.actions import Action, Kind, describe
from monitor.engine.call import Call
from monitor.engine.events import ToolCall
from monitor.engine.results import Result, assess
from monitor.engine.state import WINDOW, EngineState, Trace
from monitor.engine.text import fingerprint

FULL, SOME, NONE = 1.0, 0.5, 0.0
# After this many fruitless rounds on a failing command, one more edit is not progress.
STALLED_ROUNDS = 3
_NO_OUTPUT = fingerprint("")
_FINGERPRINT_BYTES = 4
_REMEMBERED_BYTES = 256 * _FINGERPRINT_BYTES


def observe(state: EngineState, event: ToolCall) -> Call:
    action = describe(event.tool, event.args)
    result = assess(event, action)
    check, improved = checks.follow(state, action, result)
    seen_call = _remember(state, action.identity ^ (result.identity >> 1))
    seen_output = _remember(state, result.error_identity or result.identity)

    if improved:
        progress = SOME if check and check.failures is None else FULL
    elif seen_call:
        progress = FULL if _confirms_new_work(state, action, result) else NONE
    else:
        progress = _worth_of_new_call(state, action, result, seen_output)

    stalled = check is not None and check.rounds >= STALLED_ROUNDS
    took_effect = action.edits and (action.kind is Kind.RUN or not result.failed)
    edits = tuple(change.as_edit() for change in action.edits) if took_effect else ()
    trace = Trace(
        step=state.steps,
        label=action.label,
        action=action.identity,
        result=result.identity,
        error=result.error_identity,
        message=fingerprint(volatile.mask(result.error)) if result.error else 0,
        failed=result.failed,
        passed=action.kind is Kind.RUN and not result.failed,
        acts=action.kind in (Kind.EDIT, Kind.RUN),
        waits=action.kind is Kind.WAIT or _is_polling(state, action, result),
        repeated=not progress and (seen_call or stalled or (result.failed and seen_output)),
        progress=progress,
        edits=edits,
    )
    if result.noise:
        state.noise = fingerprint(result.noise)
    identical = bool(state.recent) and trace.same_as(state.recent[-1])
    state.identical_run = state.identical_run + 1 if identical else 1
    state.recent = (*state.recent[1 - WINDOW :], trace)
    if edits or (trace.passed and not seen_call):
        state.change_step = state.steps
    if progress == FULL:
        state.progress_step = state.steps
    state.idle_tokens = round(state.idle_tokens * (1 - progress))
    return Call(action, result, trace, check, improved)


def _worth_of_new_call(
    state: EngineState, action: Action, result: Result, seen_output: bool
) -> float:
    stalled = bool(state.checks) and any(
        check.rounds >= STALLED_ROUNDS and state.steps - check.last_step <= STALLED_ROUNDS
        for check in state.checks
    )
    if result.failed:
        if not result.error_identity:
            return SOME  # A search with no match rules something out.
        return NONE if seen_output or stalled else SOME
    if action.edits:
        return NONE if stalled else FULL
    if action.kind is Kind.PLAN:
        return SOME
    # A source that reports no outputs gives nothing to compare.
    if seen_output and result.identity != _NO_OUTPUT and action.kind in (Kind.READ, Kind.WAIT):
        return SOME
    return FULL


def _confirms_new_work(state: EngineState, action: Action, result: Result) -> bool:
    """Running the same tests or `git status` again is routine once something has changed."""
    if result.failed or action.edits:
        return False
    for trace in reversed(state.recent):
        if trace.action == action.identity:
            return trace.step <= state.prompt_step
        if trace.acts and trace.progress == FULL and not _is_rerun(state, trace):
            return True
    return False


def _is_polling(state: EngineState, action: Action, result: Result) -> bool:
    """A call whose answer has changed with nothing done in between is watching something."""
    if result.unfinished:
        return True
    if not state.recent or result.failed:
        return False
    last = state.recent[-1]
    return last.action == action.identity and (last.waits or last.result != result.identity)


def _is_rerun(state: EngineState, trace: Trace) -> bool:
    return any(other.step < trace.step and other.same_as(trace) for other in state.recent)


def _remember(state: EngineState, value: int) -> bool:
    """Whether `value` is among the latest fingerprints, which it then joins."""
    packed = value.to_bytes(_FINGERPRINT_BYTES)
    known = state.seen.find(packed) >= 0  # `in` first tries it as a number, which costs more.
    if not known:
        state.seen = (state.seen + packed)[-_REMEMBERED_BYTES:]
    return known
