"""Queues a session's one current state, in place of whatever older one still waits."""

from django.db.models import QuerySet

from monitor import outbox
from monitor.engine.text import framed
from monitor.models import Injection, Source, Status
from monitor.protocol import prompts
from monitor.protocol.loaded import without_loaded
from monitor.protocol.models import Driver, Phase, Reload
from monitor.protocol.tracked_session import TrackedSession

STATE, PART = "state", "part"


def brief(tracked: TrackedSession, *, reload: Reload | None = None, resumes: bool = False) -> None:
    """The state has the protocol if that is due, and the next round if one is to be run."""
    session, tracker, spec = tracked.session, tracked.tracker, tracked.spec
    if not session.can_be_told or tracker.driver == Driver.COMMAND:
        return
    if reload:
        tracker.version, tracker.reload = tracked.protocol.number, reload
        tracker.age, tracker.interval = 0, None
    with_protocol = (reload or _is_waiting(tracker.carrier)) and not spec.is_blank
    outbox.injections_withdraw(_own(tracked).filter(topic=STATE), outbox.REPLACED)

    first, rest = "", list[str]()
    if with_protocol:
        outbox.injections_withdraw(_own(tracked), outbox.REPLACED)
        first, *rest = prompts.in_parts(_protocol_text(tracked))
    elif not resumes:
        tracker.carrier = None if spec.is_blank else tracker.carrier
        return
    sections = [first, *_round_state(tracked, resumes, says_how=bool(first and not rest))]
    injection = outbox.injection_create(
        session=session,
        source=Source.PROTOCOL,
        text=framed("\n\n".join(filter(None, sections))),
        topic=STATE,
        resumes=resumes,
    )
    if with_protocol:
        tracker.carrier = injection
    for number, part in enumerate(rest, 2):
        outbox.injection_create(
            session=session, source=Source.PROTOCOL, text=framed(part), topic=f"{PART} {number}"
        )


def withdraw(tracked: TrackedSession, reason: str) -> None:
    outbox.injections_withdraw(_own(tracked), reason)
    tracked.tracker.carrier = None


def is_resuming(tracked: TrackedSession) -> bool:
    """Whether a prompt for the next round has yet to reach the agent."""
    latest = _own(tracked).filter(topic=STATE).order_by("pk").last()
    return latest is not None and latest.resumes and _is_waiting(latest)


def _protocol_text(tracked: TrackedSession) -> str:
    session, spec = tracked.session, tracked.spec
    news, files = without_loaded(spec.text, session)
    if files:
        read_again = tracked.tracker.reload in (Reload.EDIT, Reload.TRIGGER)
        pointer = prompts.held_by(files, read_again=read_again)
        spec = spec.model_copy(update={"text": f"{pointer}\n\n{news}".strip()})
    return prompts.protocol_text(spec, tracked.protocol.number, reports=not session.parent_key)


def _round_state(tracked: TrackedSession, resumes: bool, *, says_how: bool) -> list[str]:
    tracker, spec = tracked.tracker, tracked.spec
    # Before its first stop, a session may yet prove to be one round of a driver's run.
    if tracker.phase != Phase.RUNNING or not (resumes or tracker.closed):
        return []
    unreadable = tracker.failures and resumes
    return [
        prompts.UNREADABLE.format(round=tracker.closed + 1) if unreadable else tracked.prompt(),
        prompts.session_note(tracked.session.key),
        prompts.how_to_report(spec.status_block) if spec.rounds and not says_how else "",
    ]


def _own(tracked: TrackedSession) -> QuerySet[Injection]:
    return tracked.session.injections.filter(source=Source.PROTOCOL)


def _is_waiting(injection: Injection | None) -> bool:
    if injection is None:
        return False
    unconfirmed = injection.status == Status.SENT and not injection.batch
    return unconfirmed or injection.status in (Status.QUEUED, Status.EXPIRED)
