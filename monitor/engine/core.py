"""One event in, one reading out."""

from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from monitor.engine import axes, health, machine, moves, progress
from monitor.engine import events as ev
from monitor.engine.actions import ActionKind
from monitor.engine.call import Call
from monitor.engine.detectors.base import Detector, Finding
from monitor.engine.detectors.low_health import LowHealth
from monitor.engine.profile import Profile
from monitor.engine.reading import Metrics, Pattern, Reading, State
from monitor.engine.replies import closing
from monitor.engine.request import Request, question_in
from monitor.engine.snapshot import EngineState
from monitor.engine.text import OPEN, fingerprint, quote, without_own_text

Found = list[tuple[Detector, Finding]]


def step(
    state: EngineState, event: ev.Event, profile: Profile
) -> tuple[EngineState, Reading | None]:
    """Score `event`, leaving `state` as it was.

    Every tool call gives a reading. Another event gives one if a detector finds fault with it, or
    if a person steps in.
    """
    state = state.copy()
    return state, advance(state, event, profile)[0]


def advance(
    state: EngineState, event: ev.Event, profile: Profile
) -> tuple[Reading | None, Call | None]:
    """Like `step`, but changes `state`, and also gives what it made of a call that ran."""
    if not isinstance(event, ev.ToolCall):
        return _score_other(state, event, profile), None
    state.steps += 1
    if event.is_cancelled:
        state.reply = None
        return _reading(state, [], health.measure(state, state.axes, profile), None, profile), None
    call = progress.observe(state, event)
    return _score_call(state, call, profile), call


def _score_other(state: EngineState, event: ev.Event, profile: Profile) -> Reading | None:
    found, stepped_in = Found(), False
    match event:
        case ev.Message():
            found = _found((d, d.on_message(event.text, state, profile)) for d in state.detectors)
            state.proof.follow_message(event.text)
            state.question = question_in(event.text)
            _read_reply(state, event.text)
        case ev.Usage():
            progress.count_tokens(state, event)
        case ev.Prompt():
            if event.by == "host":
                state.proof.follow_notice()
            _follow_prompt(state, event.text, profile, by_person=event.is_persons)
        case ev.Compaction():
            state.seen = b""  # What has left the context is new again.
            found = _found((d, d.on_compaction(state, profile)) for d in state.detectors)
        case ev.Stop():
            found = _found((d, d.on_stop(event, state, profile)) for d in state.detectors)
            found += _judge_reply(state, profile, finished=not event.error, pending=event.pending)
        case ev.SessionEnd():
            found = _judge_reply(state, profile)
        case ev.Approval():
            state.reply = None  # The step that it announced was tried, and is up to a person.
            if stepped_in := event.status == "denied":
                _follow_prompt(state, event.text, profile)
            for detector in state.detectors:
                detector.on_approval(event, state, profile)
        case ev.Interrupt():
            state.reply, stepped_in = None, True
        case ev.SessionStart():
            state.is_subagent |= event.parent not in ("", event.session)
            state.workspace.enter(event.cwd, event.branch)
    if stepped_in:
        health.count_steering(state)
    if not (found or stepped_in):
        return None
    before = state.axes
    if any(detector.lasting for detector, _ in found):
        axes.mark_loop(state)
    return _reading(state, found, health.measure(state, before, profile), event.time, profile)


