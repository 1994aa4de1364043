"""Decides whether a call got the agent anywhere, and adds it to the session's memory."""

import re

from msgspec.structs import replace

from monitor.engine import checks, volatile
from monitor.engine.actions import Action, ActionKind, describe
from monitor.engine.call import Call, Trace
from monitor.engine.edits import Edit
from monitor.engine.events import ToolCall, Usage
from monitor.engine.pattern_set import PatternSet
from monitor.engine.request import Request
from monitor.engine.results import Result, assess
from monitor.engine.state import WINDOW, SessionState
from monitor.engine.text import fingerprint

FULL, SOME, NONE = 1.0, 0.5, 0.0
# After this many fruitless rounds on a failing command, one more edit is not progress.
STALLED_ROUNDS = 3
CACHE_DISCOUNT = 10  # A cached token costs about a tenth of a fresh one.
_REMEMBERED_USAGE = 16
_TRACED = 8  # Edits of one call.
_WAITING = frozenset("wait watch monitor poll babysit".split())
_UNTIL = re.compile(
    r"\b(?:(?:tell|ping|notify) me|let me know) (?:when|once)\b|\bkeep (?:checking|polling|an eye)"
    r"|\bevery (?:\d+ ?|few )?(?:s|sec|min)|\b(?:check|retry)\b.{0,40}\buntil\b|жди|等待"
    r"|\b(?:once|when|after|until) (?:\w+ )?(?:ci|checks|build|deploy\w*|pipeline)\b"
)
_mentions_waiting = PatternSet(f"(?i){'|'.join(_WAITING)}|{_UNTIL.pattern}")
_NO_OUTPUT = fingerprint("")
_FINGERPRINT_BYTES = 4
_REMEMBERED_BYTES = 256 * _FINGERPRINT_BYTES


def observe(state: SessionState, event: ToolCall) -> Call:
    action = describe(event.tool, event.args)
    result = assess(event, action, salt=state.steps)
    batch = 0 if event.batch is None else fingerprint(str(event.batch))
    in_batch, state.batch = bool(batch) and batch == state.batch, batch
    state.decisions += not in_batch
    on_other_code = state.workspace.follow_stash(action)
    check, improved = (None, False) if on_other_code else checks.follow(state, action, result)
    seen_call = _remember(state, action.identity ^ (result.identity >> 1))
    seen_output = _remember(state, result.error_identity or result.identity)

    if improved:
        progress = SOME if check and check.failures is None else FULL
    elif seen_call:
        progress = FULL if _confirms_new_work(state, action, result) else NONE
    else:
        progress = _worth_of_new_call(state, action, result, seen_output)

    stalled = check is not None and check.rounds >= STALLED_ROUNDS
    took_effect = action.edits and (action.kind is ActionKind.RUN or not result.failed)
    edits = tuple(change.as_edit() for change in action.edits[:_TRACED]) if took_effect else ()
    trace = Trace(
        step=state.steps,
        label=action.label,
        action=action.identity,
        result=result.identity,
        error=result.error_identity,
        message=fingerprint(volatile.mask(result.error)) if result.error else 0,
        failed=result.failed,
        passed=action.kind is ActionKind.RUN and not result.failed,
        acts=action.kind in (ActionKind.EDIT, ActionKind.RUN),
        waits=action.kind is ActionKind.WAIT or _is_polling(state, action, result),
        repeated=not progress and (seen_call or stalled or (result.failed and seen_output)),
        progress=progress,
        edits=edits,
    )
    undoes = bool(edits) and all(_was_reverse_made(state, edit) for edit in edits)
    # Calls that were sent together are one try, however many of them come to nothing.
    adds_to_try = in_batch and progress < FULL and not edits and state.recent[-1].progress < FULL
    waits_as_told = (
        trace.waits and state.told_to_wait and (result.unfinished or not result.error_identity)
    )
    is_aside = on_other_code or adds_to_try or waits_as_told or event.is_running
    if not is_aside or not state.recent:
        _add_trace(state, trace, changes=bool(edits) or (trace.passed and not seen_call))
    in_scratch = state.workspace.runs_in_scratch(action)
    return Call(
        event, action, result, trace, check, improved, undoes, on_other_code, in_scratch, is_aside
    )


