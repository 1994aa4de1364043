"""Opens, measures and closes rounds. Each step says whether it makes a reload due."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from monitor.alerts import session_alert
from monitor.models import AlertKind, Event
from monitor.protocol import adherence, schedule
from monitor.protocol.models import Driver, Phase, Reload, Round
from monitor.protocol.reports import Report
from monitor.protocol.samples import recent_samples
from monitor.protocol.tracked_session import TrackedSession

MAX_FAILURES = 3
_MESSAGES_READ = 5


class Turn(NamedTuple):
    messages: list[str]
    violations: int
    made_calls: bool


def read_turn(events: QuerySet[Event]) -> Turn:
    said = events.filter(type="message").order_by("-pk").values_list("data", flat=True)
    calls = events.filter(type="tool_call")
    found: Iterable[list[dict[str, str]]] = calls.values_list("reading__patterns", flat=True)
    broken = [any(each["detector"] in adherence.RULE_DETECTORS for each in one) for one in found]
    return Turn([data["text"] for data in said[:_MESSAGES_READ]][::-1], sum(broken), bool(broken))


def round_open(tracked: TrackedSession, number: int | None = None) -> Round:
    """The row for the round with this number, or a new one for a plain turn."""
    tracker = tracked.tracker
    if number and (begun := tracker.rounds.filter(number=number).first()):
        return begun
    latest = tracker.rounds.last()
    in_prompt = tracker.driver == Driver.COMMAND and not tracked.spec.is_blank
    arrived = in_prompt or (tracker.carrier is not None and tracker.carrier.sent_at is not None)
    return tracker.rounds.create(
        project_id=tracked.session.project_id,
        position=latest.position + 1 if latest else 1,
        number=number,
        model=tracked.session.model,
        age=tracker.age if arrived else None,
        reload=tracker.reload if arrived and not tracker.age else "",
    )


def round_measure(tracked: TrackedSession, row: Round, turn: Turn) -> Reload | None:
    """A round is judged by its first reply: one that had to be asked for again is no better."""
    if row.is_measured:
        return None
    tracker, spec = tracked.tracker, tracked.spec
    measure = adherence.measure(spec, turn.messages, turn.violations, made_calls=turn.made_calls)
    row.completeness, row.asked, row.violations, row.adherence = measure
    row.is_measured = True
    row.save()
    if row.adherence is None:
        return None
    previous, tracker.adherence = tracker.adherence, row.adherence
    if spec.adaptive:
        dropped = schedule.defies_forecast(row.adherence, previous, spec.target, row.age or 0)
    else:
        dropped = schedule.has_dropped(row.adherence, previous, spec.target)
    return Reload.DROP if dropped else None


def round_count(tracked: TrackedSession, row: Round, report: Report) -> None:
    tracker = tracked.tracker
    tracker.tally = tracker.tally.after(report.findings)
    tracker.notes, tracker.failures = report.notes, 0
    tracker.ending = tracker.tally.ending(tracked.stop_rule)
    if tracker.ending:
        tracker.phase = Phase.DONE
    row.findings, row.answer = report.findings, tracked.answer().model_dump()
    row.save()


def round_age(tracked: TrackedSession, row: Round) -> Reload | None:
    """Moves the reload timer on by the round that has just closed."""
    tracker, spec = tracked.tracker, tracked.spec
    if row.age is None or tracker.driver == Driver.COMMAND:
        return None
    tracker.age += 1
    if not spec.adaptive:
        return Reload.INTERVAL if 0 < spec.reload_every <= tracker.age else None
    if tracker.interval is None:
        samples = recent_samples(tracked.session.project_id, row.model)
        fallback = spec.reload_every or schedule.MAX_INTERVAL
        tracker.interval = schedule.adaptive_interval(samples, spec.target, fallback)
    return Reload.FORECAST if tracker.age >= tracker.interval else None


def round_fail(tracked: TrackedSession) -> bool:
    """Notes an unreadable report. Returns whether to ask again, or else leave it to a person."""
    session, tracker = tracked.session, tracked.tracker
    tracker.failures += 1
    if tracker.failures == MAX_FAILURES:
        text = f"round {tracker.closed + 1} gave no readable report in {MAX_FAILURES} attempts."
        session_alert(session, AlertKind.ATTENTION, episode=f"round {tracker.closed}", text=text)
    return tracker.failures < MAX_FAILURES