def _score_call(state: EngineState, call: Call, profile: Profile) -> Reading:
    event = call.event
    if closing.hands_in(event.tool):
        _read_reply(state, closing.handed_in(event.args))
    detectors = [d for d in state.detectors if not d.lasting] if call.is_aside else state.detectors
    found = [(d, finding) for d in detectors if (finding := d.on_call(call, state, profile))]
    state.proof.follow_call(call, state.workspace)
    state.workspace.follow_git(call)
    state.reply, state.question = None, ""
    if call.action.kind is ActionKind.ASK and not call.result.failed:
        answer = Request(event.output)
        for detector in state.detectors:
            detector.on_prompt(answer, state, profile)

    before = state.axes
    notes = axes.update(state, call, found, profile)
    health.follow_step(state)
    metrics = health.measure(state, before, profile)
    if all(finding.weak for _, finding in found) and not (call.is_aside or call.trace.progress):
        found += _found([(LowHealth(), LowHealth.explain(state, metrics, profile))])
    reading = _reading(state, found, metrics, event.time, profile, call, notes)
    if OPEN in event.output:  # Ingest has taken out what Cogneti did send.
        sign = f"The output imitates Cogneti's marker: {quote(event.output.partition(OPEN)[2])}."
        reading = replace(reading, signs=(sign, *reading.signs))
    for detector in state.detectors if reading.patterns else ():
        detector.on_reading(reading, profile)
    return reading


def _found(answers: Iterable[tuple[Detector, Finding | None]]) -> Found:
    return [(detector, finding) for detector, finding in answers if finding]


def _reading(
    state: EngineState,
    found: Found,
    metrics: Metrics,
    time: datetime | None,
    profile: Profile,
    call: Call | None = None,
    notes: tuple[str, ...] = (),
) -> Reading:
    """A weak finding is a sign for the operator. Only a sure one can reach the agent."""
    sure = [(detector, finding) for detector, finding in found if not finding.weak]
    move = moves.next_move(call, state.workspace) if call and sure else ""
    patterns = tuple(
        Pattern(d.name, f.evidence, f.since, f.rules, move if d.lasting else "") for d, f in sure
    )
    score, before = health.combine(metrics), state.state
    if patterns:
        state.trouble_step = state.steps
    looping = any(d.lasting and not isinstance(d, LowHealth) for d, _ in sure)
    machine.advance(state, score, looping, profile)
    return Reading(
        step=state.steps,
        health=score,
        state=state.state,
        recovered=state.state is State.RECOVERING and before is not State.RECOVERING,
        axes=health.rounded(state.axes),
        metrics=metrics,
        progress=call.trace.progress if call else 0.0,
        notes=notes,
        signs=tuple(finding.evidence for _, finding in found if finding.weak),
        patterns=patterns,
        reflection=state.pacing.propose(state, patterns, time, profile),
    )


def _read_reply(state: EngineState, text: str) -> None:
    state.reply = closing.read(text, state.reply, doubted=state.proof.leaves_doubt)


def _judge_reply(
    state: EngineState, profile: Profile, *, finished: bool = True, pending: bool = False
) -> Found:
    """Each detector speaks once in a task, so that resuming an agent can never become a loop."""
    reply, state.reply, pacing = state.reply, None, state.pacing
    if reply is None or not finished or (pending and not reply.of_tests):
        return []
    fresh = (each for each in state.detectors if each.name not in pacing.reply_detectors)
    found = _found((each, each.on_reply(reply, state, profile)) for each in fresh)
    pacing.reply_detectors += tuple(each.name for each, finding in found if not finding.weak)
    return found


def _follow_prompt(
    state: EngineState, text: str, profile: Profile, *, by_person: bool = True
) -> None:
    """A person may ask for anything, a repeat included. A driver's same nudge asks nothing new."""
    text = without_own_text(text).strip()
    by_person &= bool(text)
    request = Request(text, by_person=by_person, question=state.question if by_person else "")
    if by_person and fingerprint(text) != state.prompt:
        state.prompt, state.prompt_step = fingerprint(text), state.steps
        state.idle_tokens = state.identical_run = 0
        state.reply, state.pacing.reply_detectors = None, ()
        state.told_to_wait = False
        state.workspace.begin_task()
        state.proof.begin_task(request)
        for detector in state.detectors:
            detector.on_task(request, state, profile)
    state.told_to_wait |= progress.asks_to_wait(request)
    state.question = "" if by_person else state.question
    for detector in state.detectors:
        detector.on_prompt(request, state, profile)