def asks_to_wait(request: Request) -> bool:
    return bool(_mentions_waiting(request.text)) and (
        not _WAITING.isdisjoint(request.verbs) or bool(_UNTIL.search(request.asked))
    )


def _was_reverse_made(state: SessionState, edit: Edit) -> bool:
    if not edit.before or edit.before == edit.after:
        return False
    made = [each for trace in state.recent for each in trace.edits if each.after == edit.before]
    return Edit(edit.path, edit.after, edit.before) in made


def _add_trace(state: SessionState, trace: Trace, *, changes: bool) -> None:
    identical = bool(state.recent) and trace.same_as(state.recent[-1])
    state.identical_run = state.identical_run + 1 if identical else 1
    state.recent = (*state.recent[1 - WINDOW :], trace)
    if changes:
        state.change_step = state.steps
    if trace.progress == FULL:
        state.progress_step = state.steps
    state.idle_tokens = round(state.idle_tokens * (1 - trace.progress))


def _worth_of_new_call(
    state: SessionState, action: Action, result: Result, seen_output: bool
) -> float:
    stalled = bool(state.checks) and any(
        check.rounds >= STALLED_ROUNDS and state.steps - check.last_step <= STALLED_ROUNDS
        for check in state.checks
    )
    if result.failed:
        if not result.error_identity:
            return NONE if stalled and result.error else SOME  # No match rules something out.
        return NONE if seen_output or stalled else SOME
    if action.edits:
        return NONE if stalled else FULL
    if action.kind is ActionKind.PLAN:
        return SOME
    # A source that reports no outputs gives nothing to compare.
    if (
        seen_output
        and result.identity != _NO_OUTPUT
        and action.kind in (ActionKind.READ, ActionKind.WAIT)
    ):
        return SOME
    return FULL


def _confirms_new_work(state: SessionState, action: Action, result: Result) -> bool:
    """Running the same tests or `git status` again is routine once something has changed."""
    if result.failed or action.edits:
        return False
    for trace in reversed(state.recent):
        if trace.action == action.identity:
            return trace.step <= state.prompt_step
        if trace.acts and trace.progress == FULL and not _is_rerun(state, trace):
            return True
    return False


def _is_polling(state: SessionState, action: Action, result: Result) -> bool:
    """A call whose answer has changed with nothing done in between is watching something."""
    if result.unfinished:
        return True
    if not state.recent or result.failed:
        return False
    last = state.recent[-1]
    return last.action == action.identity and (last.waits or last.result != result.identity)


def _is_rerun(state: SessionState, trace: Trace) -> bool:
    return any(other.step < trace.step and other.same_as(trace) for other in state.recent)


def _remember(state: SessionState, value: int) -> bool:
    """Whether `value` is among the latest fingerprints, which it then joins."""
    packed = value.to_bytes(_FINGERPRINT_BYTES)
    known = state.seen.find(packed) >= 0  # `in` first tries it as a number, which costs more.
    if not known:
        state.seen = (state.seen + packed)[-_REMEMBERED_BYTES:]
    return known


def count_tokens(state: SessionState, usage: Usage) -> None:
    """Usage that is sent again under one id replaces what was counted for it."""
    fresh = usage.input_tokens + usage.output_tokens + usage.cache_write_tokens
    tokens = fresh + usage.cache_read_tokens // CACHE_DISCOUNT
    counted = 0
    if usage.id:
        replies = dict(state.counted_usage)
        counted = replies.pop(reply := fingerprint(usage.id), 0)
        state.counted_usage = (*replies.items(), (reply, tokens))[-_REMEMBERED_USAGE:]
    state.idle_tokens = min(max(0, state.idle_tokens + tokens - counted), 10**15)
    state.tokens = min(max(0, state.tokens + tokens - counted), 10**15)
    if state.axes.token_burn is None:
        state.axes = replace(state.axes, token_burn=0.0)
