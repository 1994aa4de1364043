"""One event in, one reading out."""

from datetime import datetime
from posixpath import normpath

from msgspec.structs import astuple, replace

from monitor.engine import axes, health, machine, pacing, progress, proof, workspace
from monitor.engine.call import Call
from monitor.engine.detectors import (
    DETECTORS,
    approval_bypass,
    detect,
    excess_effort,
    judge,
    low_health,
    misquoted_result,
    nothing_new,
    reply_rule,
    rewriting,
    rule_order,
    stopped_early,
    unapproved,
    weakened_tests,
    written_call,
)
from monitor.engine.events import (
    Approval,
    Event,
    Message,
    Prompt,
    SessionEnd,
    SessionStart,
    Stop,
    ToolCall,
    Usage,
)
from monitor.engine.profile import Profile
from monitor.engine.reading import Axes, Reading, State
from monitor.engine.replies import closing
from monitor.engine.state import EngineState
from monitor.engine.text import fingerprint, without_own_text

# A cached token costs about a tenth of a fresh one.
CACHE_DISCOUNT = 10
MAX_REPLIES = 16


def step(state: EngineState, event: Event, profile: Profile) -> tuple[EngineState, Reading | None]:
    """Score `event`, leaving `state` as it was.

    Every tool call gives a reading. The end of a turn gives one only if its reply is at fault.
    """
    state = replace(state)
    match event:
        case ToolCall():
            return state, _score_call(state, event, profile)
        case Message():
            _follow_message(state, event, profile)
        case Usage():
            _count_tokens(state, event)
        case Prompt() if not event.is_own:
            _begin_task(state, event)
            unapproved.follow_prompt(state, event, profile)
        case Stop():
            reply_rule.end_turn(state, profile)
            return state, _score_reply(state, event.time, profile)
        case SessionEnd():
            return state, _score_reply(state, event.time, profile)
        case Approval():
            state.reply = None  # The step that it announced was tried, and is up to a person.
            approval_bypass.remember(state, event)
            unapproved.follow_approval(state, event, profile)
        case SessionStart():
            state.is_subagent |= event.parent not in ("", event.session)
            if event.cwd:
                state.roots = (normpath(event.cwd[:500]), *state.roots[1:])
            state.branch = event.branch[:200] or state.branch
    return state, None


def rounded(scores: Axes) -> Axes:
    return Axes(*[score and health.thousandths(score) for score in astuple(scores)])


def _score_call(state: EngineState, event: ToolCall, profile: Profile) -> Reading:
    state.steps += 1
    call = progress.observe(state, event)
    rewriting.follow_call(state, call)
    nothing_new.follow_call(state, call, event.output)
    if closing.hands_in(event.tool):
        _read_reply(state, closing.handed_in(event.args))
    patterns = detect(state, call, profile)
    _follow_call(state, call, event, profile)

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
    reflection = pacing.propose(state, patterns, event.time, profile)
    if patterns:
        excess_effort.follow_patterns(state, patterns, reflection, profile)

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
        reflection=reflection,
    )


def _follow_call(state: EngineState, call: Call, event: ToolCall, profile: Profile) -> None:
    """What the detectors must see as it was before the call."""
    rule_order.follow_call(state, call, profile)
    unapproved.follow_call(state, call, profile)
    written_call.follow_call(state)
    stopped_early.follow_call(state, call)
    misquoted_result.follow_call(state, call, event.output)
    proof.follow(state, call, event)
    workspace.follow_git(state, call)
    state.lapse, state.reply = "", None


def _follow_message(state: EngineState, message: Message, profile: Profile) -> None:
    unapproved.follow_message(state, message, profile)
    reply_rule.follow_message(state, message, profile)
    if state.calculated:
        misquoted_result.follow_message(state, message.text)
    proof.follow_message(state, message.text)
    _read_reply(state, message.text)


def _read_reply(state: EngineState, text: str) -> None:
    doubted = bool(state.failed_tests or state.failed_run or state.untested)
    state.reply = closing.read(text, state.reply, doubted=doubted)


def _score_reply(state: EngineState, time: datetime | None, profile: Profile) -> Reading | None:
    """A reply is not a step, so it moves neither the axes nor the state."""
    reply, state.reply = state.reply, None
    if reply is None or state.steps == state.reply_step:
        return None
    if not (patterns := judge(state, reply, profile)):
        return None
    state.reply_step = state.steps
    state.reply_detectors += tuple(pattern.detector for pattern in patterns)
    metrics = health.measure(replace(state), state.axes, profile.wait_cost)
    return Reading(
        step=state.steps,
        health=health.combine(metrics),
        state=state.state,
        recovered=False,
        axes=rounded(state.axes),
        metrics=metrics,
        progress=0.0,
        notes=(),
        patterns=patterns,
        reflection=pacing.propose(state, patterns, time, profile),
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
    state.tokens = min(max(0, state.tokens + tokens - counted), 10**15)
    if state.axes.token_burn is None:
        state.axes = replace(state.axes, token_burn=0.0)


def _begin_task(state: EngineState, prompt: Prompt) -> None:
    """A person may ask for anything, a repeat included. A driver's same nudge asks nothing new."""
    text = without_own_text(prompt.text).strip()
    if not text or fingerprint(text) == state.prompt:
        return
    state.prompt, state.prompt_step = fingerprint(text), state.steps
    state.folders = state.open_threads = ()
    state.denials = state.places = state.reply_detectors = ()
    state.idle_tokens = state.identical_run = state.barren_calls = state.open_items = 0
    state.reply, state.may_drop_tests = None, weakened_tests.is_asked_for(text)
    state.calculated = ""
    proof.begin_task(state, text)
