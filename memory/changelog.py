"""What facts and the lens share when they write: the author, the lock and the log's columns."""

from django.db import connection, models
from django.utils import timezone

from monitor.accounts import audit
from monitor.cleaning.values import storable
from monitor.engine.events import MAX_ID_LENGTH
from monitor.lib.errors import CognetiError
from monitor.models import Project, Token, TokenRole, User

_ACTOR_LENGTH = 250


class Author:
    """Who makes a change, and in which session."""

    def __init__(self, actor: audit.Actor, session_key: str | None = None) -> None:
        if len(session_key or "") > MAX_ID_LENGTH:
            raise CognetiError(f"`session` is longer than the limit of {MAX_ID_LENGTH} characters")
        self.actor, self.session_key = actor, storable(session_key or "")
        self.token = actor if isinstance(actor, Token) else None
        self.is_agent = bool(self.token and self.token.role == TokenRole.AGENT)
        self.is_person = isinstance(actor, User)

    def __str__(self) -> str:
        return str(self.actor)[:_ACTOR_LENGTH]

    @property
    def signature(self) -> dict[str, str]:
        """The fields of a `BaseChange` that name its author."""
        return {"actor": str(self), "session_key": self.session_key}


class BaseChange(models.Model):
    actor = models.CharField(max_length=_ACTOR_LENGTH)
    # Not a foreign key, as a memory outlives the session that wrote it.
    session_key = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


def lock(project: Project, memory: str) -> None:
    """Makes other writers of this memory of the project wait until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s), %s::int)", [memory, project.pk])
