"""A locked session with its tracker and the protocol in force: what every write starts from."""

from dataclasses import dataclass
from typing import Self

from monitor import live
from monitor.models import Session
from monitor.protocol import prompts
from monitor.protocol.exchange import Answer
from monitor.protocol.models import Driver, Phase, Tracker, Version
from monitor.protocol.spec import Spec, StopRule
from monitor.protocol.versions import protocol_current
from monitor.sessions.locking import session_locked


@dataclass
class TrackedSession:
    session: Session
    tracker: Tracker
    protocol: Version

    @classmethod
    def of(cls, session: Session, protocol: Version | None = None) -> Self:
        """For a session that the caller has locked."""
        tracker, _ = Tracker.objects.select_related("carrier").get_or_create(session=session)
        tracker.session = session
        return cls(session, tracker, protocol or protocol_current(session.project_id))

    @classmethod
    def lock(cls, session: Session) -> Self:
        return cls.of(session_locked(session))

    def save(self) -> None:
        self.tracker.save()
        live.changed(self.session.project_id, "rounds", [self.session.pk])

    @property
    def spec(self) -> Spec:
        return self.protocol.spec

    @property
    def stop_rule(self) -> StopRule:
        return (self.spec.rounds or StopRule()).model_copy(update=self.tracker.limits)

    @property
    def is_hook_driven(self) -> bool:
        """Whether this session's stops are answered with the next round."""
        tracker = self.tracker
        outside = tracker.driver == Driver.COMMAND or tracker.run_round or self.session.parent_key
        allowed = self.spec.rounds is not None and self.session.can_be_told
        return allowed and not outside and not tracker.is_over

    def prompt(self) -> str:
        """What the agent should do next."""
        tracker = self.tracker
        if tracker.is_over:
            return prompts.finished(tracker.tally, tracker.ending)
        if tracker.phase == Phase.PAUSED:
            return prompts.PAUSED
        return prompts.next_round(tracker.tally, self.stop_rule, tracker.notes)

    def answer(self) -> Answer:
        tracker = self.tracker
        return Answer(
            round=tracker.closed,
            findings_total=tracker.findings_total,
            consecutive_zero=tracker.consecutive_zero,
            done=tracker.is_over,
            phase=tracker.phase,
            prompt=self.prompt(),
        )
