"""An operator's messages to an agent."""

from django.db import transaction

from monitor import live, outbox
from monitor.accounts import audit
from monitor.cleaning.redaction import redact
from monitor.cleaning.values import storable
from monitor.lib import limits
from monitor.lib.errors import CognetiError, ConflictError
from monitor.models import Injection, Session, Source, Status
from monitor.sessions.locking import session_locked


@transaction.atomic
def message_send(
    *, session: Session, text: str, actor: audit.Actor, resumes: bool = False
) -> Injection:
    session = session_locked(session)
    if not session.can_be_told:
        raise ConflictError("This session is only observed, so no message can reach its agent.")
    text = operator_text(text)
    audit.record(actor, "sent a message to", session, project=session.project, detail=text)
    return outbox.injection_create(
        session=session, source=Source.OPERATOR, text=text, author=str(actor), resumes=resumes
    )


@transaction.atomic
def message_cancel(*, message: Injection, actor: audit.Actor) -> None:
    session = session_locked(message.session)
    queued = session.injections.filter(pk=message.pk, status=Status.QUEUED)
    if not queued.update(status=Status.WITHDRAWN, reason="Cancelled."):
        raise ConflictError("That message is no longer queued.")
    audit.record(actor, "cancelled a message to", session, project=session.project)
    live.sessions_changed(session.project_id, [session.pk])


def operator_text(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise CognetiError("`text` is empty.")
    if len(text) > limits.MESSAGE_LENGTH:
        raise CognetiError(f"`text` is over the limit of {limits.MESSAGE_LENGTH:,} characters.")
    return redact(storable(text))
