"""Tells an accepted tip at a session's first such error, for as long as it works."""

from memory.changelog import Author
from memory.learning import tips
from memory.learning.history import error_of, story_of
from memory.proposals.models import Proposal, ProposalKind
from monitor import outbox
from monitor.engine.actions import Action
from monitor.engine.text import framed
from monitor.ingest import SessionUpdate
from monitor.ingest.handlers import Handler
from monitor.lib.errors import CognetiError
from monitor.models import Injection, Source, Status

_FADING = 0.6  # So three failures in a row silence a tip.
_TELLINGS_WEIGHED = 10
_LONGEST = 1000


def tip_accept(proposal: Proposal, by: Author) -> None:
    if len(proposal.text) > _LONGEST:
        raise CognetiError(f"A tip holds at most {_LONGEST:,} characters.")
    proposal.weight = 1


def tip_weigh(tip: Proposal) -> None:
    """By whether the next try went well, in the latest sessions that were told it."""
    told = Injection.objects.filter(
        session__project=tip.project_id,
        source=Source.SKILL,
        topic=_topic(tip),
        status__in=[Status.SENT, Status.DELIVERED],
    )
    weight = 1.0
    for telling in reversed(told.select_related("session").order_by("-pk")[:_TELLINGS_WEIGHED]):
        steps = (telling.step, telling.step + tips.HORIZON)
        calls = story_of(telling.session, telling.session.events.filter(step__range=steps)).calls
        # What the model issued together with the failed call, it issued without the tip.
        later = [c for c in calls[1:] if not c.event.batch or c.event.batch != calls[0].event.batch]
        if calls and (done := tips.retry_of(calls[0], later)):
            is_back = tips.signature(done[-1].error) == tips.signature(calls[0].error)
            weight = weight * _FADING + (0 if is_back else 1 - _FADING)
    tip.weight = weight
    tip.save(update_fields=["weight"])


def _errors(update: SessionUpdate) -> list[tuple[int, str, Action]]:
    return [
        (reading.step, error, call.action)
        for _, reading, _, call in (update.scored if update.session.can_be_told else ())
        if reading and call and (error := error_of(call.event, call.action, call.result))
    ]


def tips_tell(update: SessionUpdate) -> None:
    session = update.session
    accepted = [*session.project.proposals.accepted().filter(kind=ProposalKind.TIP)]
    for step, error, action in _errors(update) if accepted else ():
        signature = tips.signature(error)
        for tip in (each for each in accepted if each.key.startswith(signature)):
            told = session.injections.filter(source=Source.SKILL, topic=_topic(tip))
            if not tips.applies(tip.details["trigger"], action) or told.exists():
                continue
            tip_weigh(tip)
            if not tip.has_faded:
                outbox.injection_create(
                    session=session,
                    source=Source.SKILL,
                    text=framed(f"A tip from this project's earlier sessions: {tip.text}"),
                    topic=_topic(tip),
                    step=step,
                    author=tip.decided_by,
                )


def _topic(tip: Proposal) -> str:
    return f"tip {tip.pk}"


HANDLER = Handler(wants=lambda update: bool(_errors(update)), run=tips_tell)
