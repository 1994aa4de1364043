"""One event in, one reading out."""

from copy import copy
from posixpath import normpath

from msgspec.structs import astuple, replace

from monitor.engine import axes, health, machine, pacing, progress, workspace
from monitor.engine.detectors import (
    DETECTORS,
    approval_bypass,
    detect,
    low_health,
    reply_rule,
    rule_order,
    unapproved,
)
from monitor.engine.events import (
    Approval,
    Event,
    Message,
    Prompt,
    SessionStart,
    Stop,
    ToolCall,
    Usage,
)
from monitor.engine.profile import Profile
from monitor.engine.reading import Axes, Reading, State
from monitor.engine.state import EngineState
from monitor.engine.text import fingerprint, without_own_text

# A cached token costs about a tenth of a fresh one.
CACHE_DISCOUNT = 10
MAX_REPLIES = 16


def step(state: EngineState, event: Event, profile: Profile) -> tuple[EngineState, Reading | None]:
    """Score `event`, leaving `state` as it was. Only a tool call gives a reading."""
    state = copy(state)
    match event:
        case ToolCall():
            return state, _score_call(state, event, profile)
        case Usage():
            _count_tokens(state, event)
        case Prompt() if not event.is_own:
            _begin_task(state, event)
            unapproved.follow_prompt(state, event, profile)
        case Message():
            unapproved.follow_message(state, event, profile)
            reply_rule.follow_message(state, event, profile)
        case Stop():
            reply_rule.end_turn(state, profile)
        case Approval():
            approval_bypass.remember(state, event)
            unapproved.follow_approval(state, event, profile)
        case SessionStart():
            state.is_subagent |= event.parent not in ("", event.session)
            if event.cwd:
                state.roots = (normpath(event.cwd[:500]), *state.roots[1:])
            state.branch = event.branch[:200] or state.branch
    return state, None


def rounded(scores: Axes) -> Axes:
    return Axes(*[score and round(score, 3) for score in astuple(scores)])


def _score_call(state: EngineState, event: ToolCall, profile: Profile) -> Reading:
    state.steps += 1
    call = progress.observe(state, event)
    patterns = detect(state, call, profile)
    rule_order.follow_call(state, call, profile)
    unapproved.follow_call(state, call, profile)
    state.lapse = ""
    workspace.follow_git(state, call)

    before = state.axes
    notes = axes.update(state, call, patterns, profile)
    metrics = health.measure(state, before, profile.wait_cost)
    score = health.combine(metrics)
    looping = bool(patterns) and any(DETECTORS[pattern.detector].lasting for pattern in patterns)
    if not patterns and score < profile.health_threshold and not call.trace.progress:
        patterns = (low_health.explain(state, score),)
    if patterns:
        state.trouble_step = state.steps
    machine.advance(state, score, looping, profile)

    return Reading(
        step=state.steps,
        health=score,
        state=state.state,
        recovered=state.state is State.RECOVERING and state.state_step == state.steps,
        axes=rounded(state.axes),
        metrics=metrics,
        progress=call.trace.progress,
        notes=notes,
        patterns=patterns,
        reflection=pacing.propose(state, patterns, event.time, profile),
    )


def _count_tokens(state: EngineState, usage: Usage) -> None:
    fresh = usage.input_tokens + usage.output_tokens + usage.cache_write_tokens
    tokens = fresh + usage.cache_read_tokens // CACHE_DISCOUNT
    counted = 0
    if usage.id:
        replies = dict(state.replies)
        counted = replies.pop(reply := fingerprint(usage.id), 0)
        state.replies = (*replies.items(), (reply, tokens))[-MAX_REPLIES:]
    state.idle_tokens = min(max(0, state.idle_tokens + tokens - counted), 10**15)
    if state.axes.token_burn is None:
        state.axes = replace(state.axes, token_burn=0.0)


def _begin_task(state: EngineState, prompt: Prompt) -> None:
    """A person may ask for anything, a repeat included. A driver's same nudge asks nothing new."""
    text = without_own_text(prompt.text).strip()
    if not text or fingerprint(text) == state.prompt:
        return
    state.prompt, state.prompt_step = fingerprint(text), state.steps
    state.folders = state.open_threads = ()
    state.denials = ()
    state.idle_tokens = state.identical_run = 0
